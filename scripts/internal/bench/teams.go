package main

import (
	"context"
	"fmt"

	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

var teamSizes = []int{1, 2, 4, 10, 16, 32}

// teams measures what a robot's cycle costs as its team grows, and sets ten robots against ten in Enki.
// Both simulators score random genomes, and neither evolves.
func (b *bench) teams(ctx context.Context) (table, error) {
	enki, err := b.compile(ctx, "enki", "-lenki")
	if err != nil {
		return nil, err
	}
	probes := []probe{rates("enki ", lightSwitching, enki, "10")}
	var workloads []string
	for _, world := range []string{"light-switching", "aggregation", "gradient-grey"} {
		for _, controller := range []neural.Controller{neural.Static, neural.Plastic} {
			workload := world + "/" + string(controller)
			workloads = append(workloads, workload)
			probes = append(probes, func(ctx context.Context, s samples) error {
				for _, robots := range teamSizes {
					rate, err := b.teamRate(ctx, world, controller, robots)
					if err != nil {
						return err
					}
					s.add(fmt.Sprint(workload, robots), rate)
				}
				return nil
			})
		}
	}
	s, err := b.interleave(ctx, probes...)
	if err != nil {
		return nil, err
	}
	t := table{{fmt.Sprintf("A robot's cycle against a lone robot's, %s", b.kernel)}}
	for _, robots := range teamSizes[1:] {
		t[0] = append(t[0], fmt.Sprint(robots, " robots"))
	}
	t[0] = append(t[0], "10 robots: cycles in a CPU-second", "Against Enki")
	for _, workload := range workloads {
		row, ten, againstEnki := []string{"`" + workload + "`"}, fmt.Sprint(workload, 10), ""
		for _, robots := range teamSizes[1:] {
			row = append(row, times(s.ratio(fmt.Sprint(workload, 1), fmt.Sprint(workload, robots))))
		}
		if s["enki "+workload] != nil {
			againstEnki = times(s.ratio(ten, "enki "+workload))
		}
		t = append(t, append(row, millions(s.median(ten)), againstEnki))
	}
	return t, nil
}

// teamRate is rate for a built-in world.
func (b *bench) teamRate(ctx context.Context, world string, controller neural.Controller, robots int) (_ float64, err error) {
	s := arena.DefaultSettings()
	s.Controller, s.Robots = controller, robots
	text, _ := arena.WorldFile(world)
	if s.World, err = arena.ParseWorld(world, text); err != nil {
		return 0, err
	}
	return b.rate(ctx, s)
}

// rate returns the robot cycles in a CPU-second of random genomes.
func (b *bench) rate(ctx context.Context, s arena.Settings) (float64, error) {
	return workload{prepare: func(k kernel.Kernel) (batch, error) { return arenaBatch(s, k) }}.speed(ctx, b.kernel)
}
