package main

import (
	"context"
	"fmt"
)

// spans measures a coordinator whose workers take whole generations, and answer at once.
func (b *bench) spans(ctx context.Context) (table, error) {
	s, err := b.benchmarks(ctx, "CannedSpans", "Samples")
	if err != nil {
		return nil, err
	}
	kilobytes := func(name string) string { return fmt.Sprintf("%.1f kB", s.median(name)/1e3) }
	return table{
		{"Spans of 50 generations of 100 genomes", "Figure"},
		{"Generations committed in a second", whole(s.median("generations/s"))},
		{"The same, for each CPU-second", whole(s.median("generations/cpu-s"))},
		{"A span on its way to a worker", kilobytes("bytes-out/span")},
		{"Its answer", kilobytes("bytes-in/span")},
		{"Store, for each generation", whole(s.median("stored-bytes/generation")) + " bytes"},
		{"Live heap, with the store as far behind as it may be", whole(s.median("heap-MB")) + " MB"},
		{"**`openai-es`, 100,000 reals, population 200**", ""},
		{"Sent to a worker in a generation", fmt.Sprintf("%.2f genomes", s.median("genomes/generation"))},
	}, nil
}

// largeFleet simulates 10,000 threads.
func (b *bench) largeFleet(ctx context.Context) (table, error) {
	s, err := b.benchmarks(ctx, "TenThousandThreads")
	if err != nil {
		return nil, err
	}
	return table{
		{"10,000 threads at 1 ms an evaluation, 20 ms away", "Figure"},
		{"The coordinator's CPU time for a span (measured)", whole(s.median("µs/lease")) + " µs"},
		{"Time busy, if the coordinator has one core (simulated)", percent(s.median("busy-on-1"))},
		{"The same with two cores", percent(s.median("busy-on-2"))},
	}, nil
}

// overhead sets brood run on one thread against its own kernel, and against the baseline if there is one.
func (b *bench) overhead(ctx context.Context) (table, error) {
	const cyclesPerReplication = 200 * 100 * 10 * 500 // no epoch of light switching ends early
	run := func(controller string, replications int) probe {
		return func(ctx context.Context, s samples) error {
			done, _, err := b.runAfresh(ctx, preset, "--threads", "1", "--set", fmt.Sprint("replications=", replications),
				"--set", "evolution.task=light-switching", "--set", "evolution.controller="+controller)
			s.add("light-switching/"+controller, float64(replications*cyclesPerReplication)/done.cpu)
			return err
		}
	}
	probes := []probe{
		run("static", 8), rates("kernel ", lightSwitching, b.brood("bench", "--json", "--kernel", string(b.kernel))...),
		run("plastic", 3),
	}
	others := [][2]string{{"kernel ", "`brood bench`"}}
	if b.baseline != "" {
		probes = append(probes, rates("baseline ", lightSwitching, "sh", "-c", b.baseline))
		others = append(others, [2]string{"baseline ", "The baseline"})
	}
	s, err := b.interleave(ctx, probes...)
	if err != nil {
		return nil, err
	}
	t := table{{"The speed of `brood run --threads 1`, against", "Static", "Plastic"}}
	for _, other := range others {
		row := []string{other[1]}
		for _, workload := range lightSwitching {
			row = append(row, times(s.ratio(workload, other[0]+workload)))
		}
		t = append(t, row)
	}
	return t, nil
}
