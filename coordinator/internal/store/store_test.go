package store

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(tb testing.TB, dir string, mode Mode) *Store {
	tb.Helper()
	s, err := Open(dir, mode)
	must(tb, err)
	s.db.NoSync, s.db.NoGrowSync = true, true
	tb.Cleanup(func() { s.Close() })
	return s
}

func same(tb testing.TB, want, got any) {
	tb.Helper()
	if diff := cmp.Diff(want, got, cmp.Comparer(bytes.Equal)); diff != "" {
		tb.Fatalf("(-want +got):\n%s", diff)
	}
}

func sound(tb testing.TB, s *Store) {
	tb.Helper()
	if _, problems := s.Verify(); problems != nil {
		tb.Fatal(problems)
	}
}

func experiment(id uint64) Experiment {
	return Experiment{
		ID: id, Name: fmt.Sprint("e", id), Definition: fmt.Appendf(nil, `{"seed":%d}`, id), ModelVersion: 1,
		State: broodv1.State_STATE_RUNNING, Failure: "none", Warnings: []string{"slow"},
		EvaluatorVersions: map[string]string{"cart": "2"}, Submitted: time.Unix(1e9, 5).UTC(),
	}
}

func replicationKey(id uint64, n int) Key {
	return Key{id, strings.Repeat(fmt.Sprint(n%6), 64), n / 6}
}

// generation is the update that ends generation g of a population.
func generation(key Key, g, size, genomeBytes int) Update {
	u := Update{Key: key, Progress: Progress{
		Rows: g + 1, Evaluations: uint64((g + 1) * size), WorkSeconds: float64(g) / 4, Best: -1.5, Population: size, Machines: []byte{5},
	}}
	for i := range size {
		genome := bytes.Repeat([]byte{byte(g + i + key.Replication)}, genomeBytes)
		u.State = append(u.State, genome...)
		u.Population = append(u.Population, &broodv1.Individual{
			Generation: uint32(g), Index: uint32(i), Genome: genome, Seed: 1<<63 + uint64(i), Score: &broodv1.Score{Fitness: float64(i) / 7},
		})
	}
	u.Rows = []*broodv1.Row{{Value: &broodv1.Row_Generation{Generation: &broodv1.Generation{
		Generation: uint32(g), Best: 1, Mean: 0.5, Worst: 0.25, Champion: u.Population[0].GetGenome(),
	}}}}
	return u
}

// packed stores an update's population as the state that it was bred from.
func packed(tb testing.TB, u Update) Update {
	tb.Helper()
	encoded, err := proto.Marshal(&broodv1.PackedPopulation{Generation: uint32(u.Progress.Rows - 1), State: u.State})
	must(tb, err)
	u.Population, u.Packed = nil, encoded
	return u
}

func testRow(key Key, g uint32, changes string, fitness float64) *broodv1.Row {
	return &broodv1.Row{ConditionHash: key.Condition, Replication: uint32(key.Replication),
		Value: &broodv1.Row_Test{Test: &broodv1.Test{Generation: g, Changes: changes, Fitness: fitness}}}
}

// A contentsCopy is all that can be read from a store. Its apply method is a naive Commit, to check the real one against.
type contentsCopy struct {
	Experiments  []Experiment
	Machines     []Machine
	Replications map[Key]storedReplication
}

type storedReplication struct {
	Progress Progress
	State    []byte
	Saved    []Output
	Archive  []string
	Tables   [broodv1.Table_TABLE_ARCHIVE + 1][]string
}

// describe is quicker to compare than a message.
func describe(row *broodv1.Row) string {
	if cell := row.GetCell(); cell != nil {
		return describeCell(cell)
	}
	g, i, t := row.GetGeneration(), row.GetIndividual(), row.GetTest()
	return fmt.Sprint(g.GetGeneration(), g.GetBest(), g.GetMean(), g.GetWorst(), string(g.GetChampion()),
		i.GetGeneration(), i.GetIndex(), string(i.GetGenome()), i.GetSeed(), i.GetScore().GetFitness(),
		t.GetGeneration(), " ", t.GetChanges(), " ", t.GetFitness())
}

