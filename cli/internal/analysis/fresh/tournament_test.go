package fresh

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/grpc"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/results/resultstest"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/problem"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A ladder is a cluster on which the genome with the higher first byte wins, by the difference.
type ladder struct {
	broodv1.ControlServiceClient
}

func (l *ladder) Evaluate(_ context.Context, r *broodv1.EvaluateRequest, _ ...grpc.CallOption) (*broodv1.EvaluateResponse, error) {
	c, err := experiment.UnmarshalCondition(r.Condition)
	answer := new(broodv1.EvaluateResponse)
	for i := 0; i < len(r.Genomes) && err == nil; i++ {
		var bout problem.Bout
		bout, err = problem.SidesOf(c.Problem).ReadBout(r.Genomes[i])
		lead := 0
		for _, opponent := range bout.Opponents {
			lead += int(bout.Genome[0]) - int(opponent[0])
		}
		answer.Scores = append(answer.Scores, &broodv1.Score{Fitness: float64(lead) / float64(len(bout.Opponents))})
	}
	return answer, err
}

// climb gives a replication more generations. A champion's strength is its generation times a pace.
func climb(s *resultstest.Store, condition, replication, from, to, pace int) {
	c := s.Open().Conditions[condition]
	for g := from; g < to; g++ {
		row := &broodv1.Generation{Generation: uint32(g), Group: c.Group, Champion: bytes.Repeat([]byte{byte(g * pace)}, c.Space.Size())}
		s.Add(broodv1.Table_TABLE_HISTORY, condition, replication, &broodv1.Row{Value: &broodv1.Row_Generation{Generation: row}})
	}
}

func playAll(t *testing.T, s *resultstest.Store) (*results.Experiment, []Tournament) {
	t.Helper()
	e := s.Open()
	all, _ := e.Match()
	draw, err := NewDraw(t.Context(), e, champion.Final(all, champion.Last))
	if err != nil {
		t.Fatal(err)
	}
	played, err := Tester{Workers: true, Trials: 2}.Play(t.Context(), e, draw, true)
	if err != nil {
		t.Fatal(err)
	}
	return e, played
}

func TestATournamentOnALadder(t *testing.T) {
	s := resultstest.New(t, "{name: x, replications: 3, evolution: {task: pursuit, groups: {predator: {}, prey: {}}, generations: 19}}")
	s.ControlServiceClient, s.Workers = new(ladder), []*broodv1.WorkerStatus{{}}
	for n := range 3 {
		climb(s, 0, n, 0, 10, 1)
		climb(s, 1, n, 0, 10, 2*n)
	}
	e, played := playAll(t, s)
	// Over generations 0 to 9, the prey of the replications have mean strengths of 0, 9 and 18. So those of the
	// other two average 13.5, 9 and 4.5, while all predators average 4.5.
	for what, c := range map[string][2][]float64{
		"the first predators":              {played[0].Fresh[0], {-13.5, -9, -4.5}},
		"the last predators":               {played[0].Fresh[9], {-4.5, 0, 4.5}},
		"the last prey":                    {played[1].Fresh[9], {-4.5, 13.5, 31.5}},
		"predators 7 against their prey 2": {played[0].Grid[7][2], {7, 3, -1}},
		"prey 7 against their predators 2": {played[1].Grid[7][2], {-2, 12, 26}},
	} {
		if !slices.Equal(c[0], c[1]) {
			t.Errorf("%s score %v, want %v", what, c[0], c[1])
		}
	}
	if p := ProgressOf(e, played); p[0].Gain.Value != 9 || p[0].Improved != 3 || p[1].Gain.Value != 18 || p[1].Improved != 2 || p[0].P != 0.5 {
		t.Errorf("the progress is %+v", p)
	}

	// Longer runs have stronger champions, so the stored scores of generation 0 no longer hold.
	for n := range 3 {
		climb(s, 0, n, 10, 19, 1)
		climb(s, 1, n, 10, 19, 2*n)
	}
	if _, played = playAll(t, s); !slices.Equal(played[0].Fresh[0], []float64{-27, -18, -9}) {
		t.Errorf("after an extension the first predators score %v", played[0].Fresh[0])
	}
}

func TestConditionsMeetTheSameRivalsWhereTheOtherSideIsTheSame(t *testing.T) {
	s := resultstest.New(t, `{name: x, replications: 2, evolution: {task: pursuit, groups: {predator: {}, prey: {}}, generations: 10},
		sweep: [{groups.predator.hidden: 0, with: {epochs: 1}}, {groups.predator.hidden: 2, with: {epochs: 4}}]}`)
	s.ControlServiceClient, s.Workers = new(ladder), []*broodv1.WorkerStatus{{}}
	for condition, pace := range []int{2, 4, 6, 8} {
		climb(s, condition, 0, 0, 10, pace)
		climb(s, condition, 1, 0, 10, pace)
	}
	_, played := playAll(t, s)
	var first []float64
	for _, p := range played {
		first = append(first, p.Fresh[0][0])
	}
	// Both predators meet both prey, of mean strengths 18 and 36. Each prey meets only its own kind of predator.
	if want := []float64{-27, -9, -27, -27}; !slices.Equal(first, want) {
		t.Errorf("the first champions score %v, want %v", first, want)
	}
}

func TestSampledGenerationsRunFromTheFirstToTheLast(t *testing.T) {
	for length, want := range map[int]string{1: "[0]", 4: "[0 1 2 3]", 60: "[0 7 13 20 26 33 39 46 52 59]"} {
		if got := fmt.Sprint(slices.Compact(sampled(length))); got != want {
			t.Errorf("of %d generations it takes %s, want %s", length, got, want)
		}
	}
}
