// Package evaluation computes a caller's own genomes or games, in this process or on a cluster. Either way they
// go through the code that evaluates a generation, and give the same results.
package evaluation

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/internal/join"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/probe"
	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/problem/external"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Local evaluates in this process. Its zero value runs the built-in problems on all cores.
type Local struct {
	Threads int
	Kernel  kernel.Kernel
	// Commands has a shell command for each external evaluator that may run here.
	Commands map[string]string
}

// Evaluate answers a request as a cluster would. c takes the place of the request's condition.
func (l Local) Evaluate(ctx context.Context, c experiment.Condition, request *broodv1.EvaluateRequest) (*broodv1.EvaluateResponse, error) {
	inputs, err := c.Inputs(request)
	if err != nil {
		return nil, err
	}
	p := c.Problem
	k, name, size := cmp.Or(l.Kernel, kernel.Best()), p.Traits().Evaluator, 1
	if p.Traits().BuiltIn() {
		size = 4 * problem.LeastBatch(p, k.Lanes())
	}
	command, outputs := external.NewCommand(ctx, name, l.Commands[name], slog.Default()), make([][]byte, len(inputs))
	all := newPieces(len(inputs), size)
	err = all.run(ctx, cmp.Or(l.Threads, runtime.GOMAXPROCS(0)), func(ctx context.Context) error {
		process := command.Evaluator() // It starts with its first request, and so never for a built-in problem.
		defer process.Close()
		evaluate, err := p.NewEvaluator(problem.Tools{Kernel: k, Program: process})
		if err != nil {
			return err
		}
		for from, to := range all.take {
			result, err := persist(ctx, evaluate, inputs[from:to], request.Seeds[from:to])
			if err == nil {
				err = checkVersion(name, request.EvaluatorVersion, result)
			}
			if err != nil {
				return err
			}
			copy(outputs[from:to], result.Outputs)
			all.size.Store(int64(max(size, result.EvaluatorBatch)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c.Response(outputs)
}

// persist gives an evaluation the tries that it has on a cluster.
func persist(ctx context.Context, evaluate problem.Evaluator, inputs [][]byte, seeds []uint64) (problem.Result, error) {
	result, err := evaluate(ctx, inputs, seeds)
	for try := 1; err != nil && try < external.Tries; try++ {
		result, err = evaluate(ctx, inputs, seeds)
	}
	return result, err
}

func checkVersion(name, pinned string, result problem.Result) error {
	reported := result.EvaluatorVersion
	unreported := reported == "" && result.Failure != "" // by a program that crashed
	if pinned == "" || reported == pinned || unreported || probe.GivesWay(pinned, reported) {
		return nil
	}
	return fmt.Errorf("evaluator %q reports version %q, and the champions evolved under %q. To test them on an edited simulator, %s",
		name, reported, pinned, probe.TestApart)
}

// OnCluster has a coordinator's workers answer a request of any size. c takes the place of the request's
// condition. The error has the code FailedPrecondition if no connected worker can take the problem.
func OnCluster(ctx context.Context, client broodv1.ControlServiceClient, c experiment.Condition, request *broodv1.EvaluateRequest) (*broodv1.EvaluateResponse, error) {
	inputs, err := c.Inputs(request)
	if err != nil {
		return nil, err
	}
	condition, err := c.WithoutInitial().Marshal()
	if err != nil {
		return nil, err
	}
	// A call and its answer, which may have a hundred metrics and arrays a genome, must each fit in a message.
	const callsAtOnce = 8
	longest := slices.MaxFunc(inputs, func(a, b []byte) int { return len(a) - len(b) })
	all := newPieces(len(inputs), max(1, min(join.MaxMessage/2/max(len(longest), 1), join.MaxMessage*7/8/external.LargestScore)))
	response := &broodv1.EvaluateResponse{Scores: make([]*broodv1.Score, len(request.Genomes)), Games: make([]*broodv1.Game, len(request.Fixtures))}
	series := cmp.Or(request.Series, rand.Text()) // One program must answer all the pieces.
	var shared sync.Mutex
	return response, all.run(ctx, callsAtOnce, func(ctx context.Context) error {
		for from, to := range all.take {
			answer, err := client.Evaluate(ctx, &broodv1.EvaluateRequest{
				Condition: condition, EvaluatorVersion: request.EvaluatorVersion,
				Series: series, Memory: request.Memory, Experiment: request.Experiment, AcceptEvaluator: request.AcceptEvaluator,
				Genomes: part(request.Genomes, from, to), Fixtures: part(request.Fixtures, from, to), Seeds: request.Seeds[from:to],
			})
			if err != nil {
				return locate(err, from, to)
			}
			copy(part(response.Scores, from, to), answer.Scores)
			copy(part(response.Games, from, to), answer.Games)
			shared.Lock()
			response.Warnings = slices.Compact(slices.Sorted(slices.Values(append(response.Warnings, answer.Warnings...))))
			if len(answer.Memory) > len(response.Memory) {
				response.Memory = answer.Memory
			}
			shared.Unlock()
		}
		return nil
	})
}

// A Failure is an evaluation that the cluster has given up on.
type Failure struct {
	// Index is its place in the whole request.
	Index int
	// Cause begins with "failed".
	Cause string
}

func (f *Failure) Error() string { return fmt.Sprintf("evaluation %d %s", f.Index, f.Cause) }

var failedEvaluation = regexp.MustCompile(`(?s)^evaluation (\d+) (failed.*)`)

// locate turns the coordinator's error for one piece, which counts from the piece's start, into a Failure.
func locate(err error, from, to int) error {
	if match := failedEvaluation.FindStringSubmatch(status.Convert(err).Message()); match != nil {
		if i, _ := strconv.Atoi(match[1]); i < to-from {
			return &Failure{from + i, match[2]}
		}
	}
	return err
}

// part slices a list that may be empty, since a request has either genomes or fixtures.
func part[T any](list []T, from, to int) []T { return list[min(from, len(list)):min(to, len(list))] }

// pieces shares out the indexes below total among goroutines, size at a time.
type pieces struct {
	total       int
	size, taken atomic.Int64
}

func newPieces(total, size int) *pieces {
	p := &pieces{total: total}
	p.size.Store(int64(size))
	return p
}

func (p *pieces) take(yield func(from, to int) bool) {
	for {
		size := p.size.Load()
		end := p.taken.Add(size)
		if from := int(end - size); from >= p.total || !yield(from, min(int(end), p.total)) {
			return
		}
	}
}

// run calls work on at most so many goroutines, and returns the first error.
func (p *pieces) run(ctx context.Context, goroutines int, work func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	size := int(p.size.Load())
	for range min(goroutines, (p.total+size-1)/size) {
		group.Go(func() error { return work(ctx) })
	}
	return group.Wait()
}
