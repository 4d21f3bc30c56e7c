package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// coordinator runs the benchmarks of package coordinator, whose workers compute nothing.
func (b *bench) coordinator(ctx context.Context) (table, error) {
	s, err := b.benchmarks(ctx, append(slices.Repeat([]string{"FreeWorkers"}, b.rounds), "Fleet", "ManyReplications")...)
	if err != nil {
		return nil, err
	}
	const evaluation = 100e-6 // seconds
	return table{
		{"Split generations", "Figure"},
		{"Evaluations a second, from workers that cost nothing", whole(s.median("evaluations/s"))},
		{"The same, for each CPU-second", whole(s.median("evaluations/cpu-s"))},
		{"So cores fed, at 0.1 ms an evaluation", whole(s.median("evaluations/s") * evaluation)},
		{"500 workers, 20 ms away, at 50 ms an evaluation: time busy", percent(s.median("busy"))},
		{"The same: time spent on results that were kept", percent(s.median("useful"))},
		{"100,000 tiny replications: CPU time, against that of 10,000", times(s.median("many/few"))},
		{"The same: every commit took less than", fmt.Sprintf("%g s", s.median("commit-s"))},
		{"The same: time to stop in mid-run", fmt.Sprintf("%.1f s", s.median("stop-s"))},
	}, nil
}

// benchmarks runs some benchmarks of package coordinator, one after another.
func (b *bench) benchmarks(ctx context.Context, names ...string) (samples, error) {
	program, s := filepath.Join(b.work, "coordinator.test"), samples{}
	_, err := execute(ctx, "go", "test", "-c", "-o", program, "./coordinator")
	for _, name := range names {
		if err == nil {
			err = benchmark(program, name)(ctx, s)
		}
	}
	return s, err
}

// benchmark is the probe of one Go benchmark. Its metrics are named by their units.
func benchmark(program, name string) probe {
	return func(ctx context.Context, s samples) error {
		done, err := execute(ctx, program, "-test.run", "^$", "-test.bench", "^Benchmark"+name+"$", "-test.benchtime", "1x")
		if err != nil {
			return err
		}
		for line := range strings.Lines(string(done.output)) {
			if fields := strings.Fields(line); strings.Contains(line, " ns/op") {
				for i := 2; i+1 < len(fields) && err == nil; i += 2 {
					var x float64
					x, err = strconv.ParseFloat(fields[i], 64)
					s.add(fields[i+1], x)
				}
				return err
			}
		}
		return fmt.Errorf("no result for Benchmark%s in:\n%s", name, done.output)
	}
}
