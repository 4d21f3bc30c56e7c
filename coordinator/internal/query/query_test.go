package query

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/coordinator/internal/store"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A testStore is a store that holds one experiment, named x, whose rows the test makes up.
type testStore struct {
	*Service
	t          *testing.T
	conditions []experiment.Condition
	rows       map[store.Key]int
}

func newTestStore(t *testing.T, file string) testStore {
	s := testStore{t: t, rows: map[store.Key]int{}}
	st, err := store.Open(t.TempDir(), store.Serve)
	s.check(err)
	t.Cleanup(func() { st.Close() })
	e, err := experiment.Source{Name: "x.yaml", Text: []byte("{name: x, " + file + "}")}.Resolve()
	s.check(err)
	definition, err := e.Marshal()
	s.check(err)
	s.check(st.Commit(store.Change{Experiments: []store.Experiment{{ID: 1, Name: "x", Definition: definition, State: broodv1.State_STATE_RUNNING}}}))
	s.Service, s.conditions = New(st), e.Conditions
	return s
}

func (s testStore) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s testStore) commit(condition, replication int, u store.Update) {
	s.t.Helper()
	u.Key = store.Key{Experiment: 1, Condition: s.conditions[condition].Hash(), Replication: replication}
	s.rows[u.Key] += len(u.Rows)
	u.Progress = store.Progress{Rows: s.rows[u.Key], Evaluations: uint64(10 * s.rows[u.Key])}
	s.check(s.store.Commit(store.Change{Updates: []store.Update{u}}))
}

func (s testStore) add(condition, replication int, rows ...*broodv1.Row) {
	s.t.Helper()
	s.commit(condition, replication, store.Update{Rows: rows})
}

func (s testStore) fails(err error, code codes.Code, words string) {
	s.t.Helper()
	if status.Code(err) != code || !strings.Contains(err.Error(), words) {
		s.t.Errorf("got %v, want %v with %q", err, code, words)
	}
}

// hashes checks the digest against the bytes that docs/reference/storage.md prescribes, given in hex.
func (s testStore) hashes(fields ...string) {
	s.t.Helper()
	encoded, err := hex.DecodeString(strings.Join(fields, ""))
	s.check(err)
	got, err := s.GetDigest(s.t.Context(), &broodv1.GetDigestRequest{Name: "x"})
	s.check(err)
	if want := fmt.Sprintf("%x", sha256.Sum256(encoded)); got.GetDigest() != want {
		s.t.Errorf("the digest is %s, want %s", got.GetDigest(), want)
	}
}

func integer(n int) string { return fmt.Sprintf("%016x", n) }
func text(s string) string { return fmt.Sprintf("%016x%x", len(s), s) }

const one, half, zero, nan = "3ff0000000000000", "3fe0000000000000", "0000000000000000", "7ff8000000000000"

func generation(n int, best, mean, worst float64, champion string) *broodv1.Row {
	return &broodv1.Row{Value: &broodv1.Row_Generation{Generation: &broodv1.Generation{
		Generation: uint32(n), Best: best, Mean: mean, Worst: worst, Champion: []byte(champion), Evaluations: 77, ChampionIndex: 3,
	}}}
}

func game(n, scored, conceded uint32, entropy float64) *broodv1.Row {
	return &broodv1.Row{Value: &broodv1.Row_Game{Game: &broodv1.Game{Game: n, Scored: scored, Conceded: conceded, Entropy: entropy, Policies: "gm gb gm gm", Steps: 9}}}
}

func TestDigestOfEvolution(t *testing.T) {
	s := newTestStore(t, "replications: 2, evolution: {generations: 1}, sweep: {hidden: [2, 10]}")
	s.add(0, 1, generation(0, 1, 1, 1, "d"))
	s.add(0, 0, generation(0, 1, 0.5, 0, "c"))
	s.add(1, 0, generation(0, math.NaN(), math.Float64frombits(0xfff8<<48), 0, ""))
	_, err := s.GetDigest(t.Context(), &broodv1.GetDigestRequest{Name: "x"})
	s.fails(err, codes.FailedPrecondition, "3 of 4 generations")
	s.add(1, 1, generation(0, 0, 0, 0, "ab"))
	s.hashes(text("evolution"),
		text("hidden=10"), integer(0), integer(0), nan, nan, zero, text(""),
		text("hidden=10"), integer(1), integer(0), zero, zero, zero, text("ab"),
		text("hidden=2"), integer(0), integer(0), one, half, zero, text("c"),
		text("hidden=2"), integer(1), integer(0), one, one, one, text("d"))
}

