// Package own runs users' own optimisers on this machine, for an experiment on any coordinator.
//
// An optimiser's fault ends the command that runs it, and not the experiment, which then waits for a mended one.
package own

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/version"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/problem/external"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

const (
	// DefaultProcesses is the most optimisers that run at once. A Python process with its libraries may take 100 MB.
	DefaultProcesses = 32
	// checkTime is how long an optimiser is followed through a stored replication, before any work.
	checkTime = time.Minute
	// retryEvery is the wait for a coordinator that is away.
	retryEvery = 500 * time.Millisecond
)

// A Host offers optimisers to one experiment.
type Host struct {
	client     broodv1.OptimizerServiceClient
	experiment string
	optimizers map[string]*external.Optimizer
}

// NewHost takes a shell command for each optimiser's name.
func NewHost(client broodv1.OptimizerServiceClient, experiment string, commands map[string]string) *Host {
	h := &Host{client, experiment, map[string]*external.Optimizer{}}
	for name, command := range commands {
		h.optimizers[name] = external.NewOptimizer(name, command, slog.Default())
	}
	return h
}

func (h *Host) offer(optimizers ...string) *broodv1.OptimizerOffer {
	return &broodv1.OptimizerOffer{Name: h.experiment, Optimizers: optimizers, Protocol: version.Protocol}
}

func (h *Host) names() []string { return slices.Sorted(maps.Keys(h.optimizers)) }

// Check takes each optimiser through its furthest replication, so that an edited one neither adds to the experiment
// nor passes for the one that finished it. It returns a warning for each that was too slow to get through.
func (h *Host) Check(ctx context.Context) (warnings []string, _ error) {
	for _, name := range h.names() {
		offer := h.offer(name)
		offer.Check = true
		limited, cancel := context.WithTimeout(ctx, checkTime)
		err := h.persist(limited, offer, func() {})
		slow := limited.Err() != nil && ctx.Err() == nil
		if cancel(); slow {
			warnings = append(warnings, "not checked: the optimizer own."+name+" agreed with its stored run for a minute, and was followed no further")
		} else if err != nil {
			return nil, err
		}
	}
	return warnings, nil
}

// Serve offers the optimisers to the experiment with an id, in at most so many processes, until stop is called. It
// returns once the coordinator knows of that. Should an optimiser fail, the context ends, and stop returns the error.
func (h *Host) Serve(parent context.Context, id string, processes int) (_ context.Context, stop func() error) {
	offer := h.offer(h.names()...)
	offer.ExperimentId = id
	stopped, cancel := context.WithCancel(parent)
	group, ctx := errgroup.WithContext(stopped)
	known, offered := context.WithCancel(ctx)
	defer offered()
	for range processes {
		group.Go(func() error {
			for {
				if err := h.persist(ctx, offer, offered); ctx.Err() != nil {
					return nil //nolint:nilerr // It was stopped.
				} else if err != nil {
					return err
				}
			}
		})
	}
	<-known.Done()
	return ctx, func() error {
		cancel()
		return group.Wait()
	}
}

// persist makes an offer again for as long as the coordinator is away. It calls offered once that has heard it, or is away.
func (h *Host) persist(ctx context.Context, offer *broodv1.OptimizerOffer, offered func()) error {
	for {
		err := h.converse(ctx, offer, offered)
		if status.Code(err) != codes.Unavailable {
			return err
		}
		offered()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(retryEvery):
		}
	}
}

// converse makes one offer, and runs one process if that is taken up.
func (h *Host) converse(ctx context.Context, offer *broodv1.OptimizerOffer, offered func()) error {
	call, hangUp := context.WithCancel(ctx)
	defer hangUp()
	stream, err := h.client.Optimize(call)
	if err != nil {
		return err
	}
	// Recv gives the error of either.
	_ = stream.Send(&broodv1.OptimizeRequest{Message: &broodv1.OptimizeRequest_Offer{Offer: offer}})
	_, _ = stream.Header()
	offered()
	first, err := stream.Recv()
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	start := first.GetStart()
	stored, err := experiment.UnmarshalCondition(start.GetCondition())
	if err != nil {
		return err
	}
	c := results.Describe(stored, 0)
	err = h.relay(call, stream, c, start.GetSeed())
	switch code := status.Code(err); {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case code == codes.Unknown || code == codes.InvalidArgument || code == codes.FailedPrecondition:
		return fmt.Errorf("in condition %s, replication %d, the optimizer %s %s",
			c.ShownLabel(), start.GetReplication(), c.Optimizer.Name(), status.Convert(err).Message())
	}
	return err
}

// relay passes generations from a new process to the stream, and their answers back, until the stream ends.
func (h *Host) relay(ctx context.Context, stream broodv1.OptimizerService_OptimizeClient, c *results.Condition, seed uint32) error {
	process, err := h.optimizers[c.Optimizer.Own()].Start(ctx)
	if err != nil {
		return err
	}
	defer process.Close()
	// The stream may end while the optimiser thinks.
	open, ended := context.WithCancelCause(ctx)
	defer ended(nil)
	answers := make(chan *broodv1.OptimizeResponse)
	go func() { ended(receive(open, stream, answers)) }()

	process.Send(startLine(c, seed))
	for generation := 0; open.Err() == nil; generation++ {
		ask, err := process.Next(open)
		if open.Err() != nil {
			break
		} else if err != nil {
			return err
		}
		p, err := readProposal(ask, c.Space)
		if err != nil {
			return fmt.Errorf("gave a bad generation %d: %w", generation, err)
		}
		_ = stream.Send(&broodv1.OptimizeRequest{Message: &broodv1.OptimizeRequest_Proposal{Proposal: p}}) // receive gets the error.
		var scores [][]byte
		last := ask.Done
		for open.Err() == nil && len(scores) < len(p.Genomes) {
			select {
			case response := <-answers:
				scores, last = append(scores, response.GetAnswers().GetScores()...), response.GetLast()
			case <-open.Done():
			}
		}
		if !ask.Done && len(scores) == len(p.Genomes) {
			line, err := answersLine(scores)
			if err != nil {
				return err
			}
			process.Send(line)
		}
		if last {
			<-open.Done()
		}
	}
	if err := context.Cause(open); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// receive passes on a stream's answers, and returns the error that ends it.
func receive(ctx context.Context, stream broodv1.OptimizerService_OptimizeClient, answers chan<- *broodv1.OptimizeResponse) error {
	for {
		response, err := stream.Recv()
		if err != nil {
			return err
		}
		select {
		case answers <- response:
		case <-ctx.Done():
		}
	}
}
