package fresh

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/base/join"
	"github.com/brood/brood/internal/base/usage"
	"github.com/brood/brood/internal/work/external"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/kernel"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// An UnavailableError says that nothing at hand can run a condition's trials.
type UnavailableError struct{ error }

func (e UnavailableError) Unwrap() error { return usage.Wrap(e.error) }

// A scorer returns the fitness of each genome with its seed, or NaN where a trial failed.
type scorer func(ctx context.Context, genomes [][]byte, seeds []uint64) ([]float64, error)

func (t Tester) scorer(ctx context.Context, e *results.Experiment, c experiment.Condition) (scorer, error) {
	if s := c.Evolution.Arena; s != nil {
		if err := champion.CheckModel(e); err != nil {
			return nil, UnavailableError{err}
		}
		return t.simulate(*s), nil
	}
	name := c.Evolution.External.Evaluator
	if t.Commands[name] != "" {
		return t.execute(c.Evolution, e.EvaluatorVersions[name]), nil
	}
	if t.Workers {
		status, err := e.Client.GetStatus(ctx, &broodv1.GetStatusRequest{Name: e.Name})
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(status.GetWorkers(), func(w *broodv1.WorkerStatus) bool { return slices.Contains(w.GetEvaluators(), name) }) {
			return delegate(e.Client, c, e.EvaluatorVersions[name])
		}
	}
	return nil, UnavailableError{fmt.Errorf("fresh trials need the evaluator %s: add --evaluator %[1]s='COMMAND', or connect a worker that offers it", name)}
}

// A thread scores some of the genomes, until it is closed.
type thread struct {
	score scorer
	close func()
}

// share deals pieces of so many genomes to threads.
func share(threads, piece int, start func() (thread, error)) scorer {
	return func(ctx context.Context, genomes [][]byte, seeds []uint64) ([]float64, error) {
		fitness := make([]float64, len(genomes))
		var dealt atomic.Int64
		group, ctx := errgroup.WithContext(ctx)
		for range min(threads, (len(genomes)+piece-1)/piece) {
			group.Go(func() error {
				thread, err := start()
				if err != nil {
					return err
				}
				defer thread.close()
				for {
					from := int(dealt.Add(1)-1) * piece
					if from >= len(genomes) {
						return nil
					}
					to := min(from+piece, len(genomes))
					part, err := thread.score(ctx, genomes[from:to], seeds[from:to])
					if err != nil {
						return err
					}
					copy(fitness[from:to], part)
				}
			})
		}
		return fitness, group.Wait()
	}
}

func (t Tester) threads() int { return cmp.Or(t.Threads, runtime.GOMAXPROCS(0)) }

// simulate runs a built-in task in this process.
func (t Tester) simulate(s arena.Settings) scorer {
	const epochsInPiece = 256 // enough to fill vector lanes
	return share(t.threads(), max(1, epochsInPiece/s.Epochs), func() (thread, error) {
		evaluator, err := arena.NewEvaluator(s, cmp.Or(t.Kernel, kernel.Best()))
		return thread{close: func() {}, score: func(ctx context.Context, genomes [][]byte, seeds []uint64) ([]float64, error) {
			fitness, _, err := evaluator.Evaluate(ctx, genomes, seeds)
			return fitness, err
		}}, err
	})
}

// execute runs an external evaluator on this machine, a process for each thread.
func (t Tester) execute(e *experiment.Evolution, pinned string) scorer {
	return func(ctx context.Context, genomes [][]byte, seeds []uint64) ([]float64, error) {
		task, err := external.NewTask(e)
		if err != nil {
			return nil, err
		}
		command := external.NewCommand(ctx, task.Evaluator, t.Commands[task.Evaluator], slog.Default())
		return share(t.threads(), 1, func() (thread, error) {
			process := command.Evaluator()
			return thread{close: process.Close, score: func(ctx context.Context, genomes [][]byte, seeds []uint64) ([]float64, error) {
				scores, version, err := task.Score(ctx, process, genomes, seeds)
				for try := 1; err != nil && try < external.Tries; try++ {
					scores, version, err = task.Score(ctx, process, genomes, seeds)
				}
				if err == nil && pinned != "" && version != pinned {
					err = fmt.Errorf("evaluator %q reports version %q, and the champions evolved under %q. To test them on an edited "+
						"simulator, offer it under another name and add --set evaluator=NAME", task.Evaluator, version, pinned)
				}
				return fitnessOf(scores), err
			}}, nil
		})(ctx, genomes, seeds)
	}
}

// delegate has the coordinator's workers run an external evaluator.
func delegate(client broodv1.ControlServiceClient, c experiment.Condition, pinned string) (scorer, error) {
	c.Evolution = new(*c.Evolution)
	c.Evolution.Initial = nil // large, and of no use to a worker
	condition, err := c.Marshal()
	// The pieces keep a request and its answer, which may have a hundred metrics a genome, within a message.
	const callsAtOnce, largestScore = 8, 24 << 10
	piece := max(1, join.MaxMessage/2/max(c.Evolution.Space().Size(), largestScore))
	call := func(ctx context.Context, genomes [][]byte, seeds []uint64) ([]float64, error) {
		answer, err := client.Evaluate(ctx, &broodv1.EvaluateRequest{Condition: condition, Genomes: genomes, Seeds: seeds, EvaluatorVersion: pinned})
		return fitnessOf(answer.GetScores()), err
	}
	return share(callsAtOnce, piece, func() (thread, error) { return thread{call, func() {}}, nil }), err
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
