package results

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/pkg/evolve"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// growing returns a replication from pairs of evaluations so far and best fitness.
func growing(ended bool, pairs ...float64) Replication {
	r := Replication{Ended: ended}
	for pair := range slices.Chunk(pairs, 2) {
		r.Rows = append(r.Rows, &broodv1.Row{Value: &broodv1.Row_Generation{Generation: &broodv1.Generation{Evaluations: uint64(pair[0]), Best: pair[1]}}})
	}
	return r
}

func TestAReplicationThatHasEndedKeepsItsLastValue(t *testing.T) {
	quick, slow := growing(true, 10, 8, 20, 0), growing(true, 10, 8, 20, 6, 30, 4, 40, 2)
	if got := Best.Across([]Replication{quick, slow, {}}, stats.Mean); !slices.Equal(got, []float64{8, 3, 2, 1}) {
		t.Errorf("the mean is %v", got)
	}
	running := growing(false, 10, 8, 20, 6, 30, 5)
	if got := Best.Across([]Replication{quick, slow, running}, stats.Mean); !slices.Equal(got, []float64{8, 4, 3}) {
		t.Errorf("with one that still runs, the mean is %v", got)
	}
}

func TestGrowingPopulationsLineUpByEvaluations(t *testing.T) {
	nan := math.NaN()
	steady, doubled := growing(true, 6, 1, 12, 2, 18, 3), growing(true, 6, 11, 18, 12, 42, 13)
	both := []Replication{steady, doubled}
	for maxSteps, want := range map[uint64][]float64{
		7: {nan, 6, 6.5, 7.5, 7.5, 7.5, 7.5, 8}, // at 0, 6, 12, … 42
		4: {nan, 6.5, 7.5, 7.5, 8},              // at 0, 12, … 48
	} {
		got := Best.ByEvaluations(EvaluationStep(both, maxSteps)).Across(both, stats.Mean)
		if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); diff != "" {
			t.Errorf("in %d steps:\n%s", maxSteps, diff)
		}
	}
	if size := doubled.PopulationSize(); size != 24 {
		t.Errorf("the last population has %d", size)
	}
}

func TestCut(t *testing.T) {
	for _, c := range []struct {
		ended       bool
		length      int
		evaluations uint64
		want        int
	}{
		{false, 2, 0, 2}, {false, 4, 0, 0}, {true, 4, 0, 3},
		{false, 0, 39, 2}, {false, 0, 40, 3}, {false, 0, 41, 0}, {true, 0, 41, 3}, {true, 0, 9, 0},
		{false, 1, 39, 1}, {false, 9, 20, 2},
	} {
		if got := growing(c.ended, 10, 0, 20, 0, 40, 0).Cut(c.length, c.evaluations).Len(); got != c.want {
			t.Errorf("%+v leaves %d generations", c, got)
		}
	}
}

func TestAProjectionKeepsTheBestOfEachCell(t *testing.T) {
	nan := math.NaN()
	fitness := func(entries []*Entry) []float64 {
		return each(entries, func(e *Entry) float64 {
			if e == nil {
				return nan
			}
			return e.Fitness
		})
	}
	a := Archive{
		Grid:    evolve.Grid{Cells: []int{2, 4, 3}, Ranges: [][2]float64{{0, 2}, {0, 4}, {0, 3}}},
		Entries: []Entry{{[]float64{0, 0, 0}, 5, 0}, {[]float64{0, 1, 0}, 3, 3}, {[]float64{0, 3, 2}, 7, 11}, {[]float64{9, -9, 1}, 1, 13}},
		better:  evolve.Settings{Direction: evolve.Minimize}.Better,
	}
	_, outer := a.Project(10, 0, 2)
	_, merged := a.Project(2, 1)
	if diff := cmp.Diff([][]float64{{3, nan, 7, nan, 1, nan}, {1, 7}}, [][]float64{fitness(outer), fitness(merged)}, cmpopts.EquateNaNs()); diff != "" {
		t.Error(diff)
	}
	// Two centroids on a line lie at a quarter and three quarters. Of three descriptors, only the elites' own are shown.
	a.Descriptors, a.Grid = []string{"x"}, evolve.Grid{Centroids: 2, Ranges: [][2]float64{{0, 4}}}
	a.Entries = []Entry{{[]float64{3.9, 0, 0}, 5, 1}}
	_, painted := a.Project(4, 0)
	a.Descriptors, a.Grid.Ranges = []string{"x", "y", "z"}, [][2]float64{{0, 4}, {0, 4}, {0, 4}}
	_, binned := a.Project(4, 0)
	if diff := cmp.Diff([][]float64{{nan, nan, 5, 5}, {nan, nan, nan, 5}}, [][]float64{fitness(painted), fitness(binned)}, cmpopts.EquateNaNs()); diff != "" {
		t.Error(diff)
	}
	if typical := Best.Typical([]Replication{growing(true, 1, 9), {}, growing(true, 1, 5), growing(true, 1, 1)}); typical != 2 {
		t.Errorf("replication %d is the typical one", typical)
	}
}
