package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/present/drawing"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/pkg/soccer"
)

// evolvedGames shows the opening of a game for each condition's champion with the best recorded fitness.
func (b *builder) evolvedGames(ctx context.Context, conditions []int) error {
	var scenes []Scene
	var panels []*panel
	for _, condition := range b.simulable(conditions) {
		champions := slices.DeleteFunc(slices.Clone(b.selected.Champions), func(c champion.Champion) bool { return c.Condition != condition })
		if len(champions) == 0 || len(scenes) == maxGames {
			continue
		}
		best := champions[0]
		for _, c := range champions {
			if b.e.Conditions[condition].Better(c.GetBest(), best.GetBest()) {
				best = c
			}
		}
		scene, err := b.evolvedOpening(ctx, best)
		if err != nil {
			return err
		}
		title, moment := name(b.e, condition), min(scene.Frame(snapshotSeconds), scene.Ending)
		scenes, panels = append(scenes, scene), append(panels, b.panel("game "+title, scene.Still(title, figure.Column, moment)))
	}
	if len(scenes) > 0 {
		b.section("Play")
		b.figure("Each condition's champion with the best recorded fitness, early in a fresh game. "+
			"The team is blue and defends the left goal; paths run from the kick-off.", panels...)
		b.evolvedPlayer(scenes)
	}
	return nil
}

// evolvedOpening plays a champion's first points, in the first of some games that has a goal.
func (b *builder) evolvedOpening(ctx context.Context, c champion.Champion) (_ Scene, err error) {
	s := *b.e.Conditions[c.Condition].Selectors
	s.Soccer.Points, s.Soccer.StepsPerPoint = pointsShown, min(s.Soccer.StepsPerPoint, stepsShown/pointsShown)
	trial, lineup := c.Match(), drawing.Networks("evolved")
	if c.Opponent != nil {
		lineup = drawing.Champions(c.GetGeneration(), c.Opponent.GetGeneration())
	}
	var frames []soccer.Frame
	for ; trial.Seed < gamesTried && !hasGoal(frames); trial.Seed++ {
		if _, frames, err = s.Replay(ctx, trial, 0); err != nil {
			return Scene{}, err
		}
	}
	last := frames[len(frames)-1]
	film := drawing.Match(drawing.Pitch(s.Soccer.Rules), s.Soccer.Rules, lineup, frames)
	return Scene{Champion(b.e, c), fmt.Sprintf("%s, to %d:%d", name(b.e, c.Condition), last.Scored, last.Conceded), film}, b.e.CheckModel()
}

func (b *builder) evolvedPlayer(scenes []Scene) {
	b.text("Of up to %d openings, this is the first with a goal for either side. `brood replay %s` plays whole games.", gamesTried, b.e.Name)
	b.add(block{Player: &player{scenes, stepsShown / 2}})
}
