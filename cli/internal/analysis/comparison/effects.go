package comparison

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
)

// LargeSweep is the most conditions that a reader takes in from their ranking alone.
const LargeSweep = 6

// An Effect says what one swept key does. It is a description, and no test.
type Effect struct {
	Key string
	// Levels are its values, the best first.
	Levels []Level
}

// A Level is one value of a key, and the median of the standings of the conditions that have it.
type Level struct {
	Value  string
	Median float64
}

func (e Effect) size() float64 {
	return math.Abs(e.Levels[0].Median - e.Levels[len(e.Levels)-1].Median)
}

// effects returns those of the keys that differ in a large sweep, the strongest first.
func (c Comparison) effects(set []int) (effects []Effect) {
	_, keys := c.traitKeys(set)
	if len(set) <= LargeSweep || len(keys) < 2 {
		return nil
	}
	var measured []Summary
	for _, i := range set {
		if !math.IsNaN(c.Conditions[i].Standing()) {
			measured = append(measured, c.Conditions[i])
		}
	}
	for _, key := range keys {
		if e := effectOf(key, measured); len(e.Levels) > 1 {
			effects = append(effects, e)
		}
	}
	slices.SortStableFunc(effects, func(a, b Effect) int { return cmp.Compare(b.size(), a.size()) })
	return effects
}

// effectOf counts only settings of the other keys that were run with every value of this one. In a sweep that is
// no full grid, a value would else get the credit for the keys that it happened to meet.
func effectOf(key string, all []Summary) Effect {
	all = slices.DeleteFunc(slices.Clone(all), func(s Summary) bool { return s.Traits[key] == "" })
	value := func(s Summary) string { return s.Traits[key] }
	others := func(s Summary) string {
		traits := maps.Clone(s.Traits)
		delete(traits, key)
		return fmt.Sprintf("%q", traits)
	}
	values := len(results.GroupBy(all, value))
	complete := slices.DeleteFunc(results.GroupBy(all, others), func(alike []Summary) bool { return len(alike) < values })

	e := Effect{Key: key}
	for _, having := range results.GroupBy(slices.Concat(complete...), value) {
		var standings []float64
		for _, s := range having {
			standings = append(standings, s.Standing())
		}
		e.Levels = append(e.Levels, Level{value(having[0]), stats.Median(standings)})
	}
	slices.SortStableFunc(e.Levels, func(a, b Level) int { return all[0].order(a.Median, b.Median) })
	return e
}
