package comparison

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/fresh"
	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/analysis/stats"
	"github.com/brood/brood/internal/base/usage"
	"github.com/brood/brood/internal/base/words"
	"github.com/brood/brood/pkg/experiment"
)

// A Source is an experiment to compare.
type Source struct {
	*results.Experiment
	History [][]results.Replication
	// Chosen are indices into its Conditions, or nil for all.
	Chosen []int
	// Selected, unless it is empty, has the champions or teams that the caller has chosen already.
	Selected fresh.Selection
}

// Options say how experiments are compared. The zero value gives the defaults.
type Options struct {
	// Measure is one of [Keys]. By default evolution is compared on fresh scores or, if those cannot
	// be had, on recorded ones; soccer on share, on entropy and, if they are stored, on fresh games.
	Measure string
	// Length, if positive, cuts each replication to so many generations or games, and leaves out shorter ones.
	Length   int
	AllPairs bool
	// Rule chooses the champions. If it is empty, the default for all the conditions applies.
	Rule champion.Rule
	// Tester and Sets give the fresh scores. Stored ones are always reused.
	Tester fresh.Tester
	Sets   []string
}

// Experiments compares the conditions of one or more experiments of one kind, once for each measure.
func Experiments(ctx context.Context, sources []Source, o Options) ([]Comparison, error) {
	if o.Measure == bestFitness.Key && o.Rule == champion.Best {
		o.Measure = bestEver.Key
	}
	chosen, err := o.measures(sources)
	if err != nil {
		return nil, usage.Wrap(err)
	}
	o.Rule = o.rule(sources)
	var comparisons []Comparison
	for _, m := range chosen {
		implied := m.Key == freshKey && o.Measure == "" && !o.asksForTrials()
		o := o
		o.Tester.StoredOnly = o.Tester.StoredOnly || implied && m.onlyIfStored
		c, err := o.compare(ctx, sources, m)
		if fresh.Unavailable(err) && implied && m.onlyIfStored {
			continue
		} else if fresh.Unavailable(err) && implied {
			note := fmt.Sprintf("Recorded fitness stands in for fresh scores (%v).", err)
			c, err = o.compare(ctx, sources, recordedFitness[o.Rule])
			c.Rule, c.Notes = o.Rule, append(c.Notes, o.Rule.Describe(nil), note)
		}
		if err != nil {
			return nil, err
		}
		comparisons = append(comparisons, c)
	}
	return comparisons, nil
}

func (o Options) measures(sources []Source) ([]measure, error) {
	first := sources[0]
	for _, s := range sources {
		if s.Kind() != first.Kind() {
			return nil, fmt.Errorf("%s (%s) and %s (%s) are of different kinds, and have no measure in common", first.Name, first.Kind(), s.Name, s.Kind())
		}
	}
	var keys []string
	var chosen []measure
	for _, m := range kinds[first.Kind()].measures {
		if keys = append(keys, m.Key); m.Key == o.Measure || o.Measure == "" && m.byDefault && (m.Key == freshKey || !o.asksForTrials()) {
			chosen = append(chosen, m)
		}
	}
	switch {
	case len(chosen) == 0 && o.Measure != "":
		return nil, fmt.Errorf("%s has no measure %s; it has %s", first.Name, o.Measure, strings.Join(keys, ", "))
	case len(chosen) == 0 || chosen[0].Key != freshKey && o.asksForTrials():
		return nil, errors.New("--set and --trials apply only to the fresh scores of evolved champions and learned teams")
	case o.Rule != "" && first.Kind() != experiment.KindEvolution:
		return nil, errors.New("--champion applies only to evolution")
	case kinds[first.Kind()].step == "" && o.Length > 0:
		return nil, errors.New("a census has neither generations nor games in order")
	}
	return chosen, nil
}

