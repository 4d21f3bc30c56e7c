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
	// Of a champion, the report shows so many epochs or fixed starts, each for so many cycles at most.
	mostEpochs, mostStarts, mostCycles = 3, 6, 2000
	// mostFrames is what a report's player holds of a scene.
	mostFrames = 1000
	// mostNeurons is the size of the largest network whose weights are all drawn.
	mostNeurons = 24
)

// A showing is a condition's best champion, and some of its epochs.
type showing struct {
	champion.Champion
	trial  replay.Trial
	scenes []Scene
	// longest is the epoch that has the most to show of the weights.
	longest arena.Trace
}

// show replays a condition's best champion: from each fixed start of its world or, without any, on its first epochs.
func (b *builder) show(c champion.Champion) (s showing, err error) {
	s.Champion = c
	if s.trial, err = replay.Own(b.e, c); err != nil {
		return s, err
	}
	s.trial.Cycles = min(s.trial.Cycles, mostCycles)
	stage, err := drawing.Arena(s.trial.Settings)
	if err != nil {
		return s, err
	}
	starts, runs := s.trial.World.FixedStarts(), min(s.trial.Epochs, mostEpochs)
	if len(starts) > 0 {
		runs = min(len(starts), mostStarts)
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

func (b *builder) behaviour(context.Context) error {
	if len(b.robots()) == 0 {
		return nil
	}
	b.section("Behaviour")
	if err := champion.CheckModel(b.e); err != nil {
		b.note("No robot is shown, since %v.", err)
		return nil
	}
	var all []showing
	var scenes []Scene
	for _, condition := range b.robots() {
		s, err := b.show(champion.Best(b.e.Experiment, b.champions([]int{condition})))
		if err != nil {
			return err
		}
		all, scenes = append(all, s), append(scenes, s.scenes...)
	}
	b.text("Each condition is shown by the best of its replications' latest champions. `brood replay %s` plays any other.", b.e.Name)
	if slices.ContainsFunc(b.robots(), func(i int) bool { return b.e.Conditions[i].Evolution.Arena.Resolve().Cycles > mostCycles }) {
		b.note("Long epochs are cut after %s, and their fitness is that of the part shown.", words.Count(mostCycles, "cycle"))
	}
	b.add(block{Player: &player{scenes, mostFrames}})
	for _, conditions := range b.byTask(b.robots()) {
		elsewhere := func(s showing) bool { return !slices.Contains(conditions, s.Condition) }
		if err := b.paths(slices.DeleteFunc(slices.Clone(all), elsewhere)); err != nil {
			return err
		}
	}
	b.weights(all)
	return nil
}

// paths draws a world, and the paths of the champions that evolved in it.
func (b *builder) paths(all []showing) error {
	world := all[0].trial.World
	plan, err := drawing.World(all[0].trial.Settings, figure.Column)
	if err != nil {
		return err
	}
	b.plate(strings.TrimSpace("The world "+world.Name+". "+world.Description), b.panel("world "+world.Name, plan))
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
	if starts := len(world.FixedStarts()); starts > mostStarts {
		from, original = fmt.Sprintf("from the first %d of %d fixed starts", mostStarts, starts), "Figure 8"
	} else if starts > 0 {
		from, original = "from each fixed start", "Figure 8"
	}
	b.plateOfRows(fmt.Sprintf("The champions' paths in %s, %s. A path runs from the dot to the robot, whose line shows where it faces.%s",
		world.Name, from, b.after(original)), rows)
	return nil
}

func (b *builder) weights(all []showing) {
	var panels []*panel
	for _, s := range all {
		if s.trial.Controller != neural.Plastic {
			continue
		}
		neurons := s.trial.Neurons()
		receivers := neurons
		if len(neurons) > mostNeurons {
			receivers = neurons[len(neurons)-neural.Motors:]
		}
		skipped := (len(neurons) - len(receivers)) * len(neurons)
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
		b.plate("How the plastic champions' weights change over an epoch, the longest of those above. Each stripe is a synapse, "+
			"in the band of the neuron that it leads to, with the senders in the neurons' order. Blue excites and vermilion inhibits.", panels...)
	}
}
