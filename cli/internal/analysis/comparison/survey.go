package comparison

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/pkg/search"
)

// The work of a round of fresh trials, in synapses times cycles. The paper's six conditions take 1e9.
const (
	// LittleWork is always allowed.
	LittleWork = 2e9
	// Up to maxWork is allowed if the run itself made at least manyEvaluations for each fresh trial.
	maxWork, manyEvaluations = 1.5e10, 50
)

// A Survey compares an experiment's conditions unasked, for its report and its closing summary.
// So it runs trials only if they are cheap, and never on an external evaluator.
type Survey struct {
	// Selected has the final champions or teams. Tester runs no trials if they would take long.
	Selected fresh.Selection
	Tester   fresh.Tester
	// Comparisons begin with that on the default measure.
	Comparisons []Comparison
}

// NewSurvey compares the chosen conditions on the default measures, on what else they strive for, and on more measures.
func NewSurvey(ctx context.Context, s Source, rule champion.Rule, more ...string) (v Survey, err error) {
	if s.Selected, err = selectCheaply(ctx, s, rule); err != nil {
		return v, err
	}
	affordable, err := Affordable(ctx, s.Experiment, fresh.Tester{}, s.Selected.Subjects, "")
	if err != nil {
		return v, err
	}
	v = Survey{Selected: s.Selected, Tester: fresh.Tester{StoredOnly: !affordable}}
	options, sources := Options{Tester: v.Tester, Rule: s.Selected.Rule}, []Source{s}
	measures := slices.Concat([]string{""}, goal(s), Aims(sources), more)
	if !slices.ContainsFunc(s.At(s.Chosen), lacksFront) { // The options' rule would make the champions' scores the default.
		measures = slices.Insert(measures, 0, hypervolume.Key)
	}
	v.Comparisons, err = Further(ctx, sources, options, nil, measures)
	for i, c := range v.Comparisons {
		if c.StandIn != "" {
			v.Comparisons[i].StandIn = advice(s)
		}
	}
	return v, err
}

// Further adds to some comparisons those on the measures that they lack.
func Further(ctx context.Context, sources []Source, o Options, all []Comparison, measures []string) ([]Comparison, error) {
	has := func(key string) bool {
		return slices.ContainsFunc(all, func(c Comparison) bool { return c.Key == key })
	}
	for _, o.Measure = range measures {
		if has(o.Measure) {
			continue
		}
		more, err := Experiments(ctx, sources, o)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(more, func(c Comparison) bool { return has(c.Key) })...)
	}
	return all, nil
}

// selectCheaply chooses the final champions or teams, with validation trials only if those are affordable.
func selectCheaply(ctx context.Context, s Source, rule champion.Rule) (fresh.Selection, error) {
	conditions := s.Where(s.Chosen, results.HasSubjects)
	if len(conditions) == 0 {
		return fresh.Selection{}, nil
	}
	choice := champion.Final(conditions, rule)
	selected, err := fresh.Tester{StoredOnly: true}.Select(ctx, s.Experiment, s.History, choice)
	if err != nil || selected.Rule != champion.Best {
		return selected, err
	}
	unvalidated := slices.DeleteFunc(slices.Clone(selected.Subjects), func(s fresh.Subject) bool { return s.BestOf > 0 })
	validation := fresh.Tester{Trials: (champion.Shortlist + 1) * champion.ValidationTrials}
	if affordable, err := Affordable(ctx, s.Experiment, validation, unvalidated, ""); err != nil || !affordable {
		return selected, err
	}
	return fresh.Tester{}.Select(ctx, s.Experiment, s.History, choice)
}

// Affordable reports whether there is time, unasked, for the fresh trials that a tester would not find stored.
func Affordable(ctx context.Context, e *results.Experiment, t fresh.Tester, subjects []fresh.Subject, changes string) (bool, error) {
	trials, work, err := t.Cost(ctx, e, subjects, changes)
	return work <= LittleWork || work <= maxWork && manyEvaluations*trials <= e.Status.GetEvaluations(), err
}

// goal returns the first measure of reaching a zone that all the conditions record, if there is one.
// For evolved soccer it returns the share of the points.
func goal(s Source) []string {
	if len(s.Where(s.Chosen, results.HasSelectors)) == len(s.Chosen) {
		return []string{search.MetricPrefix + "share"}
	}
	if len(s.Where(s.Chosen, results.HasRobots)) < len(s.Chosen) {
		return nil
	}
	for _, measure := range s.Conditions[s.Chosen[0]].Arena.Measures {
		lacksIt := func(i int) bool { return !slices.Contains(s.Conditions[i].Arena.Measures, measure) }
		if strings.HasPrefix(measure, "reached.") && !slices.ContainsFunc(s.Chosen, lacksIt) {
			return []string{search.MetricPrefix + measure}
		}
	}
	return nil
}

// advice says why recorded values stand in for fresh scores, and how to get those.
func advice(s Source) string {
	switch {
	case len(s.Evaluators()) > 0:
		return fmt.Sprintf("Recorded values stand in for fresh scores, until `brood test %s --evaluator %s=COMMAND` has stored them.",
			s.Name, strings.Join(s.Evaluators(), "=COMMAND --evaluator "))
	case s.CheckModel() != nil:
		return fmt.Sprintf("Recorded values stand in for fresh scores (%v).", s.CheckModel())
	}
	return fmt.Sprintf("Fresh trials would take long, so recorded values stand in until `brood test %s` has stored them.", s.Name)
}
