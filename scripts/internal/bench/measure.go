package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// samples holds each round's value of some named measurements.
type samples map[string][]float64

func (s samples) add(name string, x float64) { s[name] = append(s[name], x) }

func (s samples) median(name string) float64 { return median(s[name]) }

// ratio is the median of each round's own ratio, which a drift in the machine's speed disturbs least.
func (s samples) ratio(above, below string) float64 {
	ratios := slices.Clone(s[above])
	for i := range ratios {
		ratios[i] /= s[below][i]
	}
	return median(ratios)
}

func median(xs []float64) float64 {
	xs = slices.Sorted(slices.Values(xs))
	return (xs[(len(xs)-1)/2] + xs[len(xs)/2]) / 2
}

// A probe takes one round's values of some measurements.
type probe func(context.Context, samples) error

// interleave runs all the probes in turn, round after round.
func (b *bench) interleave(ctx context.Context, probes ...probe) (samples, error) {
	s := samples{}
	for _, p := range slices.Repeat(probes, b.rounds) {
		if err := p(ctx, s); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// rates is the probe of a program that prints JSON lines as brood bench does. Each is named by prefix and workload.
func rates(prefix string, workloads []string, command ...string) probe {
	return func(ctx context.Context, s samples) error {
		done, err := execute(ctx, command...)
		if err != nil {
			return err
		}
		printed := map[string]float64{}
		for text := range bytes.Lines(done.output) {
			var line struct {
				Workload string
				Rate     float64 `json:"steps_per_second"`
			}
			if err := json.Unmarshal(text, &line); err != nil {
				return fmt.Errorf("%s printed %q: %w", command, text, err)
			}
			printed[line.Workload] = line.Rate
		}
		for _, workload := range workloads {
			if printed[workload] <= 0 {
				return fmt.Errorf("%s printed no steps_per_second for %s", command, workload)
			}
			s.add(prefix+workload, printed[workload])
		}
		return nil
	}
}

// An outcome is what a process printed and used.
type outcome struct {
	output    []byte
	cpu, wall float64 // seconds
	memory    int64   // at its peak, in bytes
}

// execute runs a command to its end. When ctx ends, it asks the command to stop.
func execute(ctx context.Context, command ...string) (outcome, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	var output, log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &log
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	start := time.Now()
	err := cmd.Run()
	state := cmd.ProcessState
	if state == nil || !state.Success() {
		return outcome{}, fmt.Errorf("%s: %w\n%s%s", command, err, &output, &log)
	}
	return outcome{
		output: output.Bytes(), cpu: (state.UserTime() + state.SystemTime()).Seconds(), wall: time.Since(start).Seconds(),
		memory: state.SysUsage().(*syscall.Rusage).Maxrss << 10,
	}, nil
}

// brood returns a command line of the program under test.
func (b *bench) brood(args ...string) []string {
	return append([]string{filepath.Join(b.work, "brood")}, args...)
}

// runAfresh is brood run in an empty folder, which it also returns.
func (b *bench) runAfresh(ctx context.Context, args ...string) (outcome, string, error) {
	return b.runAfreshWith(ctx, b.brood()[0], args...)
}

// runAfreshWith is runAfresh with any build of brood.
func (b *bench) runAfreshWith(ctx context.Context, program string, args ...string) (outcome, string, error) {
	data, err := os.MkdirTemp(b.work, "data")
	if err != nil {
		return outcome{}, "", err
	}
	done, err := execute(ctx, append([]string{program, "run", "--data", data, "--kernel", string(b.kernel)}, args...)...)
	return done, data, err
}

// compile builds one of the C++ programs for this processor, and returns its path.
func (b *bench) compile(ctx context.Context, name string, libraries ...string) (string, error) {
	program, source := filepath.Join(b.work, name), "scripts/internal/bench/cpp/"+name+".cpp"
	_, err := execute(ctx, append([]string{"g++", "-std=c++17", "-O3", "-march=native", "-o", program, source}, libraries...)...)
	return program, err
}