func (o Options) compare(ctx context.Context, sources []Source, m measure) (Comparison, error) {
	var samples []Sample
	var notes []string
	var trials tested
	for _, s := range sources {
		s = s.cut(o.Length)
		value := func(condition, replication int) float64 {
			if m.value != nil {
				return m.value(s.History[condition][replication])
			}
			return m.curve(s.Experiment, condition).Last(s.History[condition][replication])
		}
		if m.Key == freshKey {
			var err error
			if value, err = trials.add(ctx, s, o); err != nil {
				return Comparison{}, err
			}
		}
		for _, condition := range s.Chosen {
			sample := s.sample(condition, m, value)
			if len(o.Sets) > 0 {
				changed, err := fresh.Vary(s.Conditions[condition], o.Sets)
				if err != nil {
					return Comparison{}, err
				}
				sample.Scale = kinds[s.Kind()].scale(changed)
			}
			if len(sources) > 1 {
				sample.Label = strings.TrimSuffix(s.Name+":"+sample.Label, ":default")
			}
			if n := len(sample.Values); n == 0 {
				notes = append(notes, sample.Label+" has no value in any replication.")
			} else if n < s.Replications {
				notes = append(notes, fmt.Sprintf("%s has a value for only %d of %s.", sample.Label, n, words.Count(s.Replications, "replication")))
			}
			samples = append(samples, sample)
		}
		if !s.Finished() && o.Length == 0 {
			notes = append(notes, s.Name+" is unfinished: each replication counts as far as it has come.")
		}
	}
	if !slices.ContainsFunc(samples, func(s Sample) bool { return len(s.Values) > 0 }) && o.Length > 0 {
		return Comparison{}, usage.Errorf("no replication has reached generation or game %d; they count from 0", o.Length-1)
	}
	m.Description += describeTrials(trials.scores, o.Sets)
	if o.Length > 0 {
		m.Description += fmt.Sprintf(", with the run cut after %s %d", kinds[sources[0].Kind()].step, o.Length-1)
	}
	if len(samples) == 1 {
		notes = append(notes, "There is only one condition, so nothing is tested. Sweep a key, or give brood compare several experiments.")
	}
	c := Compare(m.Measure, samples, o.AllPairs)
	if len(trials.champions) > 0 {
		c.Rule, notes = o.Rule, append(notes, o.Rule.Describe(trials.champions))
	}
	c.Notes = append(c.Notes, notes...)
	return c, nil
}

// cut returns s with its conditions listed, and with histories of the given length, if that is positive.
func (s Source) cut(length int) Source {
	if s.Chosen == nil {
		for i := range s.Conditions {
			s.Chosen = append(s.Chosen, i)
		}
	}
	if length <= 0 {
		return s
	}
	whole := s.History
	s.History = make([][]results.Replication, len(whole))
	for condition, replications := range whole {
		for _, r := range replications {
			s.History[condition] = append(s.History[condition], results.Replication{Generations: first(r.Generations, length), Games: first(r.Games, length)})
		}
	}
	return s
}

func first[T any](rows []T, n int) []T {
	if len(rows) < n {
		return nil
	}
	return rows[:n]
}

func (s Source) sample(condition int, m measure, value func(condition, replication int) float64) Sample {
	c := s.Conditions[condition]
	sample := Sample{Label: c.Label, Scale: kinds[s.Kind()].scale(c), Better: m.better}
	if m.Key == finalEntropy.Key {
		sample.Scale = Scale{} // entropy is in bits against any opponent
	}
	if c.Evolution != nil && s.Minimises(condition) {
		sample.Better = Lower
	}
	var counted []results.Replication
	for replication, r := range s.History[condition] {
		if r.Len() == 0 {
			continue
		}
		if v := value(condition, replication); !math.IsNaN(v) && !math.IsInf(v, 0) {
			sample.Values, counted = append(sample.Values, v), append(counted, r)
		}
	}
	sample.Curve = fillGaps(m.curve(s.Experiment, condition).Across(counted, stats.Mean))
	return sample
}

// fillGaps replaces NaN with the value before it or, at the start of the curve, with the first value.
func fillGaps(curve []float64) []float64 {
	first := slices.IndexFunc(curve, func(y float64) bool { return !math.IsNaN(y) })
	if first < 0 {
		return nil
	}
	previous := curve[first]
	for i, y := range curve {
		if !math.IsNaN(y) {
			previous = y
		}
		curve[i] = previous
	}
	return curve
}
