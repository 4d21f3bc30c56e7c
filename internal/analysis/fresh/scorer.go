package fresh

import (
	"context"
	"fmt"
	"math"

	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/base/usage"
	"github.com/brood/brood/internal/work/evaluation"
	"github.com/brood/brood/internal/work/problem"
	"github.com/brood/brood/pkg/experiment"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// An UnavailableError says that nothing at hand can run a condition's trials.
type UnavailableError struct{ error }

func (e UnavailableError) Unwrap() error { return usage.Wrap(e.error) }

// A scorer returns the fitness of each genome with its seed, or NaN where a trial failed.
type scorer func(ctx context.Context, genomes [][]byte, seeds []uint64) ([]float64, error)

// scorer decides where a condition's trials run. An evaluator that is offered here runs here.
// Anything else goes to the cluster if a worker can take it.
func (t Tester) scorer(ctx context.Context, e *results.Experiment, c experiment.Condition) (scorer, error) {
	p, err := problem.New(c)
	if err != nil {
		return nil, err
	}
	name, builtIn := p.Needs.Evaluator, p.Needs.BuiltIn()
	offered, onCluster := t.Local.Commands[name] != "", false
	if t.Workers && !offered {
		status, err := e.Client.GetStatus(ctx, &broodv1.GetStatusRequest{Name: e.Name})
		if err != nil {
			return nil, err
		}
		onCluster = p.Needs.MetByAny(status.GetWorkers())
	}
	if err := champion.CheckModel(e); builtIn && err != nil {
		return nil, UnavailableError{err}
	} else if !builtIn && !offered && !onCluster {
		return nil, UnavailableError{fmt.Errorf("fresh trials need the evaluator %s: add --evaluator %[1]s='COMMAND', or connect a worker that offers it", name)}
	}
	return func(ctx context.Context, genomes [][]byte, seeds []uint64) ([]float64, error) {
		request := &broodv1.EvaluateRequest{Genomes: genomes, Seeds: seeds, EvaluatorVersion: e.EvaluatorVersions[name]}
		if onCluster {
			// A built-in problem gives the same bits here, so it survives the loss of the cluster.
			if answer, err := evaluation.OnCluster(ctx, e.Client, p, request); err == nil || !builtIn {
				return fitnessOf(answer.GetScores()), err
			}
		}
		answer, err := t.Local.Evaluate(ctx, p, request)
		return fitnessOf(answer.GetScores()), err
	}, nil
}

func fitnessOf(scores []*broodv1.Score) []float64 {
	fitness := make([]float64, len(scores))
	for i, score := range scores {
		if fitness[i] = score.GetFitness(); score.GetFailed() {
			fitness[i] = math.NaN()
		}
	}
	return fitness
}
