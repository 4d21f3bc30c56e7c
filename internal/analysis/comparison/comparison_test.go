package comparison

import (
	"math"
	"slices"
	"testing"

	"github.com/brood/brood/internal/base/random"
	"github.com/brood/brood/internal/base/tabletest"
	"github.com/brood/brood/pkg/experiment"
)

func TestSentences(t *testing.T) {
	low, high := []float64{1, 2, 3, 4}, []float64{5, 6, 7, 8}
	for want, c := range map[string]struct {
		a, b   []float64
		better Preference
	}{
		"b does better than a (median score 6.500 against 2.500, corrected p = 0.029, a large effect).":      {low, high, Higher},
		"a does better than b (median score 2.500 against 6.500, corrected p = 0.029, a large effect).":      {low, high, Lower},
		"a has higher score than b (median score 6.500 against 2.500, corrected p = 0.029, a large effect).": {high, low, Neither},
		"No difference is shown between a and b (median score 2.500 against 2.500, corrected p = 1).":        {low, low, Higher},
		"No difference is shown between a and b (median score 0.0011 against 0.0014, corrected p = 0.34).":   {[]float64{0, 0.001, 0.0012, 1}, []float64{0.0011, 0.0013, 0.0015, 2}, Lower},
		"There are too few replications (3 and 4) to tell a from b: it takes at least 4 of each.":            {low[:3], high, Higher},
		"There are too few replications (3 and 3) to tell a from b: it takes at least 4 of each.":            {[]float64{0, 0, 0}, []float64{1, 1, 1}, Higher},
	} {
		samples := []Sample{{Label: "a", Values: c.a, Better: c.better}, {Label: "b", Values: c.b, Better: c.better}}
		if got := Compare(Measure{Name: "score"}, samples, false).Pairs[0].Sentence; got != want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
}

func TestPairsStayWithinATask(t *testing.T) {
	one := []float64{1}
	samples := []Sample{{Task: "x", Values: one}, {Task: "y", Values: one}, {Task: "x", Values: one}, {Task: "x"}}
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

func TestEveryKindHasMeasures(t *testing.T) {
	tabletest.Complete(t, "comparison.kinds", kinds, experiment.Kinds())
}
