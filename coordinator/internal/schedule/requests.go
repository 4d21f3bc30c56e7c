package schedule

import (
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/coordinator/internal/plan"
	"github.com/brood/brood/coordinator/internal/store"
)

// An evaluationRequest is a single step that a caller waits for. It shares the workers like an experiment,
// but nothing of it is stored.
type evaluationRequest struct {
	id   Request
	step *step
}

// Evaluate has the workers compute tasks, of which there is at least one, and replies with their
// outputs. If version is set, an external evaluator must report it.
func (s *Scheduler) Evaluate(request Request, condition *plan.Condition, tasks plan.Tasks, version string) {
	e := &experiment{Experiment: store.Experiment{Name: "(fresh trials)", State: running}}
	if version != "" {
		e.EvaluatorVersions = map[string]string{condition.Evaluator: version}
	}
	pl := &pool{Condition: condition, experiment: e}
	e.pools, e.request = []*pool{pl}, &evaluationRequest{id: request, step: s.open(pl, &step{Tasks: tasks}, nil)}
	s.experiments = append(s.experiments, e)
	s.failUnmetRequests()
}

// Withdraw drops the evaluation request, if any, of a caller that no longer waits.
func (s *Scheduler) Withdraw(request Request) {
	if at := slices.IndexFunc(s.experiments, func(e *experiment) bool { return e.request != nil && e.request.id == request }); at >= 0 {
		s.endRequest(s.experiments[at], Reply{Err: status.Error(codes.Canceled, "the caller left")})
	}
}

func (s *Scheduler) endRequest(e *experiment, r Reply) {
	e.request.step.closed = true
	s.forget(e)
	r.Request = e.request.id
	s.reply(r)
}

// failUnmetRequests spares a caller from waiting for a worker that may never come.
func (s *Scheduler) failUnmetRequests() {
	for _, e := range slices.Clone(s.experiments) {
		if e.request != nil && s.threadsFor(e.pools[0]) == 0 {
			s.endRequest(e, Reply{Err: status.Error(codes.FailedPrecondition, s.whyUnmet(e.pools[0]))})
		}
	}
}
