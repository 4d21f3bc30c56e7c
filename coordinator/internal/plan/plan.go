// Package plan turns each kind of experiment into one shape for the scheduler: replications that
// offer a step of tasks, take their outputs and give a checkpoint.
package plan

import (
	"bytes"
	"context"
	"fmt"

	"github.com/brood/brood/coordinator/internal/store"
	"github.com/brood/brood/internal/work/problem"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/soccer"
)

// A Plan is an experiment ready to be scheduled. It never changes.
type Plan struct {
	Name         string
	Replications int
	Conditions   []*Condition
	// Definition is the experiment as it is stored.
	Definition []byte
	// ModelVersion is this build's version of the simulator that the plan needs, or 0 for none.
	ModelVersion int

	experiment *experiment.Experiment
}

// A Condition is the work that the replications of one condition share.
type Condition struct {
	Hash, Label string
	// Length is the number of rows that a replication ends with.
	Length int
	// Width is the most tasks that a step has.
	Width int
	// Evaluator is what a worker must offer. It is empty for the built-in simulators.
	Evaluator string
	// TaskPerLane says that a task takes one lane of a vector, so that few cost as much as a full vector.
	TaskPerLane bool
	// Wire is the condition as workers get it.
	Wire []byte
	kind

	settings experiment.Condition
}

// LeastBatch returns the fewest tasks that keep a kernel of so many lanes busy. A smaller batch takes
// nearly as long, so its timing would make the tasks seem slow, and the next batch as small.
func (c *Condition) LeastBatch(lanes int) int {
	// Epochs and games differ in length, so lanes idle at a batch's end unless each has had several.
	const epochs, gamesPerLane = 64, 8
	switch e := c.settings.Evolution; {
	case lanes == 1:
	case c.settings.Census != nil:
		return gamesPerLane * lanes
	case c.TaskPerLane:
		return lanes
	case e.Arena != nil:
		return max(1, epochs/e.Arena.Epochs)
	}
	return 1
}

// A kind is what differs between evolution, soccer and the census.
type kind interface {
	// Resume rebuilds a replication from its checkpoint, which is empty at row 0.
	Resume(replication, rows int, state []byte) (Replication, error)
	// Check refuses an output that no sound worker gives for the input.
	Check(input, output []byte) error
	// Same says whether two checked outputs lead to the same results.
	Same(a, b []byte) bool
	// Answered says whether a checked output came from its evaluator, and is no stand-in for a failure.
	Answered(output []byte) bool
	// Describe names, in the user's words, a task of the step that follows so many rows.
	Describe(rows, task int) string
}

// A Replication advances by steps: a generation, some games or some teams.
type Replication interface {
	// Tasks returns the next step, which does not go beyond length rows.
	Tasks(length int) Tasks
	// Advance takes the outputs of the last Tasks, in their order.
	Advance(outputs [][]byte) (Step, error)
}

// Tasks are evaluations that do not depend on each other.
type Tasks struct {
	Inputs [][]byte
	Seeds  []uint64
}

// A Step is what a replication gains from one round of tasks.
type Step struct {
	// Update holds the new rows and the checkpoint.
	store.Update
	// Evaluated counts the genomes scored or the games played.
	Evaluated int
	// Warning is what the experiment's user should know from now on.
	Warning string
}

// New plans an experiment.
func New(e *experiment.Experiment) (*Plan, error) {
	definition, err := e.Marshal()
	if err != nil {
		return nil, err
	}
	p := &Plan{Name: e.Name, Replications: e.Replications, Definition: definition, experiment: e}
	for _, settings := range e.Conditions {
		c, err := newCondition(e, settings)
		if err != nil {
			return nil, fmt.Errorf("condition %s: %w", settings.Label, err)
		}
		p.Conditions = append(p.Conditions, c)
		switch {
		case settings.Evolution == nil:
			p.ModelVersion = soccer.ModelVersion
		case settings.Evolution.Arena != nil:
			p.ModelVersion = arena.ModelVersion
		}
	}
	return p, nil
}

// Parse plans a stored experiment.
func Parse(definition []byte) (*Plan, error) {
	e, err := experiment.Unmarshal(definition)
	if err != nil {
		return nil, err
	}
	return New(e)
}

// Extend returns the plan that covers both p and asked, which is p itself if asked adds nothing.
func (p *Plan) Extend(asked *Plan) (*Plan, error) {
	merged, changed, err := experiment.Extend(p.experiment, asked.experiment)
	if err != nil || !changed {
		return p, err
	}
	return New(merged)
}

// Alone returns a condition outside any experiment. It checks outputs, but has no replications.
func Alone(settings experiment.Condition) (*Condition, error) { return newCondition(nil, settings) }

func newCondition(e *experiment.Experiment, settings experiment.Condition) (*Condition, error) {
	c := &Condition{Hash: settings.Hash(), Label: settings.Label, Length: settings.Length(), settings: settings}
	switch {
	case settings.Evolution != nil:
		c.kind, c.Width = evolution{e, settings.Evolution}, settings.Evolution.Optimizer.Population
		if external := settings.Evolution.External; external != nil {
			c.Evaluator = external.Evaluator
		}
		// The first population can be large, and only the coordinator reads it.
		lean := *settings.Evolution
		lean.Initial = nil
		settings.Evolution = &lean
	case settings.Soccer != nil:
		c.kind, c.Width, c.TaskPerLane = learning{experiment: e, settings: settings.Soccer.Settings}, 1, true
	default:
		kind := census{experiment: e, points: settings.Census.Points}
		c.kind, c.Width, c.TaskPerLane = kind, kind.teamsPerStep()*kind.gamesPerTeam(), true
	}
	var err error
	c.Wire, err = settings.Marshal()
	return c, err
}

// Reference evaluates one task of a built-in simulator with the plain model, which is the specification.
func (c *Condition) Reference(seed uint64, input []byte) ([]byte, error) {
	evaluator, err := problem.New(c.settings, kernel.Portable)
	if err != nil {
		return nil, err
	}
	outputs, _, err := evaluator.Evaluate(context.Background(), []uint64{seed}, [][]byte{input})
	if err != nil {
		return nil, err
	}
	return outputs[0], nil
}

// exact is the part of a kind whose outputs are all results, and never fail.
type exact struct{}

func (exact) Same(a, b []byte) bool { return bytes.Equal(a, b) }
func (exact) Answered([]byte) bool  { return true }