func TestDigestOfSoccer(t *testing.T) {
	s := newTestStore(t, "replications: 1, soccer: {games: 2}")
	s.add(0, 0, game(0, 3, 7, 0.5), game(1, 6, 4, 1))
	s.hashes(text("soccer"),
		text("default"), integer(0), integer(0), integer(3), integer(7), half, text("gm gb gm gm"),
		text("default"), integer(0), integer(1), integer(6), integer(4), one, text("gm gb gm gm"))
}

func TestRowsOfAFaultyMachineHaveNoDigest(t *testing.T) {
	s := newTestStore(t, "replications: 1, soccer: {games: 1}")
	s.check(s.store.Commit(store.Change{
		Machines: []store.Machine{{Name: "node7", Fault: "it gave a wrong result"}},
		Updates: []store.Update{{
			Key:  store.Key{Experiment: 1, Condition: s.conditions[0].Hash()},
			Rows: []*broodv1.Row{game(0, 1, 0, 0)}, Progress: store.Progress{Rows: 1, Machines: []byte{1}},
		}},
	}))
	_, err := s.GetDigest(t.Context(), &broodv1.GetDigestRequest{Name: "x"})
	s.fails(err, codes.FailedPrecondition, "faulty machine node7")
}

func TestDigestOfACensus(t *testing.T) {
	s := newTestStore(t, "census: {}")
	var rows []*broodv1.Row
	var fields []string
	for _, team := range slices.Backward(soccer.Teams()) {
		rows = append(rows, &broodv1.Row{Value: &broodv1.Row_Team{Team: &broodv1.Team{Team: team.String(), Scored: 2, Conceded: 5, Entropy: 1}}})
		fields = append(fields, text("default")+integer(0)+text(team.String())+integer(2)+integer(5)+one)
	}
	s.add(0, 0, rows...)
	slices.Sort(fields)
	s.hashes(text("census"), strings.Join(fields, ""))
}

func (s testStore) firstCondition() *broodv1.ConditionStatus {
	s.t.Helper()
	response, err := s.GetStatus(s.t.Context(), &broodv1.GetStatusRequest{Name: "x"})
	s.check(err)
	c := response.GetExperiments()[0].GetConditions()[0]
	c.Hash = ""
	return c
}

func TestStatusAveragesTheLatestRows(t *testing.T) {
	s := newTestStore(t, "replications: 4, evolution: {generations: 2}")
	if got := s.firstCondition(); !proto.Equal(got, &broodv1.ConditionStatus{Label: "default", Total: 8}) {
		t.Errorf("before any row: %v", got)
	}
	s.add(0, 0, generation(0, 100, 100, 100, "a"), generation(1, 4, 2, 0, "b"))
	s.add(0, 1, generation(0, 2, 1, -1, "c"))
	s.add(0, 2, generation(0, math.NaN(), math.NaN(), math.NaN(), "d"))
	want := &broodv1.ConditionStatus{Label: "default", Done: 4, Total: 8, Evaluations: 40, FinishedReplications: 1, Best: new(3.0), Mean: new(1.5), Worst: new(-0.5)}
	if got := s.firstCondition(); !proto.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	s = newTestStore(t, "replications: 3, soccer: {}")
	s.add(0, 0, game(0, 1, 3, 2))
	s.add(0, 1, game(0, 3, 1, 1))
	s.add(0, 2, game(0, 0, 0, 0))
	if got := s.firstCondition(); got.GetShare() != 0.5 || got.GetEntropy() != 1 {
		t.Errorf("got %v, want a share of 0.5 and 1 bit", got)
	}
}

