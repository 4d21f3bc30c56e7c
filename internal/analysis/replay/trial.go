// Package replay plays champions and teams again on the plain models, and tabulates what they do.
package replay

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/present/table"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/neural"
)

// A Trial is one evaluation of a genome.
type Trial struct {
	arena.Settings
	Genome []byte
	Seed   uint64
	// Start, unless it is nil, replaces the pose that each epoch would draw.
	Start *arena.Pose
}

// Own returns the trial that earned a champion its recorded fitness.
func Own(e *results.Experiment, c champion.Champion) (Trial, error) {
	evolution := e.Conditions[c.Condition].Evolution
	if evolution.Arena == nil {
		return Trial{}, fmt.Errorf("there is no robot to show: only the evaluator %s knows what the genomes of %s do", evolution.External.Evaluator, e.Name)
	}
	seed := e.TrialSeed(c.Replication, int(c.GetGeneration()), int(c.GetChampionIndex()))
	return Trial{Settings: evolution.Arena.Resolve(), Genome: c.GetChampion(), Seed: seed}, champion.CheckModel(e)
}

// Epoch runs one epoch.
func (t Trial) Epoch(epoch int) (arena.Trace, error) {
	return arena.Replay(t.Settings, t.Genome, t.Seed, epoch, t.Start)
}

// From returns the trial in its world with only one of the fixed starts left, so that every epoch has
// that start's pose and its lamps.
func (t Trial) From(start int) (Trial, error) {
	fixed := slices.DeleteFunc(slices.Clone(t.World.Starts), func(s arena.Start) bool {
		return len(arena.World{Starts: []arena.Start{s}}.FixedStarts()) == 0
	})
	if start >= len(fixed) {
		return t, fmt.Errorf("%s has %s, counted from 0", table.Printable(t.World.Name), table.Count(len(fixed), "fixed start"))
	}
	t.World.Starts = fixed[start : start+1]
	return t, nil
}

// Neurons names the network's neurons, in order.
func (t Trial) Neurons() []string {
	names := t.World.Sensors.Names()
	for i := range t.Hidden {
		names = append(names, "hidden_"+strconv.Itoa(i))
	}
	return append(names, "motor_left", "motor_right")
}

// Columns names what Tabulate writes.
func (t Trial) Columns() []string {
	neurons := t.Neurons()
	columns := slices.Concat([]string{"epoch", "cycle", "x", "y", "heading", "fitness", "touched"},
		t.World.Sensors.Names(), neurons[len(neurons)-neural.Motors:])
	for i := range t.World.Lamps {
		columns = append(columns, "lamp_"+strconv.Itoa(i))
	}
	for _, to := range neurons {
		for _, from := range neurons {
			columns = append(columns, "w_"+from+"_to_"+to)
		}
	}
	return columns
}

// Tabulate writes a row for each cycle of an epoch: what the robot sensed and did, and where that left it.
func (t Trial) Tabulate(out table.Writer, epoch int, trace arena.Trace) error {
	// A long trace of a large network renews its weights only now and then, so the network is run again.
	network, err := neural.Develop(t.Network(), t.Genome)
	if err != nil {
		return err
	}
	network.Reset(trace.NetworkSeed)
	var row []any
	for cycle, c := range trace.Cycles {
		row = append(row[:0], epoch, cycle, float32(c.Pose.X), float32(c.Pose.Y), float32(c.Pose.Heading), c.Fitness, c.Touched)
		for _, input := range c.Inputs {
			row = append(row, input)
		}
		row = append(row, c.Left, c.Right)
		for i := range t.World.Lamps {
			row = append(row, c.Lit.Has(i))
		}
		network.Step(c.Inputs)
		for _, weight := range network.Weights() {
			row = append(row, weight)
		}
		if err := out.Write(row); err != nil {
			return err
		}
	}
	return nil
}
