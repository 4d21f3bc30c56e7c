package chamber

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/society"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/pkg/diversity"
)

// Options say how a society is measured.
type Options struct {
	Cycles  int // or 0 for the default
	Epsilon float64
	Method  diversity.Method
	Rule    champion.Rule // chooses the champion teams
}

// Measured is the diversity of one replication's latest population, soccer team or champion team.
type Measured struct {
	Condition   string `json:"condition"`
	Replication int    `json:"replication"`
	society.Metrics
	*Team // nil unless it is an evolved team
}

// Measure measures one replication of a condition or, if only is negative, each that has begun.
func Measure(ctx context.Context, e *results.Experiment, condition, only int, o Options) ([]Measured, error) {
	c := e.Conditions[condition]
	if c.Evaluator != nil {
		return nil, usage.Errorf("the chamber needs robots of a built-in task, and %s has the evaluator %s: measure what its individuals do with --vectors",
			e.Name, c.Task)
	}
	if results.HasEvolvedTeams(c) {
		return measureChampions(ctx, e, condition, only, o)
	}
	all := make([]Measured, e.Replications)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for replication := range e.Replications {
		if only >= 0 && only != replication {
			continue
		}
		group.Go(func() error {
			named, err := Society(ctx, e, condition, replication, cmp.Or(o.Cycles, DefaultCycles))
			if errors.Is(err, ErrNoSociety) {
				return nil
			}
			if err != nil {
				return err
			}
			metrics, err := named.Measure(o.Epsilon, o.Method)
			if err != nil {
				return usage.Errorf("%s, replication %d: %w", c.ShownLabel(), replication, err)
			}
			all[replication] = Measured{c.Label, replication, metrics, nil}
			return nil
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(all, func(m Measured) bool { return m.Robots == nil }), err
}

// measureChampions is Measure for a condition that evolves teams.
func measureChampions(ctx context.Context, e *results.Experiment, condition, only int, o Options) ([]Measured, error) {
	choice := champion.Final([]int{condition}, cmp.Or(o.Rule, champion.Last))
	if only >= 0 {
		choice.Replication = only
	}
	history, err := e.HistoryOf(ctx, choice.Conditions)
	if err != nil {
		return nil, err
	}
	selected, err := fresh.Tester{}.Select(ctx, e, history, choice)
	if err != nil {
		return nil, err
	}
	teams, err := MeasureTeams(ctx, e, selected.Champions, TeamOptions{Cycles: o.Cycles, Method: o.Method, Baselines: true})
	all := make([]Measured, len(teams))
	for i := 0; i < len(all) && err == nil; i++ {
		all[i] = Measured{Condition: e.Conditions[condition].Label, Replication: selected.Champions[i].Replication, Team: &teams[i]}
		all[i].Metrics, err = teams[i].metrics(o.Epsilon, o.Method)
	}
	return all, err
}
