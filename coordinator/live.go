package coordinator

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/coordinator/internal/plan"
	"github.com/brood/brood/coordinator/internal/schedule"
	"github.com/brood/brood/pkg/experiment"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// liveControl is the whole control API, as a running coordinator serves it.
type liveControl struct{ control }

func (c *liveControl) Submit(ctx context.Context, request *broodv1.SubmitRequest) (*broodv1.SubmitResponse, error) {
	source := experiment.Source{
		Name: cmp.Or(request.GetFileName(), "the experiment"), Text: []byte(request.GetText()), Sets: request.GetSets(), Files: request.GetFiles(),
	}
	stored := func(name string) *experiment.Experiment {
		// If it is missing the file gets today's defaults. If it cannot be read, Submit refuses any conflict.
		answer, _ := c.control.GetExperiment(ctx, &broodv1.GetExperimentRequest{Name: name})
		e, _ := experiment.Unmarshal(answer.GetDefinition())
		return e
	}
	e, _, err := source.ResolveIn(stored)
	if err != nil {
		return nil, invalid(err)
	}
	asked, err := plan.New(e)
	if err != nil {
		return nil, invalid(err)
	}
	if err := asked.CheckOutdated(c.engine.ledger); err != nil {
		return nil, status.Errorf(codes.FailedPrecondition, "%s: %v", e.Name, err)
	}
	unchecked, err := c.verify(ctx, asked, request.GetAcceptEvaluator())
	if err != nil {
		return nil, err
	}
	limits := plan.LongerLimits
	if request.GetShorten() {
		limits = plan.AskedLimits
	}
	reply, err := c.engine.call(ctx, func(s *schedule.Scheduler, r schedule.Request) {
		s.Submit(r, asked, limits)
		s.AcceptEvaluator(asked.Name, request.GetAcceptEvaluator())
	})
	if err != nil {
		return nil, err
	}
	now, err := c.GetStatus(ctx, &broodv1.GetStatusRequest{Name: e.Name})
	if err != nil {
		return nil, err
	}
	if now.Experiments[0].State != broodv1.State_STATE_FINISHED {
		unchecked = nil // Its workers are probed before they add to it.
	}
	response := &broodv1.SubmitResponse{Outcome: reply.Outcome, Experiment: now.Experiments[0], Unchecked: unchecked}
	if reply.Outcome != broodv1.SubmitResponse_OUTCOME_CREATED {
		if merged := stored(e.Name); merged != nil {
			response.Differences = merged.Beyond(e)
		}
	}
	return response, nil
}

func invalid(err error) error { return status.Error(codes.InvalidArgument, err.Error()) }

func (c *liveControl) GetStatus(ctx context.Context, request *broodv1.GetStatusRequest) (*broodv1.GetStatusResponse, error) {
	response, err := c.control.GetStatus(ctx, request)
	if err != nil {
		return nil, err
	}
	live := c.engine.snapshot()
	resting := live.Resting
	if name := request.GetName(); name != "" {
		resting = live.Experiments[name].Resting
	}
	response.Live, response.Workers, response.Warnings = true, live.Workers, slices.Concat(live.ShutOut, resting)
	if live.StoreTrouble != "" {
		response.Warnings = append(response.Warnings, live.StoreTrouble)
	}
	for _, e := range response.Experiments {
		addActivity(e, live)
	}
	return response, nil
}

func (c *liveControl) GetExperiment(ctx context.Context, request *broodv1.GetExperimentRequest) (*broodv1.GetExperimentResponse, error) {
	response, err := c.control.GetExperiment(ctx, request)
	if err == nil {
		addActivity(response.Status, c.engine.snapshot())
	}
	return response, err
}

// GetDigest waits for the audits that could still change the experiment's rows.
func (c *liveControl) GetDigest(ctx context.Context, request *broodv1.GetDigestRequest) (*broodv1.GetDigestResponse, error) {
	if _, err := c.engine.call(ctx, func(s *schedule.Scheduler, r schedule.Request) { s.AwaitAudits(r, request.GetName()) }); err != nil {
		return nil, err
	}
	return c.control.GetDigest(ctx, request)
}

func addActivity(e *broodv1.ExperimentStatus, live schedule.Snapshot) {
	if a, ok := live.Experiments[e.Name]; ok {
		e.Queued, e.Leased, e.UsableCores = uint64(a.Queued), uint64(a.Leased), uint64(a.UsableCores)
		e.IdleShare, e.ReplicationsToFill = a.IdleShare, uint64(a.ReplicationsToFill)
		e.SecondsLeft, e.Warnings = a.SecondsLeft, append(e.Warnings, a.Warnings...)
	}
}
