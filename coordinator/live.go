package coordinator

import (
	"cmp"
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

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
	e, err := source.Resolve()
	if err != nil {
		return nil, invalid(err)
	}
	asked, err := plan.New(e)
	if err != nil {
		return nil, invalid(err)
	}
	reply, err := c.engine.call(ctx, func(s *schedule.Scheduler, r schedule.Request) { s.Submit(r, asked) })
	if err != nil {
		return nil, err
	}
	now, err := c.GetStatus(ctx, &broodv1.GetStatusRequest{Name: e.Name})
	if err != nil {
		return nil, err
	}
	return &broodv1.SubmitResponse{Outcome: reply.Outcome, Experiment: now.Experiments[0]}, nil
}

func invalid(err error) error { return status.Error(codes.InvalidArgument, err.Error()) }

func (c *liveControl) GetStatus(ctx context.Context, request *broodv1.GetStatusRequest) (*broodv1.GetStatusResponse, error) {
	response, err := c.control.GetStatus(ctx, request)
	if err != nil {
		return nil, err
	}
	live := c.engine.snapshot()
	response.Live, response.Workers, response.Warnings = true, live.Workers, live.ShutOut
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

func addActivity(e *broodv1.ExperimentStatus, live schedule.Snapshot) {
	if a, ok := live.Experiments[e.Name]; ok {
		e.Queued, e.Leased, e.UsableCores = uint64(a.Queued), uint64(a.Leased), uint64(a.UsableCores)
		e.SecondsLeft, e.Warnings = a.SecondsLeft, append(e.Warnings, a.Warnings...)
	}
}

func (c *liveControl) Evaluate(ctx context.Context, request *broodv1.EvaluateRequest) (*broodv1.EvaluateResponse, error) {
	condition, err := checkEvaluation(request)
	if err != nil {
		return nil, err
	}
	tasks := plan.Tasks{Inputs: request.Genomes, Seeds: request.Seeds}
	reply, err := c.engine.call(ctx, func(s *schedule.Scheduler, r schedule.Request) {
		s.Evaluate(r, condition, tasks, request.EvaluatorVersion)
	})
	if err != nil {
		return nil, err
	}
	response := &broodv1.EvaluateResponse{Scores: make([]*broodv1.Score, len(reply.Outputs))}
	for i, output := range reply.Outputs {
		response.Scores[i] = new(broodv1.Score)
		if err := proto.Unmarshal(output, response.Scores[i]); err != nil {
			return nil, status.Error(codes.Internal, err.Error())
		}
	}
	return response, nil
}

func checkEvaluation(request *broodv1.EvaluateRequest) (*plan.Condition, error) {
	settings, err := experiment.UnmarshalCondition(request.GetCondition())
	switch {
	case err != nil:
		return nil, invalid(err)
	case settings.Evolution == nil:
		return nil, status.Errorf(codes.InvalidArgument, "a %s condition has no genomes to score", settings.Kind())
	case len(request.Genomes) == 0 || len(request.Genomes) != len(request.Seeds):
		return nil, status.Errorf(codes.InvalidArgument, "%d genomes and %d seeds: give at least one genome, and a seed for each", len(request.Genomes), len(request.Seeds))
	}
	size := settings.Evolution.Space().Size()
	for i, genome := range request.Genomes {
		if len(genome) != size {
			return nil, status.Errorf(codes.InvalidArgument, "genome %d has %d bytes, where the condition's have %d", i, len(genome), size)
		}
	}
	condition, err := plan.Alone(settings)
	if err != nil {
		return nil, invalid(err)
	}
	return condition, nil
}
