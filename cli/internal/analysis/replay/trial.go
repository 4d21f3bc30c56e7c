// Package replay plays champions and teams again on the plain models.
package replay

import (
	"fmt"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/chamber"
	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/arena"
)

// A Trial is one evaluation of a genome.
type Trial struct {
	// Settings are those of the genome's own robots.
	arena.Settings
	// Groups is nil unless another group shares the arena.
	Groups *chamber.Game
	Genome []byte
	Seed   uint64
	// Start, unless it is nil, replaces the pose that each epoch would draw.
	Start *arena.Pose
}

// Own returns the trial that earned a champion its recorded fitness. Under groups it has only the first opponent.
func Own(e *results.Experiment, c champion.Champion) (Trial, error) {
	of := e.Conditions[c.Condition]
	if of.Arena == nil {
		return Trial{}, fmt.Errorf("there is no robot to show: only the evaluator %s knows what the genomes of %s do", of.Task, e.Name)
	}
	return trialOf(of, c, Seed(e, c)), e.CheckModel()
}

func trialOf(of *results.Condition, c champion.Champion, seed uint64) Trial {
	t := Trial{Settings: of.Robot.Resolve(), Genome: c.GetChampion(), Seed: seed}
	if results.HasGroups(of) {
		t.Groups = new(chamber.NewGame(of, c.Opponent))
	}
	return t
}

// Game returns the trial's arena, with all its robots.
func (t Trial) Game() chamber.Game {
	if t.Groups == nil {
		return chamber.Game{Settings: t.Settings}
	}
	game := *t.Groups
	game.Cycles = t.Cycles // which a reader may have cut
	return game
}

// Epoch runs one epoch.
func (t Trial) Epoch(epoch int) (arena.Trace, error) {
	return t.Game().Replay(t.Genome, t.Seed, epoch, t.Start)
}

// WorldOf returns the world that a trace of the trial ran in.
func (t Trial) WorldOf(trace arena.Trace) arena.World { return t.InEpoch(trace.Epoch).World }

// Castes returns the number of each robot's caste at the end of one of the trial's epochs.
// Groups are told apart by themselves, and have none.
func (t Trial) Castes(trace arena.Trace) ([]int, error) {
	if t.Groups != nil {
		return make([]int, len(trace.Team)), nil
	}
	return chamber.Castes(t.Settings, t.Genome, trace)
}

// Longest returns the trace of the robot that stayed longest in the arena.
func Longest(trace arena.Trace) arena.Trace {
	return slices.MaxFunc(trace.Robots(), func(a, b arena.Trace) int { return len(a.Cycles) - len(b.Cycles) })
}

// From returns the trial in its world with only one of the fixed starts left, so that every epoch has
// that start's pose and its lamps. Of several tasks it keeps the first.
func (t Trial) From(start int) (Trial, error) {
	t.Settings = t.InEpoch(0)
	fixed := slices.DeleteFunc(slices.Clone(t.World.Starts), func(s arena.Start) bool {
		return len(arena.World{Starts: []arena.Start{s}}.FixedStarts()) == 0
	})
	if start >= len(fixed) {
		return t, fmt.Errorf("%s has %s, counted from 0", words.Printable(t.World.Name), words.Count(len(fixed), "fixed start"))
	}
	t.World.Starts = fixed[start : start+1]
	return t, nil
}

// Neurons names the network's neurons, in order.
func (t Trial) Neurons() []string { return t.Network().Names(t.Inputs()) }