func TestPagesAreSmallAndHoldEachRowOnce(t *testing.T) {
	s := newTestStore(t, "replications: 3, evolution: {generations: 5}, sweep: {hidden: [2, 0]}")
	var want, got []string
	for c, condition := range s.conditions {
		for _, r := range []int{0, 2} {
			var rows []*broodv1.Row
			for g := range 5 {
				rows, want = append(rows, generation(g, 0, 0, 0, strings.Repeat("x", 300_000))), append(want, fmt.Sprint(condition.Hash(), r, g))
			}
			s.add(c, r, rows...)
		}
	}
	request := &broodv1.ListRowsRequest{Name: "x", Table: broodv1.Table_TABLE_HISTORY}
	for more := true; more; more = request.PageToken != "" {
		page, err := s.ListRows(t.Context(), request)
		s.check(err)
		if size := proto.Size(page); size > messageSize+300_200 {
			t.Errorf("a page has %d bytes", size)
		}
		for _, row := range page.GetRows() {
			got = append(got, fmt.Sprint(row.GetConditionHash(), row.GetReplication(), row.GetGeneration().GetGeneration()))
		}
		request.PageToken = page.GetNextPageToken()
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGenomesComeOnlyWhereTheyAreAskedFor(t *testing.T) {
	s := newTestStore(t, "replications: 3, evolution: {generations: 9}")
	for r := range 3 {
		for g := range 9 {
			s.add(0, r, generation(g, 0, 0, 0, strings.Repeat(fmt.Sprint(g), 400_000)))
		}
	}
	list := func(request *broodv1.ListRowsRequest) (rows []string, pages int) {
		request.Name, request.Table = "x", broodv1.Table_TABLE_HISTORY
		for ; pages == 0 || request.PageToken != ""; pages++ {
			page, err := s.ListRows(t.Context(), request)
			s.check(err)
			for _, row := range page.GetRows() {
				g := row.GetGeneration()
				rows = append(rows, fmt.Sprintf("%d/%d:%.1s", row.GetReplication(), g.GetGeneration(), g.GetChampion()))
			}
			request.PageToken = page.GetNextPageToken()
		}
		return rows, pages
	}
	if rows, pages := list(&broodv1.ListRowsRequest{WithoutGenomes: true}); len(rows) != 27 || rows[26] != "2/8:" || pages != 1 {
		t.Errorf("without genomes: %v in %d pages", rows, pages)
	}
	only := map[uint32]*broodv1.RowNumbers{0: {Numbers: []uint32{8, 1, 2, 1, 5}}, 2: {Numbers: []uint32{0, 9}}}
	rows, pages := list(&broodv1.ListRowsRequest{Only: only})
	if want := "0/1:1 0/2:2 0/5:5 0/8:8 2/0:0"; strings.Join(rows, " ") != want || pages != 2 {
		t.Errorf("picked %v in %d pages, want %s in 2", rows, pages, want)
	}
}

func TestAPopulationIsNeverAMixture(t *testing.T) {
	s := newTestStore(t, "replications: 1, evolution: {}")
	population := slices.Repeat([]*broodv1.Individual{{Genome: make([]byte, 100_000)}}, 20)
	s.commit(0, 0, store.Update{Rows: []*broodv1.Row{generation(0, 0, 0, 0, "")}, Population: population})
	request := &broodv1.ListRowsRequest{Name: "x", Table: broodv1.Table_TABLE_POPULATION}
	first, err := s.ListRows(t.Context(), request)
	s.check(err)
	s.commit(0, 0, store.Update{Rows: []*broodv1.Row{generation(1, 0, 0, 0, "")}, Population: population})
	request.PageToken = first.GetNextPageToken()
	_, err = s.ListRows(t.Context(), request)
	s.fails(err, codes.Aborted, "changed while")
}

func TestBadRequestsSayWhatIsWrong(t *testing.T) {
	s := newTestStore(t, "replications: 2, evolution: {}")
	const history = broodv1.Table_TABLE_HISTORY
	for _, c := range []struct {
		request *broodv1.ListRowsRequest
		code    codes.Code
		words   string
	}{
		{&broodv1.ListRowsRequest{Name: "y", Table: history}, codes.NotFound, "the store holds x"},
		{&broodv1.ListRowsRequest{Name: "x", Table: 99}, codes.InvalidArgument, "no table"},
		{&broodv1.ListRowsRequest{Name: "x", Table: history, Replication: new(uint32(2))}, codes.NotFound, "0 to 1"},
		{&broodv1.ListRowsRequest{Name: "x", Table: history, ConditionHash: "abc"}, codes.NotFound, `"abc"`},
		{&broodv1.ListRowsRequest{Name: "x", Table: history, PageToken: "next"}, codes.InvalidArgument, "page token"},
	} {
		_, err := s.ListRows(t.Context(), c.request)
		s.fails(err, c.code, c.words)
	}
	test := &broodv1.Row{ConditionHash: s.conditions[0].Hash(), Value: &broodv1.Row_Test{Test: &broodv1.Test{}}}
	for words, row := range map[string]*broodv1.Row{"no champion": test, "must hold a test": game(0, 0, 0, 0)} {
		_, err := s.PutTests(t.Context(), &broodv1.PutTestsRequest{Name: "x", Rows: []*broodv1.Row{row}})
		s.fails(err, codes.InvalidArgument, words)
	}
}

// resubmit deletes the experiment and stores another under its name, and even under its number.
func (s testStore) resubmit() {
	stored, err := s.store.Experiments()
	s.check(err)
	stored[0].Submitted = time.Unix(1e9, 0)
	s.check(s.store.Commit(store.Change{Deleted: []uint64{1}, Experiments: stored}))
	clear(s.rows)
}

func TestNoCallGoesOnInAnotherExperimentOfTheSameName(t *testing.T) {
	s := newTestStore(t, "replications: 1, evolution: {generations: 3}")
	rows := slices.Repeat([]*broodv1.Row{generation(0, 0, 0, 0, strings.Repeat("x", messageSize))}, 3)
	s.add(0, 0, rows...)
	ctx := t.Context()
	opened, err := s.GetExperiment(ctx, &broodv1.GetExperimentRequest{Name: "x"})
	s.check(err)
	id := opened.GetStatus().GetId()
	page, err := s.ListRows(ctx, &broodv1.ListRowsRequest{Name: "x", Table: broodv1.Table_TABLE_HISTORY, ExperimentId: id})
	s.check(err)
	s.resubmit()
	s.add(0, 0, rows...)

	const gone = "x was deleted meanwhile, and another experiment was submitted"
	_, err = s.ListRows(ctx, &broodv1.ListRowsRequest{Name: "x", Table: broodv1.Table_TABLE_HISTORY, PageToken: page.GetNextPageToken()})
	s.fails(err, codes.Aborted, gone)
	_, err = s.ListRows(ctx, &broodv1.ListRowsRequest{Name: "x", Table: broodv1.Table_TABLE_TESTS, ExperimentId: id})
	s.fails(err, codes.Aborted, gone)
	_, err = s.GetStatus(ctx, &broodv1.GetStatusRequest{Name: "x", ExperimentId: id})
	s.fails(err, codes.Aborted, gone)
	_, err = s.GetDigest(ctx, &broodv1.GetDigestRequest{Name: "x", ExperimentId: id})
	s.fails(err, codes.Aborted, gone)
	test := &broodv1.Row{ConditionHash: s.conditions[0].Hash(), Value: &broodv1.Row_Test{Test: &broodv1.Test{}}}
	_, err = s.PutTests(ctx, &broodv1.PutTestsRequest{Name: "x", ExperimentId: id, Rows: []*broodv1.Row{test}})
	s.fails(err, codes.Aborted, gone)
}

func TestAnArchiveIsListedByCellAcrossPages(t *testing.T) {
	s := newTestStore(t, "replications: 1, evolution: {}")
	put := func(fitness float64, numbers ...uint32) {
		u := store.Update{Rows: []*broodv1.Row{generation(0, 0, 0, 0, "")}}
		for _, n := range numbers {
			occupant := &broodv1.Individual{Genome: make([]byte, 600_000), Score: &broodv1.Score{Fitness: fitness}}
			u.Cells = append(u.Cells, &broodv1.Cell{Cell: n, Individual: occupant})
		}
		s.commit(0, 0, u)
	}
	put(1, 899, 3, 256)
	put(2, 256, 0, 40)
	var got []string
	request := &broodv1.ListRowsRequest{Name: "x", Table: broodv1.Table_TABLE_ARCHIVE}
	for more := true; more; more = request.PageToken != "" {
		page, err := s.ListRows(t.Context(), request)
		s.check(err)
		for _, row := range page.GetRows() {
			got = append(got, fmt.Sprint(row.GetCell().GetCell(), ":", row.GetCell().GetIndividual().GetScore().GetFitness()))
		}
		got, request.PageToken = append(got, "|"), page.GetNextPageToken()
	}
	if want := "0:2 3:1 | 40:2 256:2 | 899:1 |"; strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSeriesAreAveragedAndStayOutOfTheDigest(t *testing.T) {
	s := newTestStore(t, "replications: 2, evolution: {generations: 1, evaluator: e, genome: {reals: 1}, optimizer: map-elites, descriptor: [x], archive: {cells: [4], ranges: [[0, 1]]}}")
	for n, coverage := range []float64{0.25, 0.75} {
		row := generation(0, 1, 0.5, -math.MaxFloat64, "c")
		row.GetGeneration().Series = []*broodv1.Metric{{Name: "coverage", Value: coverage}, {Name: "qd_score", Value: math.NaN()}}
		row.GetGeneration().ChampionMetrics = []*broodv1.Metric{{Name: "seconds", Value: 3}}
		s.add(0, n, row)
	}
	got := s.firstCondition()
	if s := got.GetSeries(); len(s) != 2 || s[0].GetValue() != 0.5 || !math.IsNaN(s[1].GetValue()) || got.GetWorst() != -math.MaxFloat64 {
		t.Errorf("got %v, want a coverage of 0.5, an empty QD score, and the lowest number as the worst", got)
	}
	const lowest = "ffefffffffffffff"
	s.hashes(text("evolution"),
		text("default"), integer(0), integer(0), one, half, lowest, text("c"),
		text("default"), integer(1), integer(0), one, half, lowest, text("c"))
}
