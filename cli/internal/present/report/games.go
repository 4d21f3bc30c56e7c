package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/present/drawing"
	"github.com/brood/brood/internal/words"
)

// groupGames shows the best champion of each group against early, middle and late champions of the other.
func (b *builder) groupGames(ctx context.Context, conditions []int) error {
	if conditions = b.simulable(conditions); conditions == nil {
		return nil
	}
	b.section("Games")
	var all []Scene
	var rows []panelRow
	for _, condition := range conditions {
		best, err := b.fittest(ctx, condition)
		if err != nil {
			return err
		}
		scenes, err := b.meetPastChampions(ctx, best)
		if err != nil {
			return err
		}
		row := panelRow{Title: Champion(b.e, best), Narrow: true}
		for i, s := range scenes {
			row.Panels = append(row.Panels, b.panel(fmt.Sprint("game ", s.Group, " ", i), s.Still(s.Name, drawing.Narrow, s.Ending)))
		}
		all, rows = append(all, scenes...), append(rows, row)
	}
	b.text("Each group is shown by the best of its replications' champions, against champions of its own replication. "+
		"`brood replay %s` plays any other pair.", b.e.Name)
	b.noteCutEpochs()
	b.add(block{Player: &player{all, maxFrames}})
	for _, ofTask := range b.byTask(conditions) {
		if err := b.AddPlan(b.e.Conditions[ofTask[0]].Arena.InEpoch(0)); err != nil {
			return err
		}
	}
	b.figureOfRows("One epoch of each champion against three generations of the other group, with its own fitness. "+
		"A path runs from the dot to the robot, whose line shows where it faces.", rows)
	return nil
}

// meetPastChampions plays the first epoch of a champion's trial against the first, the middle and the latest that it
// could have met.
func (b *builder) meetPastChampions(ctx context.Context, c champion.Champion) (scenes []Scene, _ error) {
	latest := c.Opponent.GetGeneration()
	opponents := each(slices.Compact([]uint32{0, latest / 2, latest}), func(generation uint32) champion.Champion {
		return champion.At(c.Opponent.Condition, c.Replication, generation)
	})
	if err := champion.Load(ctx, b.e, opponents); err != nil {
		return nil, err
	}
	for _, opponent := range opponents {
		c.Opponent = &opponent
		trial, err := b.shownTrial(c)
		if err != nil {
			return nil, err
		}
		trace, err := trial.Epoch(0)
		if err != nil {
			return nil, err
		}
		film, err := drawing.Trial(trial, trace)
		if err != nil {
			return nil, err
		}
		title := fmt.Sprintf("Against generation %d: %s", opponent.GetGeneration(), words.Round(trace.Fitness))
		scenes = append(scenes, Scene{name(b.e, c.Condition), title, film})
	}
	return scenes, nil
}
