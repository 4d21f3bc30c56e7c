package main

import (
	"context"
	"fmt"
	"path/filepath"
)

const largeGenome = "scripts/internal/bench/experiments/large-genome.yaml"

// memory measures the peak memory of brood run, for two generations of evaluations that cost almost nothing.
func (b *bench) memory(ctx context.Context) (table, error) {
	release, err := b.released(ctx)
	if err != nil {
		return nil, err
	}
	robots := func(replications, population string) []string {
		return []string{
			preset, "--set=task=light-switching", "--set=controller=static", "--set=encoding=node", "--set=epochs=1", "--set=cycles=1",
			"--set=replications=" + replications, "--set=population=" + population,
		}
	}
	t := table{{"Peak memory of `brood run`", "Now", "The last release"}}
	for _, c := range []struct {
		title string
		args  []string
	}{
		{"10,000 replications of 2 individuals", robots("10000", "2")},
		{"20 replications of 100,000 individuals of 60 bits", robots("20", "100000")},
		{"100 genomes of 100,000 reals (80 MB), with `record: all`", []string{largeGenome, "--set=population=100", "--set=record=all", "--evaluator", b.nothing()}},
	} {
		row := []string{c.title}
		for _, program := range []string{b.brood()[0], release} {
			done, _, err := b.runAfreshWith(ctx, program, append(c.args, "--set=generations=2")...)
			if err != nil {
				return nil, err
			}
			row = append(row, megabytes(done.memory))
		}
		t = append(t, row)
	}
	return t, nil
}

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
			_, data, err := b.runAfreshWith(ctx, program, largeGenome,
				"--set", fmt.Sprint("evolution.generations=", generations), "--evaluator", b.nothing())
			if err != nil {
				return nil, err
			}
			for i, command := range commands {
				done, err := execute(ctx, append([]string{program, command[0], "large-genome", "--data", data}, command[1:]...)...)
				if err != nil {
					return nil, err
				}
				t[i+1] = append(t[i+1], megabytes(done.memory))
			}
		}
	}
	return t, nil
}