// describeCell begins with the cell's number, in five digits.
func describeCell(c *broodv1.Cell) string {
	return fmt.Sprintf("%05d %v %s", c.GetCell(), c.GetDescriptors(), describeAll([]*broodv1.Individual{c.GetIndividual()}))
}

func describeAll(individuals []*broodv1.Individual) (rows []string) {
	for _, i := range individuals {
		rows = append(rows, describe(&broodv1.Row{Value: &broodv1.Row_Individual{Individual: i}}))
	}
	return rows
}

func (p *contentsCopy) apply(c Change) {
	for _, id := range c.Deleted {
		p.Experiments = slices.DeleteFunc(p.Experiments, func(e Experiment) bool { return e.ID == id })
		for key := range p.Replications {
			if key.Experiment == id {
				delete(p.Replications, key)
			}
		}
	}
	p.Experiments = append(p.Experiments, c.Experiments...)
	p.Machines = append(p.Machines, c.Machines...)
	for _, u := range c.Updates {
		k := p.Replications[u.Key]
		if u.Reset {
			k = storedReplication{}
		}
		for _, row := range u.Rows {
			k.Tables[broodv1.Table_TABLE_HISTORY] = append(k.Tables[broodv1.Table_TABLE_HISTORY], describe(row))
			k.State, k.Saved, k.Tables[broodv1.Table_TABLE_POPULATION] = u.State, nil, describeAll(u.Population)
			if u.Packed != nil {
				k.Tables[broodv1.Table_TABLE_POPULATION] = []string{string(u.Packed)}
			}
		}
		k.Tables[broodv1.Table_TABLE_EVALUATIONS] = append(k.Tables[broodv1.Table_TABLE_EVALUATIONS], describeAll(u.Evaluations)...)
		for _, cell := range u.Cells {
			line := describeCell(cell)
			k.Archive = append(slices.DeleteFunc(slices.Clone(k.Archive), func(old string) bool { return old[:5] == line[:5] }), line)
			slices.Sort(k.Archive)
		}
		k.Tables[broodv1.Table_TABLE_ARCHIVE] = k.Archive
		k.Saved, k.Progress = append(k.Saved, u.Saved...), u.Progress
		p.Replications[u.Key] = k
	}
}

func readAll(s *Store) (p contentsCopy, err error) {
	p.Replications = map[Key]storedReplication{}
	if p.Experiments, err = s.Experiments(); err != nil {
		return p, err
	}
	for _, e := range p.Experiments {
		progress, err := s.Progress(e.ID)
		if err != nil {
			return p, err
		}
		for key := range progress {
			c, err := s.Checkpoint(key)
			if err != nil {
				return p, err
			}
			k := storedReplication{Progress: progress[key], State: c.State, Saved: c.Saved}
			for _, cell := range c.Archive {
				k.Archive = append(k.Archive, describeCell(cell))
			}
			for table := range tableLists {
				if k.Tables[table], err = readTable(s, key, table); err != nil {
					return p, err
				}
			}
			p.Replications[key] = k
		}
	}
	p.Machines, err = s.Machines()
	return p, err
}

func readTable(s *Store, key Key, table broodv1.Table) (rows []string, err error) {
	err = s.View(func(v View) error {
		r, _, err := v.Replication(key)
		if err != nil {
			return err
		}
		if table == broodv1.Table_TABLE_POPULATION {
			if packed, err := v.Packed(r); err != nil || packed != nil {
				rows = []string{string(packed)}
				return err
			}
		}
		read, err := v.Table(r, table)
		for _, row := range read {
			rows = append(rows, describe(row))
		}
		return err
	})
	return rows, err
}

