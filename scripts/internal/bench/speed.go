package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/brood/brood/pkg/kernel"
)

var lightSwitching = []string{"light-switching/static", "light-switching/plastic"}

// speed compares brood run, with its coordinator, gRPC and store, against other simulators and its own plain model.
func (b *bench) speed(ctx context.Context) (table, error) {
	enki, err := b.compile(ctx, "enki", "-lenki")
	if err != nil {
		return nil, err
	}
	probes := []probe{b.evolve(lightSwitching[0]), rates("enki ", lightSwitching, enki)}
	if b.baseline != "" {
		probes = append(probes, rates("baseline ", lightSwitching, "sh", "-c", b.baseline))
	}
	probes = append(probes, b.evolve(lightSwitching[1]), b.census("vector", b.kernel), b.census("plain", kernel.Portable))
	s, err := b.interleave(ctx, probes...)
	if err != nil {
		return nil, err
	}
	compare := func(name, theirs string) table {
		t := table{{"In a CPU-second", fmt.Sprintf("`brood run`, %s", b.kernel), name, "Ratio"}}
		for _, workload := range lightSwitching {
			t = append(t, []string{
				"Robot cycles, `" + workload + "`", millions(s.median(workload)), millions(s.median(theirs + workload)),
				times(s.ratio(workload, theirs+workload)),
			})
		}
		return t
	}
	if b.baseline != "" {
		fmt.Println(compare("Baseline", "baseline ")) // the caller's own, so no part of the doc
	}
	return append(compare("Enki", "enki "),
		[]string{"", "", "**`--kernel portable`**", ""},
		[]string{"Points of the soccer census", whole(s.median("vector")), whole(s.median("plain")), times(s.ratio("vector", "plain"))}), nil
}

// evolve runs one of the paper's conditions, on one thread.
func (b *bench) evolve(workload string) probe {
	const cycles = 10 * 200 * 100 * 10 * 500 // no epoch of light switching ends early
	task, controller, _ := strings.Cut(workload, "/")
	return func(ctx context.Context, s samples) error {
		done, _, err := b.runAfresh(ctx, "static-vs-plastic", "--threads", "1",
			"--set", "evolution.task="+task, "--set", "evolution.controller="+controller)
		s.add(workload, cycles/done.cpu)
		return err
	}
}

// census plays a short census, on one thread.
func (b *bench) census(name string, k kernel.Kernel) probe {
	const teams, points = 495, 250
	return func(ctx context.Context, s samples) error {
		done, _, err := b.runAfresh(ctx, "soccer-census", "--threads", "1", "--kernel", string(k), "--set", fmt.Sprint("census.points=", points))
		s.add(name, teams*points/done.cpu)
		return err
	}
}
