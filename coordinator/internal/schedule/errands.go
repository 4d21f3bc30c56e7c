package schedule

import (
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/coordinator/internal/plan"
	"github.com/brood/brood/coordinator/internal/store"
)

// An errand is a single step that a caller waits for. It shares the workers like an experiment,
// but nothing of it is stored.
type errand struct {
	request Request
	step    *step
}

// Evaluate has the workers compute tasks, of which there is at least one, and replies with their
// outputs. If version is set, an external evaluator must report it.
func (s *Scheduler) Evaluate(request Request, condition *plan.Condition, tasks plan.Tasks, version string) {
	e := &experiment{Experiment: store.Experiment{Name: "(fresh trials)", State: running}}
	if version != "" {
		e.EvaluatorVersions = map[string]string{condition.Evaluator: version}
	}
	pl := &pool{Condition: condition, experiment: e}
	e.pools, e.errand = []*pool{pl}, &errand{request: request, step: s.open(pl, &step{Tasks: tasks}, nil)}
	s.experiments = append(s.experiments, e)
	s.failStrandedErrands()
}

// Withdraw drops the errand, if any, of a caller that no longer waits.
func (s *Scheduler) Withdraw(request Request) {
	if at := slices.IndexFunc(s.experiments, func(e *experiment) bool { return e.errand != nil && e.errand.request == request }); at >= 0 {
		s.endErrand(s.experiments[at], Reply{Err: status.Error(codes.Canceled, "the caller left")})
	}
}

func (s *Scheduler) endErrand(e *experiment, r Reply) {
	e.errand.step.closed = true
	s.forget(e)
	r.Request = e.errand.request
	s.reply(r)
}

// failStrandedErrands spares a caller from waiting for a worker that may never come.
func (s *Scheduler) failStrandedErrands() {
	for _, e := range slices.Clone(s.experiments) {
		if e.errand != nil && s.threads[e.pools[0].Evaluator] == 0 {
			s.endErrand(e, Reply{Err: status.Error(codes.FailedPrecondition, noWorker(e.pools[0].Evaluator))})
		}
	}
}

func noWorker(evaluator string) string {
	if evaluator == builtIn {
		return "no worker is connected: start one with `brood worker --join FILE`"
	}
	return "no worker offers evaluator " + evaluator + ": start one with --evaluator " + evaluator + "=COMMAND"
}
