package comparison

import (
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/results/resultstest"
	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/record"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func TestSentences(t *testing.T) {
	low, high := []float64{1, 2, 3, 4}, []float64{5, 6, 7, 8}
	for want, c := range map[string]struct {
		a, b   []float64
		better record.Direction
	}{
		"b does better than a (median score 6.500 against 2.500, corrected p = 0.029, a large effect).":      {low, high, record.Higher},
		"a does better than b (median score 2.500 against 6.500, corrected p = 0.029, a large effect).":      {low, high, record.Lower},
		"a has higher score than b (median score 6.500 against 2.500, corrected p = 0.029, a large effect).": {high, low, record.Neither},
		"No difference is shown between a and b (median score 2.500 against 2.500, corrected p = 1).":        {low, low, record.Higher},
		"No difference is shown between a and b (median score 0.0011 against 0.0014, corrected p = 0.34).":   {[]float64{0, 0.001, 0.0012, 1}, []float64{0.0011, 0.0013, 0.0015, 2}, record.Lower},
		"No difference is shown between a and b (median score 0.5001 against 0.5004, corrected p = 0.34).":   {[]float64{0, 0.5, 0.5002, 1}, []float64{0.5001, 0.5003, 0.5005, 2}, record.Lower},
		"There are too few replications (3 and 4) to tell a from b: it takes at least 4 of each.":            {low[:3], high, record.Higher},
		"There are too few replications (3 and 3) to tell a from b: it takes at least 4 of each.":            {[]float64{0, 0, 0}, []float64{1, 1, 1}, record.Higher},
	} {
		samples := []Sample{{Label: "a", Values: c.a, Better: c.better}, {Label: "b", Values: c.b, Better: c.better}}
		if got := Compare(Measure{Name: "score"}, samples, false).Pairs[0].Sentence; got != want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
}

func TestPairsStayWithinATask(t *testing.T) {
	one, x, y := []float64{1}, Scale{Task: "x"}, Scale{Task: "y"}
	samples := []Sample{{Scale: x, Values: one}, {Scale: y, Values: one}, {Scale: x, Values: one}, {Scale: x}}
	c := Compare(Measure{}, samples, false)
	if len(c.Pairs) != 1 || c.Pairs[0].Second != 2 || len(c.Notes) != 1 {
		t.Errorf("pairs %v and notes %v, want the one pair with values on task x", c.Pairs, c.Notes)
	}
	if !math.IsNaN(c.Conditions[0].Mean.Low) || !math.IsNaN(c.Conditions[3].Mean.Value) {
		t.Errorf("one value gave an interval, or none a mean: %v", c.Conditions)
	}
	if all, only := Compare(Measure{}, samples, true), Compare(Measure{}, samples[:2], false); len(all.Pairs) != 3 || len(only.Pairs) != 1 {
		t.Errorf("%d pairs of all and %d of two tasks, want 3 and 1", len(all.Pairs), len(only.Pairs))
	}
}

// source returns an experiment with the given history. Its status says that it has finished.
func source(t *testing.T, file string, history ...[]results.Replication) []Source {
	t.Helper()
	store := resultstest.New(t, file)
	for condition, replications := range history {
		for replication, r := range replications {
			for _, row := range r.Rows {
				store.Add(broodv1.Table_TABLE_HISTORY, condition, replication, proto.CloneOf(row))
			}
		}
	}
	stored := store.Open()
	stored.Replications = len(history[0])
	return []Source{{Experiment: stored, History: history}}
}

func compared(t *testing.T, sources []Source, o Options) Comparison {
	t.Helper()
	comparisons, err := Experiments(t.Context(), sources, o)
	if err != nil {
		t.Fatal(err)
	}
	return comparisons[0]
}

// run returns a finished replication with these best fitness values, and ten evaluations in each generation.
func run(bests ...float64) (r results.Replication) {
	r.Ended = true
	for i, best := range bests {
		r.Rows = append(r.Rows, &broodv1.Row{Value: &broodv1.Row_Generation{Generation: &broodv1.Generation{Generation: uint32(i), Best: best, Evaluations: uint64(10 * (i + 1))}}})
	}
	return r
}

func TestBestEverFollowsTheDirection(t *testing.T) {
	nan := math.NaN()
	runs := []results.Replication{run(nan, 3, 1, 5, 2, nan), run(4)}
	sources := source(t, "{name: a, evolution: {evaluator: e, genome: {bits: 1}}, sweep: {direction: [maximize, minimize]}}", runs, runs)
	c := compared(t, sources, Options{Measure: "best_ever"})
	if high, low := c.Conditions[0].Values, c.Conditions[1].Values; !slices.Equal(high, []float64{5, 4}) || !slices.Equal(low, []float64{1, 4}) {
		t.Errorf("the best ever are %v and, minimised, %v", high, low)
	}
}

func TestTeamsThatMetDifferentOpponentsAreNotRanked(t *testing.T) {
	teams := func(scored uint32) (all []results.Replication) {
		for i := range uint32(4) {
			game := &broodv1.Game{Scored: scored + i, Conceded: 10, Entropy: float64(scored + i)}
			all = append(all, results.Replication{Rows: []*broodv1.Row{{Value: &broodv1.Row_Game{Game: game}}}})
		}
		return all
	}
	sources := source(t, "{name: a, soccer: {}, sweep: {opponent: [control, bb bb bb bb]}}", teams(1), teams(20))
	if c := compared(t, sources, Options{Measure: "share"}); len(c.Pairs) != 0 || !strings.Contains(c.Notes[0], "different opponents") {
		t.Errorf("pairs %v, notes %q", c.Pairs, c.Notes)
	}
	if c := compared(t, sources, Options{Measure: "share", AllPairs: true}); !strings.Contains(c.Pairs[0].Sentence, "has higher share of points than") {
		t.Errorf("with all pairs: %s", c.Pairs[0].Sentence)
	}
	if c := compared(t, sources, Options{Measure: "entropy"}); len(c.Pairs) != 1 {
		t.Errorf("entropy is tested in %d pairs", len(c.Pairs))
	}
}

// Conditions that are all the same must be called different in at most 5% of comparisons.
func TestFalsePositives(t *testing.T) {
	const trials = 4000
	draw := random.New(1)
	entropies := []float64{0, 0.811, 1, 1.5, 1.5, 1.5, 2, 2}
	for name, value := range map[string]func() float64{
		"normal":     draw.Normal,
		"entropies":  func() float64 { return entropies[draw.IntN(len(entropies))] },
		"two values": func() float64 { return float64(draw.IntN(2)) },
	} {
		for _, size := range []struct{ conditions, replications int }{{2, 3}, {2, 5}, {2, 10}, {2, 30}, {4, 10}} {
			alarms := 0
			for range trials {
				samples := make([]Sample, size.conditions)
				for i := range samples {
					for range size.replications {
						samples[i].Values = append(samples[i].Values, value())
					}
				}
				if slices.ContainsFunc(testPairs(samples, pairsOf(samples)), func(p Pair) bool { return p.Verdict == Different }) {
					alarms++
				}
			}
			rate := float64(alarms) / trials
			t.Logf("%s, %+v: %.1f%%", name, size, 100*rate)
			// The margin is three standard errors. A single pair must not be much too cautious either.
			if rate > Alpha+0.01 || size.conditions == 2 && size.replications >= 10 && rate < 0.03 {
				t.Errorf("%s, %+v: %.1f%% false positives", name, size, 100*rate)
			}
		}
	}
}
