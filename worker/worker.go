// Package worker evaluates for a coordinator. A worker only dials out and stores nothing, so it may be started,
// stopped or killed at any time.
//
// A Go program becomes a worker by calling [Run], and can offer its own simulator as an [Evaluator].
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/brood/brood/internal/join"
	"github.com/brood/brood/internal/version"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/problem/external"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// maxThreads is beyond any one machine, and catches a slip of the keyboard.
const maxThreads = 4096

// Config describes a worker. Only Join is required.
type Config struct {
	// Join is the path of the coordinator's worker.join, which need not exist yet.
	Join string
	// Coordinator, as HOST:PORT, overrides the address in the join file.
	Coordinator string
	// Name stands for this worker in status and metrics. The default is the host's name and the process id.
	Name string
	// Machine is what the coordinator shuts out if this worker computes wrongly. The default is the host's name.
	Machine string
	// Threads is how many batches it evaluates at once. The default is the number of cores that the process was
	// given. More pay only with evaluators that wait.
	Threads int
	// Kernel runs the built-in simulators. The default is the fastest that the processor has.
	Kernel kernel.Kernel
	// Commands offers evaluators that are programs: a shell command for each name.
	Commands map[string]string
	// Evaluators offers evaluators that run in this process.
	Evaluators map[string]Evaluator
	// ExitWhenIdle, if positive, ends Run after so long without work, whether or not a coordinator answers.
	// Answers that no coordinator has taken by then are lost.
	ExitWhenIdle time.Duration
	// Drain, if positive, is how long Run goes on with the evaluations that it has begun, once its context has ended.
	Drain time.Duration
	// Logger defaults to slog.Default().
	Logger *slog.Logger
}

// An Evaluator scores a genome. It must be a function of its request alone, and safe for concurrent use.
// An error, a panic or a fitness of NaN makes a failed evaluation. The context ends at the
// experiment's timeout, or when the answer is no longer needed.
type Evaluator func(context.Context, Request) (Answer, error)

// A Request asks for one evaluation.
type Request struct {
	// Seed is the source of all the evaluation's randomness.
	Seed uint32
	// Genome holds the real numbers, or the bits as 0 and 1.
	Genome []float64
	// Parameters are the condition's, as encoding/json decodes them. They are shared, and must not be changed.
	Parameters map[string]any
	// Genes takes the place of Genome if the genes have names. A value is a float64, an int64 for an
	// integer gene, or a choice as encoding/json decodes it.
	Genes map[string]any
}

// An Answer is the outcome of one evaluation.
type Answer struct {
	Fitness float64
	// Metrics are further numbers to keep beside the fitness.
	Metrics map[string]float64
	// Version, if set, is pinned by the experiment when it is first seen, so that no edited simulator mixes in.
	Version string
}

// A worker holds what outlives its streams.
type worker struct {
	Config
	hello    *broodv1.Hello
	commands map[string]*external.Command
	// queues holds the batches that any thread may take, and then those of each thread.
	queues  []chan *job
	load    *load
	metrics *metrics
	claims  claims
	// draining is closed when it has been told to stop, and is finishing its work.
	draining chan struct{}
}

// Run works for the coordinator, waiting for it to start and through its restarts, which slow evaluations outlast.
// When ctx ends, or the worker has been idle for long enough, it hands back its work and returns nil. It returns an
// error if the coordinator refuses it for good.
//
// Run raises GOMAXPROCS if its threads would leave none to serve the network.
func Run(ctx context.Context, config Config) error {
	if config.Join == "" {
		return errors.New("a worker needs a join file")
	}
	conn := join.Connect(config.Join, config.Coordinator)
	defer conn.Close()
	return RunBeside(ctx, config, broodv1.NewWorkServiceClient(conn), func(string) bool { return true })
}

// RunBeside is Run for a coordinator in this process, which needs no join file. Both are one build, so the worker
// computes the known answers only of the simulators that are used.
func RunBeside(ctx context.Context, config Config, coordinator broodv1.WorkServiceClient, used func(model string) bool) error {
	stop := ctx.Done()
	if config.Drain > 0 {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	w, err := newWorker(ctx, config, used)
	if err != nil {
		return err
	}
	spareProcessor(w.Threads)

	var running sync.WaitGroup
	for i := range w.Threads {
		running.Go(func() { newThread(w, i+1).run(ctx) })
	}
	if w.ExitWhenIdle > 0 {
		running.Go(func() {
			if w.load.awaitIdle(ctx, w.ExitWhenIdle) {
				w.Logger.Info("leaving, since there is no work", "idle", w.ExitWhenIdle)
				leave()
			}
		})
	}
	if w.Drain > 0 {
		running.Go(func() {
			select {
			case <-stop:
				w.drain(ctx)
				leave()
			case <-ctx.Done():
			}
		})
	}
	err = w.stayConnected(ctx, coordinator)
	leave()
	running.Wait()
	return err
}

func newWorker(ctx context.Context, c Config, used func(model string) bool) (*worker, error) {
	c, err := c.resolve()
	if err != nil {
		return nil, err
	}
	models, err := experiment.SomeModels(c.Kernel, used)
	if err != nil {
		return nil, err
	}
	w := &worker{
		Config: c,
		hello: &broodv1.Hello{
			Name: c.Name, Machine: c.Machine, Threads: uint32(c.Threads), Kernel: string(c.Kernel),
			Protocol: version.Protocol, Version: version.String(), Models: models, Optimizers: experiment.OptimizerVersions(),
			Evaluators: slices.Concat(slices.Sorted(maps.Keys(c.Commands)), slices.Sorted(maps.Keys(c.Evaluators))),
		},
		commands: map[string]*external.Command{},
		// Far more than a coordinator leases ahead, so that a Revoke never waits behind a batch.
		queues:   []chan *job{make(chan *job, 64*c.Threads)},
		load:     newLoad(),
		claims:   claims{mostAnswers: answersPerThread * c.Threads},
		draining: make(chan struct{}),
	}
	for range c.Threads {
		w.queues = append(w.queues, make(chan *job, 64))
	}
	for name, line := range c.Commands {
		w.commands[name] = external.NewCommand(ctx, name, line, c.Logger)
	}
	w.metrics = newMetrics(w.hello, w.load)
	return w, nil
}

// resolve checks the configuration and fills in its defaults.
func (c Config) resolve() (Config, error) {
	if c.Threads < 0 || c.Threads > maxThreads {
		return c, fmt.Errorf("a worker has 1 to %d threads, not %d", maxThreads, c.Threads)
	}
	for name := range c.Commands {
		if _, twice := c.Evaluators[name]; twice {
			return c, fmt.Errorf("evaluator %q is both a command and a function", name)
		}
	}
	host, err := os.Hostname()
	if err != nil {
		return c, err
	}
	c.Machine = cmp.Or(c.Machine, host)
	c.Name = cmp.Or(c.Name, fmt.Sprintf("%s-%d", host, os.Getpid()))
	c.Threads = cmp.Or(c.Threads, cores())
	c.Logger = cmp.Or(c.Logger, slog.Default())
	c.Kernel, err = kernel.Parse(string(c.Kernel))
	return c, err
}
