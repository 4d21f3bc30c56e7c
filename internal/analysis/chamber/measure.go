package chamber

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/analysis/society"
	"github.com/brood/brood/internal/base/usage"
	"github.com/brood/brood/pkg/diversity"
)

// Options say how a society is measured.
type Options struct {
	Cycles  int
	Epsilon float64
	Method  diversity.Method
}

// Measured is the diversity of one replication's latest population or team.
type Measured struct {
	Condition   string `json:"condition"`
	Replication int    `json:"replication"`
	society.Metrics
}

// Measure measures one replication of a condition or, if only is negative, each that has begun.
func Measure(ctx context.Context, e *results.Experiment, condition, only int, o Options) ([]Measured, error) {
	c := e.Conditions[condition]
	if c.Evolution != nil && c.Evolution.External != nil {
		return nil, usage.Errorf("the chamber needs robots of a built-in task, and %s has the evaluator %s: measure what its individuals do with --vectors",
			e.Name, c.Evolution.External.Evaluator)
	}
	all := make([]Measured, e.Replications)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for replication := range e.Replications {
		if only >= 0 && only != replication {
			continue
		}
		group.Go(func() error {
			named, err := Society(ctx, e, condition, replication, o.Cycles)
			if errors.Is(err, ErrNoSociety) {
				return nil
			}
			if err != nil {
				return err
			}
			metrics, err := named.Measure(o.Epsilon, o.Method)
			if err != nil {
				return usage.Errorf("%s, replication %d: %w", c.Label, replication, err)
			}
			all[replication] = Measured{c.Label, replication, metrics}
			return nil
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(all, func(m Measured) bool { return m.Robots == nil }), err
}
