package main

import (
	"context"
	"fmt"

	"github.com/brood/brood/pkg/kernel"
)

// networkRuns are the files in the folder experiments, with the robot cycles that each asks for and its network's synapses.
var networkRuns = []struct {
	file, title      string
	cycles, synapses float64
}{
	{"small-network", "A maze of 12 walls, `layers: [8]`, `map-elites`, one epoch", 2 * 200 * 1000 * 250, 8*8 + 8*2},
	{"large-network", "`looping-maze`, `layers: [64, 64]`, `openai-es`, 16 epochs", 2 * 50 * (100 + 1) * 16 * 300, 8*64 + 64*64 + 64*2},
}

// networks measures brood run with real-valued networks. It sets the multiplications and additions of their
// synapses against the rate at which the processor can do those.
func (b *bench) networks(ctx context.Context) (table, error) {
	arithmetic, ok := map[kernel.Kernel]string{kernel.AVX2: "arithmetic", kernel.AVX512: "arithmetic-512"}[b.kernel]
	if !ok {
		return nil, fmt.Errorf("this part knows no arithmetic limit for the kernel %s: name the others", b.kernel)
	}
	peak, err := b.compile(ctx, "peak")
	if err != nil {
		return nil, err
	}
	probes := []probe{rates("", []string{arithmetic}, peak)}
	if b.baseline != "" {
		probes = append(probes, rates("baseline ", lightSwitching[:1], "sh", "-c", b.baseline))
	}
	for _, run := range networkRuns {
		probes = append(probes, func(ctx context.Context, s samples) error {
			done, _, err := b.runAfresh(ctx, "scripts/internal/bench/experiments/"+run.file+".yaml", "--threads", "1")
			s.add(run.file, run.cycles/done.cpu)
			return err
		})
	}
	s, err := b.interleave(ctx, probes...)
	if err != nil {
		return nil, err
	}
	t := table{{fmt.Sprintf("Feedforward networks, %s", b.kernel), "Robot cycles in a CPU-second", "Synapses' share of the arithmetic limit"}}
	against := table{{"Feedforward networks", "Against the baseline's static light switching"}}
	for _, run := range networkRuns {
		share := 2 * run.synapses / float64(b.kernel.Lanes()) * s.ratio(run.file, arithmetic)
		t = append(t, []string{run.title, millions(s.median(run.file)), percent(share)})
		if b.baseline != "" {
			against = append(against, []string{run.title, times(s.ratio(run.file, "baseline "+lightSwitching[0]))})
		}
	}
	if b.baseline != "" {
		fmt.Println(against) // the caller's own, so no part of the doc
	}
	return t, nil
}
