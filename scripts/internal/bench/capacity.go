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
