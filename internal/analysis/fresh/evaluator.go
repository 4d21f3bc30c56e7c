package fresh

import (
	"context"
	"errors"
	"fmt"

	"github.com/brood/brood/internal/base/usage"
	"github.com/brood/brood/internal/work/evaluation"
	"github.com/brood/brood/internal/work/problem"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// An UnavailableError says that nothing at hand can run a condition's trials.
type UnavailableError struct{ error }

func (e UnavailableError) Unwrap() error { return usage.Wrap(e.error) }

// Unavailable reports whether err is or wraps an UnavailableError.
func Unavailable(err error) bool { return errors.As(err, &UnavailableError{}) }

type evaluator func(context.Context, *broodv1.EvaluateRequest) (*broodv1.EvaluateResponse, error)

// evaluator decides where a problem's trials run. An evaluator that is offered here runs here. Anything else goes
// to the cluster if a worker can take it. It fails only with an UnavailableError.
func (s *session) evaluator(p *problem.Problem) (evaluator, error) {
	name, builtIn := p.Needs.Evaluator, p.Needs.BuiltIn()
	offered := s.Local.Commands[name] != ""
	onCluster := !offered && p.Needs.MetByAny(s.workers)
	switch err := s.kind.checkModel(s.e); {
	case builtIn && err != nil:
		return nil, UnavailableError{err}
	case !builtIn && !offered && !onCluster:
		return nil, UnavailableError{fmt.Errorf("fresh trials need the evaluator %s: add --evaluator %[1]s='COMMAND', or connect a worker that offers it", name)}
	case s.StoredOnly:
		return nil, UnavailableError{errors.New("fresh trials would take long")}
	}
	return func(ctx context.Context, request *broodv1.EvaluateRequest) (*broodv1.EvaluateResponse, error) {
		request.EvaluatorVersion = s.e.EvaluatorVersions[name]
		if onCluster {
			// A built-in problem gives the same bits here, so it survives the loss of the cluster.
			if answer, err := evaluation.OnCluster(ctx, s.e.Client, p, request); err == nil || !builtIn {
				return answer, err
			}
		}
		return s.Local.Evaluate(ctx, p, request)
	}, nil
}
