package command

import (
	"context"
	"fmt"
	"math"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/brood/brood/internal/base/random"
	"github.com/brood/brood/internal/present/table"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/soccer"
)

func init() { register(groupKeep, newBench) }

// A round does a batch of work, the nth of its kind, and returns its robot cycles or match steps.
type round func(ctx context.Context, n uint64) (steps uint64, err error)

var benchmarks = []struct {
	workload string
	prepare  func(kernel.Kernel) (round, error)
}{
	{"light-switching/static", lightSwitching("static")},
	{"light-switching/plastic", lightSwitching("plastic")},
	{"soccer", matches},
}

func newBench() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure the simulators on each of this processor's kernels",
		Long: `Measure the simulators on each of this processor's kernels, on one thread.

The figure is robot cycles, or steps of a whole soccer match, for each second of CPU time.`,
		Args: arguments(),
	}
	only, asJSON := kernelFlag(cmd), jsonFlag(cmd)
	cmd.Flag("kernel").Usage, cmd.Flag("kernel").DefValue = "measure only this kernel", ""
	var workloads []string
	for _, b := range benchmarks {
		workloads = append(workloads, b.workload)
	}
	workload := choiceFlag(cmd, "workload", "", "measure only this workload", workloads...)
	duration := cmd.Flags().Duration("duration", 500*time.Millisecond, "the CPU time to spend on each figure")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		kernels := kernel.Available()
		if cmd.Flag("kernel").Changed {
			kernels = []kernel.Kernel{*only}
		}
		t := table.New("workload", "kernel", "steps_per_second")
		for _, b := range benchmarks {
			if *workload != "" && *workload != b.workload {
				continue
			}
			for _, k := range kernels {
				work, err := b.prepare(k)
				if err != nil {
					return err
				}
				rate, err := stepsPerSecond(cmd.Context(), work, *duration)
				if err != nil {
					return err
				}
				t.Add(b.workload, string(k), table.Shown{Value: rate, Text: table.Digits(rate)})
			}
		}
		return t.Print(cmd.OutOrStdout(), *asJSON)
	}
	return cmd
}

func stepsPerSecond(ctx context.Context, work round, duration time.Duration) (uint64, error) {
	var total uint64
	for n, start := uint64(0), cpuTime(); ; n++ {
		steps, err := work(ctx, n)
		if err != nil {
			return 0, err
		}
		total += steps
		if spent := cpuTime() - start; spent > max(duration, 0) {
			return uint64(math.Round(float64(total) / spent.Seconds())), nil
		}
	}
}

// cpuTime is the process's own, which other programs on the machine do not inflate.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// lightSwitching evaluates the paper's first generation, on new trials each round.
func lightSwitching(controller string) func(kernel.Kernel) (round, error) {
	return func(k kernel.Kernel) (round, error) {
		file := fmt.Appendf(nil, "{name: bench, evolution: {task: light-switching, controller: %s}}", controller)
		e, err := experiment.Source{Text: file}.Resolve()
		if err != nil {
			return nil, err
		}
		evolution := e.Conditions[0].Evolution
		optimizer, err := evolve.New(evolution.Optimizer, evolution.Space(), e.OptimizerSeed(0), nil)
		if err != nil {
			return nil, err
		}
		evaluator, err := arena.NewEvaluator(*evolution.Arena, k)
		genomes := optimizer.Ask()
		seeds := make([]uint64, len(genomes))
		return func(ctx context.Context, n uint64) (uint64, error) {
			for i := range seeds {
				seeds[i] = e.TrialSeed(0, int(n), i)
			}
			_, cycles, err := evaluator.Evaluate(ctx, genomes, seeds)
			return cycles, err
		}, err
	}
}

// matches plays a sample of the census, large enough to keep the kernel's lanes full.
func matches(k kernel.Kernel) (round, error) {
	teams, fixtures := soccer.Teams(), make([]soccer.Fixture, 32*k.Lanes())
	return func(ctx context.Context, n uint64) (steps uint64, err error) {
		stream := random.New(n)
		for i := range fixtures {
			fixtures[i] = soccer.Fixture{Team: teams[stream.IntN(len(teams))], Points: 10, Seed: stream.Uint64()}
		}
		games, err := soccer.Play(ctx, soccer.DefaultRules(), k, fixtures)
		for _, game := range games {
			steps += uint64(game.Steps)
		}
		return steps, err
	}, nil
}