func contentsOf(tb testing.TB, s *Store) contentsCopy {
	tb.Helper()
	p, err := readAll(s)
	must(tb, err)
	return p
}

func TestRandomChangesMatchANaiveStore(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, Serve)
	random := rand.New(rand.NewPCG(1, 1))
	want := contentsCopy{Replications: map[Key]storedReplication{}}
	for step := range 150 {
		var change Change
		add := func(part Change) {
			want.apply(part)
			change = Change{append(change.Deleted, part.Deleted...), append(change.Experiments, part.Experiments...),
				append(change.Machines, part.Machines...), append(change.Updates, part.Updates...)}
		}
		if step%25 == 0 {
			if len(want.Experiments) > 2 {
				add(Change{Deleted: []uint64{want.Experiments[random.IntN(3)].ID}})
			}
			add(Change{Experiments: []Experiment{experiment(uint64(step + 1))}, Machines: []Machine{{Number: step / 25, Name: "m", Fault: "wrong"}}})
		}
		for range random.IntN(30) {
			key := replicationKey(want.Experiments[random.IntN(len(want.Experiments))].ID, random.IntN(8))
			progress := want.Replications[key].Progress
			u := generation(key, progress.Rows, 1+random.IntN(6), 1<<random.IntN(15))
			switch random.IntN(20) {
			case 0:
				u = Update{Key: key, Reset: true}
			case 1, 2, 3:
				u = Update{Key: key, Progress: progress, Saved: []Output{{step, u.State}, {step + 1, []byte{1}}}}
			case 4, 5:
				u.Evaluations, u.Saved = u.Population, []Output{{3, []byte{4}}}
			case 6, 7, 8, 9:
				for _, i := range u.Population {
					u.Cells = append(u.Cells, &broodv1.Cell{Cell: 100 * random.Uint32N(12), Individual: i, Descriptors: []float64{random.Float64()}})
				}
			case 10, 11, 12:
				u = packed(t, u)
			}
			add(Change{Updates: []Update{u}})
		}
		must(t, s.Commit(change))
		sound(t, s)
	}
	must(t, s.Close())
	same(t, want, contentsOf(t, open(t, dir, Read)))
}

func TestCommitIsAllOrNothing(t *testing.T) {
	s := open(t, t.TempDir(), Serve)
	skipped := generation(replicationKey(1, 0), 1, 2, 2)
	if err := s.Commit(Change{Experiments: []Experiment{experiment(1)}, Updates: []Update{skipped}}); err == nil {
		t.Fatal("a history with a gap was accepted")
	}
	same(t, 0, len(contentsOf(t, s).Experiments))
}

func TestCommitLeavesTheChangeAlone(t *testing.T) {
	s := open(t, t.TempDir(), Serve)
	buffer := bytes.Repeat([]byte{7}, 3*blockSize)
	e, u := experiment(1), generation(replicationKey(1, 0), 0, 1, 1)
	e.Definition, u.State = buffer[:10], buffer[:blockSize+10]
	must(t, s.Commit(Change{Experiments: []Experiment{e}, Updates: []Update{u}}))
	same(t, len(buffer), bytes.Count(buffer, []byte{7}))
}

func TestTestsReplaceTheirLikes(t *testing.T) {
	s := open(t, t.TempDir(), Serve)
	key := replicationKey(1, 0)
	must(t, s.Commit(Change{Experiments: []Experiment{experiment(1)}, Updates: []Update{generation(key, 0, 2, 2), generation(key, 1, 2, 2)}}))
	must(t, s.PutTests("e1", "", []*broodv1.Row{testRow(key, 1, "dark", 1), testRow(key, 1, "", 2)}))
	must(t, s.PutTests("e1", "", []*broodv1.Row{testRow(key, 1, "dark", 3), testRow(key, 0, "dark", 4)}))
	if err := s.PutTests("e1", "", []*broodv1.Row{testRow(key, 0, "", 5), testRow(key, 2, "", 6)}); !errors.Is(err, ErrNoChampion) {
		t.Errorf("a test of a generation to come: %v", err)
	}
	got, err := readTable(s, key, broodv1.Table_TABLE_TESTS)
	must(t, err)
	same(t, []string{describe(testRow(key, 0, "dark", 4)), describe(testRow(key, 1, "", 2)), describe(testRow(key, 1, "dark", 3))}, got)

	must(t, s.Commit(Change{Updates: []Update{{Key: key, Reset: true}}}))
	same(t, storedReplication{}, contentsOf(t, s).Replications[key])
	sound(t, s)
}

