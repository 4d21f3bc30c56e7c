package main

import (
	"context"
	"fmt"
	"strconv"
)

// nothing is the value of --evaluator for a Python function that does nothing.
func (b *bench) nothing() string { return "nothing=" + b.interpreter + " -m brood python_side:nothing" }

// python measures what all processes together spend on an evaluation of a Python function that does nothing.
// A run of one generation is subtracted, which leaves out the start of the interpreters.
func (b *bench) python(ctx context.Context) (table, error) {
	const population = 256
	t := table{{"Way", "Reals", "CPU time of an evaluation", "Against the pool"}}
	ways := []struct {
		title, way         string
		reals, generations int
	}{
		{"`multiprocessing.Pool.map`", "pool", 20, 1000},
		{"`brood.run`", "plain", 20, 1000},
		{"`brood.run`, vectorised", "vectorised", 20, 1000},
		{"Optuna, random sampler, in memory", "optuna", 20, 8},
		{"`multiprocessing.Pool.map`", "pool", 20_000, 20},
		{"`brood.run`", "plain", 20_000, 20},
	}
	var probes []probe
	for _, c := range ways {
		probes = append(probes, func(ctx context.Context, s samples) error {
			var cpu [2]float64
			for i, generations := range []int{1, 1 + c.generations} {
				done, err := execute(ctx, b.interpreter, "scripts/internal/bench/python_side.py", c.way, strconv.Itoa(c.reals), strconv.Itoa(generations))
				if err != nil {
					return err
				}
				cpu[i] = done.cpu
			}
			s.add(fmt.Sprint(c.way, c.reals), (cpu[1]-cpu[0])/float64(population*c.generations))
			return nil
		})
	}
	s, err := b.interleave(ctx, probes...)
	if err != nil {
		return nil, err
	}
	for _, c := range ways {
		name := fmt.Sprint(c.way, c.reals)
		t = append(t, []string{c.title, strconv.Itoa(c.reals), fmt.Sprintf("%.1f µs", 1e6*s.median(name)), times(s.ratio(name, fmt.Sprint("pool", c.reals)))})
	}
	return t, nil
}
