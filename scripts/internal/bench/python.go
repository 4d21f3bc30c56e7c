package main

import (
	"context"
	"fmt"
	"strconv"
)

// python measures what all processes together spend on an evaluation of a Python function that does nothing.
// A run of one generation is subtracted, which leaves out the start of the interpreters.
func (b *bench) python(ctx context.Context) (table, error) {
	const population = 256
	t := table{{"Way", "Reals", "CPU time of an evaluation"}}
	for _, c := range []struct {
		title, way         string
		reals, generations int
	}{
		{"`brood.run`", "plain", 20, 200},
		{"`brood.run`, vectorised", "vectorised", 20, 1000},
		{"`multiprocessing.Pool.map`", "pool", 20, 400},
		{"Optuna, random sampler, in memory", "optuna", 20, 8},
		{"`brood.run`", "plain", 20_000, 12},
		{"`multiprocessing.Pool.map`", "pool", 20_000, 12},
	} {
		s, err := b.interleave(ctx, func(ctx context.Context, s samples) error {
			var cpu [2]float64
			for i, generations := range []int{1, 1 + c.generations} {
				done, err := execute(ctx, b.interpreter, "scripts/internal/bench/python_side.py", c.way, strconv.Itoa(c.reals), strconv.Itoa(generations))
				if err != nil {
					return err
				}
				cpu[i] = done.cpu
			}
			s.add("each", (cpu[1]-cpu[0])/float64(population*c.generations))
			return nil
		})
		if err != nil {
			return nil, err
		}
		t = append(t, []string{c.title, strconv.Itoa(c.reals), fmt.Sprintf("%.1f µs", 1e6*s.median("each"))})
	}
	return t, nil
}