func TestOnlyACoordinatorMakesAStore(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	for _, mode := range []Mode{Read, Write} {
		if _, err := Open(dir, mode); !errors.Is(err, ErrNoStore) {
			t.Errorf("mode %d: %v", mode, err)
		}
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("a command made the folder")
	}
	// What a crash during creation leaves behind is not in the way.
	must(t, os.Mkdir(dir, 0o700))
	must(t, os.WriteFile(filepath.Join(dir, FileName+".new"), []byte("half"), 0o600))
	sound(t, open(t, dir, Serve))
}

func TestSizeOfThePaper(t *testing.T) {
	s := open(t, t.TempDir(), Serve)
	must(t, s.Commit(Change{Experiments: []Experiment{experiment(1)}}))
	for g := 0; g < 200; g += 5 {
		var change Change
		for n := range 60 {
			u := generation(replicationKey(1, n), g+4, 100, 106)
			u.Rows = slices.Repeat(u.Rows, 5)
			change.Updates = append(change.Updates, u)
		}
		must(t, s.Commit(change))
	}
	t.Logf("%.1f MB", float64(s.Size())/1e6)
	if s.Size() > 15e6 {
		t.Errorf("12,000 generations take %d bytes", s.Size())
	}
}

func TestACommitWritesOnlyTheCellsThatChanged(t *testing.T) {
	dir, key := t.TempDir(), replicationKey(1, 0)
	s := open(t, dir, Serve)
	first, second := generation(key, 0, 2, 400), generation(key, 1, 2, 400)
	for n := range uint32(5000) {
		first.Cells = append(first.Cells, &broodv1.Cell{Cell: n, Individual: first.Population[0]})
	}
	second.Cells = []*broodv1.Cell{{Cell: 17, Individual: second.Population[0]}, {Cell: 4000, Individual: second.Population[1]}}
	must(t, s.Commit(Change{Experiments: []Experiment{experiment(1)}, Updates: []Update{first}}))
	counter := Arm(dir, math.MaxInt, BeforeWrite)
	must(t, s.Commit(Change{Updates: []Update{second}}))
	if counter.writes > 20 { // The archive has more than 500 pages.
		t.Errorf("changing two cells took %d writes", counter.writes)
	}
}

// BenchmarkCommit commits one generation of every replication.
func BenchmarkCommit(b *testing.B) {
	for _, c := range []struct {
		name                      string
		replications, size, bytes int
	}{{"paper", 60, 100, 90}, {"large", 1, 10_000, 640}} {
		b.Run(c.name, func(b *testing.B) {
			s, err := Open(b.TempDir(), Serve)
			must(b, err)
			defer s.Close()
			must(b, s.Commit(Change{Experiments: []Experiment{experiment(1)}}))
			var change Change
			for n := range c.replications {
				change.Updates = append(change.Updates, generation(replicationKey(1, n), 0, c.size, c.bytes))
			}
			b.ReportAllocs()
			start := cpuTime(b)
			for b.Loop() {
				must(b, s.Commit(change))
				for i := range change.Updates {
					change.Updates[i].Progress.Rows++
				}
			}
			b.ReportMetric((cpuTime(b)-start).Seconds()*1e3/float64(b.N), "cpu-ms/op")
		})
	}
}

func cpuTime(tb testing.TB) time.Duration {
	var usage syscall.Rusage
	must(tb, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
