package main

import (
	"context"
	"fmt"
	"path/filepath"
)

// readers measures the peak memory of commands that show no genome, on a short and a long run of large genomes.
func (b *bench) readers(ctx context.Context) (table, error) {
	release, err := b.released(ctx)
	if err != nil {
		return nil, err
	}
	commands := [][]string{{"figure", "--output", filepath.Join(b.work, "figure.svg")}, {"compare"}, {"export"}, {"report", "--output", filepath.Join(b.work, "report.html")}}
	t := table{{"Peak memory with 100,000 reals", "30 generations", "300 generations", "The last release, 30", "300"}}
	for _, command := range commands {
		t = append(t, []string{"`brood " + command[0] + "`"})
	}
	for _, program := range []string{b.brood()[0], release} {
		for _, generations := range []int{30, 300} {
			_, data, err := b.runAfreshWith(ctx, program, "scripts/internal/bench/experiments/large-genome.yaml",
				"--set", fmt.Sprint("evolution.generations=", generations), "--evaluator", b.nothing())
			if err != nil {
				return nil, err
			}
			for i, command := range commands {
				done, err := execute(ctx, append([]string{program, command[0], "large-genome", "--data", data}, command[1:]...)...)
				if err != nil {
					return nil, err
				}
				t[i+1] = append(t[i+1], whole(float64(done.memory)/1e6)+" MB")
			}
		}
	}
	return t, nil
}
