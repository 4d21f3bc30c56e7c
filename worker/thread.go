package worker

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/internal/base/join"
	"github.com/brood/brood/internal/work/external"
	"github.com/brood/brood/internal/work/problem"
	"github.com/brood/brood/pkg/experiment"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// maxSimulators is how many conditions' simulators, with their buffers, a thread keeps ready.
const maxSimulators = 8

// A job is a leased batch.
type job struct {
	*broodv1.Batch
	condition *condition
	ctx       context.Context // ends when the batch is no longer needed
	revoke    context.CancelFunc
	answer    func(*broodv1.Result)
}

// A condition is read by the first thread that needs it, so that a bad one fails only its own batches.
type condition struct {
	read func() (plan, error)
}

// A plan says how to evaluate a condition.
type plan struct {
	experiment.Condition
	task *external.Task // nil for the built-in simulators
}

func newCondition(text []byte) *condition {
	return &condition{sync.OnceValues(func() (p plan, err error) {
		if p.Condition, err = experiment.UnmarshalCondition(text); err != nil {
			return p, fmt.Errorf("cannot read the condition: %w", err)
		}
		if e := p.Evolution; e != nil {
			e.Initial = nil // large, and of no use here
			if e.External != nil {
				p.task, err = external.NewTask(e)
			}
		}
		return p, err
	})}
}

// A thread evaluates one batch at a time.
type thread struct {
	*worker
	simulators []simulator // the last used comes last
	evaluators map[string]external.Evaluator
}

type simulator struct {
	problem.Evaluator
	condition *condition
}

// laneCycles returns the cycles that an arena's lanes have run so far, in use or not.
func (s simulator) laneCycles() uint64 {
	if arena, ok := s.Evaluator.(interface{ LaneCycles() uint64 }); ok {
		return arena.LaneCycles()
	}
	return 0
}

func newThread(w *worker) *thread {
	t := &thread{worker: w, evaluators: map[string]external.Evaluator{}}
	for name, command := range w.commands {
		t.evaluators[name] = command.Evaluator()
	}
	for name, evaluate := range w.Evaluators {
		t.evaluators[name] = external.Function(func(ctx context.Context, r external.Request) (external.Answer, error) {
			answer, err := evaluate(ctx, Request(r))
			return external.Answer(answer), err
		})
	}
	return t
}

func (t *thread) run(ctx context.Context) {
	for {
		select {
		case j := <-t.queue:
			j.answer(t.work(j))
		case <-ctx.Done():
			for _, e := range t.evaluators {
				e.Close()
			}
			return
		}
	}
}

// work turns a job into its result, whatever happens.
func (t *thread) work(j *job) *broodv1.Result {
	t.load.add(1)
	defer t.load.add(-1)
	start := time.Now()
	result := &broodv1.Result{BatchId: j.GetId()}
	err := t.evaluate(j, result)
	result.Seconds = time.Since(start).Seconds()
	switch {
	case err == nil:
		t.metrics.done.Inc()
		t.metrics.batchSeconds.Observe(result.Seconds)
	case j.ctx.Err() != nil:
		t.metrics.returned.Inc()
		result.Outputs, result.Returned = nil, true
	default:
		t.metrics.failed.Inc()
		result.Outputs, result.Error = nil, strings.ToValidUTF8(err.Error(), "?")
		headline, _, _ := strings.Cut(result.Error, "\n")
		t.Logger.Warn("a batch failed", "cause", headline)
	}
	return result
}

// evaluate fills in the result's outputs.
func (t *thread) evaluate(j *job, result *broodv1.Result) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			t.simulators = nil // in an unknown state
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	switch {
	case j.ctx.Err() != nil:
		return j.ctx.Err()
	case j.condition == nil:
		return fmt.Errorf("the coordinator has not sent condition %s", j.GetConditionHash())
	case len(j.GetSeeds()) != len(j.GetInputs()):
		return fmt.Errorf("the batch has %d inputs and %d seeds", len(j.GetInputs()), len(j.GetSeeds()))
	}
	p, err := j.condition.read()
	if err != nil {
		return err
	}
	if p.task != nil {
		result.Outputs, result.EvaluatorVersion, err = t.score(j, p.task)
	} else {
		result.Outputs, err = t.simulate(j, p)
	}
	if err != nil {
		return err
	}
	const envelope = 64 // bytes, for the fields that are still to be set
	if size := proto.Size(result); size > join.MaxMessage-envelope {
		return fmt.Errorf("the batch's results take %d bytes, and a message holds %d", size, join.MaxMessage)
	}
	t.metrics.evaluations.Add(float64(evaluations(j, p)))
	return nil
}

// score asks an external evaluator.
func (t *thread) score(j *job, task *external.Task) (outputs [][]byte, version string, err error) {
	evaluator := t.evaluators[task.Evaluator]
	if evaluator == nil {
		return nil, "", fmt.Errorf("this worker offers no evaluator %q", task.Evaluator)
	}
	scores, version, err := task.Score(j.ctx, evaluator, j.GetInputs(), j.GetSeeds())
	outputs = make([][]byte, len(scores))
	for i := 0; i < len(scores) && err == nil; i++ {
		outputs[i], err = proto.Marshal(scores[i])
	}
	return outputs, strings.ToValidUTF8(version, "?"), err
}

// simulate runs a built-in simulator.
func (t *thread) simulate(j *job, p plan) ([][]byte, error) {
	s, err := t.simulator(j.condition, p)
	if err != nil {
		return nil, err
	}
	before := s.laneCycles()
	outputs, steps, err := s.Evaluate(j.ctx, j.GetSeeds(), j.GetInputs())
	t.metrics.laneCycles.Add(float64(s.laneCycles() - before))
	if p.Evolution != nil {
		t.metrics.robotCycles.Add(float64(steps))
	} else {
		t.metrics.matchSteps.Add(float64(steps))
	}
	return outputs, err
}

// simulator returns the thread's simulator for c, in place of the one that has gone unused for longest.
func (t *thread) simulator(c *condition, p plan) (s simulator, err error) {
	if i := slices.IndexFunc(t.simulators, func(s simulator) bool { return s.condition == c }); i >= 0 {
		s = t.simulators[i]
		t.simulators = slices.Delete(t.simulators, i, i+1)
	} else if s.Evaluator, err = problem.New(p.Condition, t.Kernel); err != nil {
		return s, err
	}
	if len(t.simulators) == maxSimulators {
		t.simulators = slices.Delete(t.simulators, 0, 1)
	}
	s.condition = c
	t.simulators = append(t.simulators, s)
	return s, nil
}

// evaluations counts a finished job's genomes or games.
func evaluations(j *job, p plan) int {
	if p.Soccer == nil {
		return len(j.GetInputs())
	}
	games := 0
	for _, input := range j.GetInputs() {
		var training broodv1.Training
		_ = proto.Unmarshal(input, &training) // The simulator has just read it.
		games += int(training.GetGames())
	}
	return games
}
