package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/replay"
	"github.com/brood/brood/internal/base/words"
	"github.com/brood/brood/internal/present/drawing"
	"github.com/brood/brood/internal/present/figure"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/neural"
)

const (
	// These limit the epochs or fixed starts that are shown of a champion, and the cycles of each.
	maxEpochs, maxStarts, maxCycles = 3, 6, 2000
	// maxFrames limits each scene in the report's player.
	maxFrames = 1000
	// maxNeurons is the size of the largest network whose weights are all drawn.
	maxNeurons = 24
)

// A championReplay is a condition's best champion, and some of its epochs.
type championReplay struct {
	champion.Champion
	trial  replay.Trial
	scenes []Scene
	// longest is the epoch whose weights are drawn.
	longest arena.Trace
}

// replayChampion replays a condition's best champion: from each fixed start of its world or, without any, on its first epochs.
func (b *builder) replayChampion(c champion.Champion) (s championReplay, err error) {
	s.Champion = c
	if s.trial, err = replay.Own(b.e, c); err != nil {
		return s, err
	}
	s.trial.Cycles = min(s.trial.Cycles, maxCycles)
	stage, err := drawing.Arena(s.trial.Settings)
	if err != nil {
		return s, err
	}
	starts, runs := s.trial.World.FixedStarts(), min(s.trial.Epochs, maxEpochs)
	if len(starts) > 0 {
		runs = min(len(starts), maxStarts)
	}
	for i := range runs {
		trial, epoch, title := s.trial, i, fmt.Sprint("Epoch ", i)
		if len(starts) > 0 {
			epoch, title = 0, fmt.Sprint("Start ", i)
			if trial, err = trial.From(i); err != nil {
				return s, err
			}
		}
		trace, err := trial.Epoch(epoch)
		if err != nil {
			return s, err
		}
		if len(trace.Cycles) > len(s.longest.Cycles) {
			s.longest = trace
		}
		s.scenes = append(s.scenes, Scene{name(b.e, c.Condition), title + ": fitness " + words.Round(trace.Fitness), drawing.Epoch(stage, s.trial.Settings, trace)})
	}
	return s, nil
}

func (b *builder) behaviour(ctx context.Context) error {
	if len(b.robots()) == 0 {
		return nil
	}
	b.section("Behaviour")
	if err := champion.CheckModel(b.e); err != nil {
		b.note("No robot is shown, since %v.", err)
		return nil
	}
	var all []championReplay
	var scenes []Scene
	for _, condition := range b.robots() {
		best, _, err := b.tester.Fittest(ctx, b.e, b.subjects(condition))
		if err != nil {
			return err
		}
		first := slices.IndexFunc(b.selected.Champions, func(c champion.Champion) bool { return c.Condition == condition })
		s, err := b.replayChampion(b.selected.Champions[first+best])
		if err != nil {
			return err
		}
		all, scenes = append(all, s), append(scenes, s.scenes...)
	}
	b.text("Each condition is shown by the best of its replications' champions, on the measure of the comparison above. `brood replay %s` plays any other.", b.e.Name)
	if slices.ContainsFunc(b.robots(), func(i int) bool { return b.e.Conditions[i].Evolution.Arena.Resolve().Cycles > maxCycles }) {
		b.note("Long epochs are cut after %s, and their fitness is that of the part shown.", words.Count(maxCycles, "cycle"))
	}
	b.add(block{Player: &player{scenes, maxFrames}})
	for _, conditions := range b.byTask(b.robots()) {
		elsewhere := func(s championReplay) bool { return !slices.Contains(conditions, s.Condition) }
		if err := b.paths(slices.DeleteFunc(slices.Clone(all), elsewhere)); err != nil {
			return err
		}
	}
	b.weights(all)
	return nil
}

// paths draws a world, and the paths of the champions that evolved in it.
func (b *builder) paths(all []championReplay) error {
	world := all[0].trial.World
	plan, err := drawing.World(all[0].trial.Settings, figure.Column)
	if err != nil {
		return err
	}
	b.figure(strings.TrimSpace("The world "+world.Name+". "+world.Description), b.panel("world "+world.Name, plan))
	var rows []panelRow
	for _, s := range all {
		row := panelRow{Title: Champion(b.e, s.Champion), Narrow: true}
		for _, scene := range s.scenes {
			run, _, _ := strings.Cut(scene.Name, ":")
			row.Panels = append(row.Panels, b.panel("path "+scene.Group+" "+run, scene.Still(scene.Name, drawing.Narrow, scene.Ending)))
		}
		rows = append(rows, row)
	}
	from, original := "in the first epochs of their own trials", "Figure 6"
	if starts := len(world.FixedStarts()); starts > maxStarts {
		from, original = fmt.Sprintf("from the first %d of %d fixed starts", maxStarts, starts), "Figure 8"
	} else if starts > 0 {
		from, original = "from each fixed start", "Figure 8"
	}
	b.figureOfRows(fmt.Sprintf("The champions' paths in %s, %s. A path runs from the dot to the robot, whose line shows where it faces.%s",
		world.Name, from, b.credit(original)), rows)
	return nil
}

// lastReceivers returns the neurons of a network's last layer, or only its motors if there are too many to draw,
// and how many of the network's weights come before theirs.
func lastReceivers(t replay.Trial) (receivers []string, skipped int) {
	a, neurons := t.Network(), t.Neurons()
	end := slices.Index(neurons, "motor_right") + 1
	first, senders := 0, end
	switch a.Topology {
	case neural.Recurrent:
	case neural.CTRNN:
		first = a.Inputs
	case neural.Feedforward:
		sizes := append([]int{a.Inputs}, t.Layers...)
		first, senders = end-neural.Motors, sizes[len(sizes)-1]
	}
	if end > maxNeurons {
		first = end - neural.Motors
	}
	return neurons[first:end], a.Synapses() - (end-first)*senders
}

func (b *builder) weights(all []championReplay) {
	var panels []*panel
	for _, s := range all {
		if s.trial.Controller != neural.Plastic {
			continue
		}
		receivers, skipped := lastReceivers(s.trial)
		chart := figure.Heat{
			Title: name(b.e, s.Condition), X: "Cycle", Y: "Receiving neuron", Scale: "Weight",
			Bands:   each(receivers, func(neuron string) string { return strings.ReplaceAll(neuron, "_", " ") }),
			Columns: [][]float32{s.longest.Weights[skipped:]},
		}
		for _, cycle := range s.longest.Cycles {
			chart.Columns = append(chart.Columns, cycle.Weights[skipped:])
		}
		panels = append(panels, b.panel("weights "+chart.Title, chart.Figure()))
	}
	if len(panels) > 0 {
		b.section("Plastic weights")
		b.figure("How the plastic champions' weights change over an epoch, the longest of those above. Each stripe is a synapse, "+
			"in the band of the neuron that it leads to, with the senders in the neurons' order. Blue excites and vermilion inhibits.", panels...)
	}
}
