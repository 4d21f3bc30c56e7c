package chamber

import (
	"cmp"
	"context"

	"github.com/brood/brood/pkg/diversity"
	"github.com/brood/brood/pkg/neural"
	"github.com/brood/brood/pkg/soccer"
)

// measureSelectors is measureTeam for soccer, where the differences are Balch's own, from 0 to 2.
func measureSelectors(ctx context.Context, s soccer.Evolved, trial soccer.Trial, seed func(trial int) uint64, o TeamOptions) (Team, error) {
	entropy := func(robots *diversity.Society, err error) (float64, error) {
		if err != nil {
			return 0, err
		}
		return robots.HierarchicEntropy(cmp.Or(o.Method, robots.DefaultMethod()))
	}
	games := make([]Team, cmp.Or(o.Epochs, TeamEpochs))
	for i := range games {
		trial.Seed = seed(i / s.Epochs)
		c, err := s.NewChamber(ctx, trial, i%s.Epochs, max(1, cmp.Or(o.Cycles, MaxCycles)/soccer.TeamSize))
		if err != nil {
			return Team{}, err
		}
		t := &games[i]
		robots, err := c.Team()
		if t.Hierarchic, err = entropy(robots, err); err != nil {
			return Team{}, err
		}
		t.Differences, t.Fitness, t.Alone = robots.Matrix(), s.Fitness([]soccer.Game{c.Game}), t.Hierarchic
		if !o.Baselines || s.Controller == neural.Static {
			continue
		}
		if t.Alone, err = entropy(c.Alone(ctx)); err != nil {
			return Team{}, err
		}
		if t.Self, err = entropy(c.Self(ctx, i%soccer.TeamSize)); err != nil {
			return Team{}, err
		}
	}
	mean := meanTeam(games)
	mean.Zones, mean.TimeIn = []string{}, make([][]float64, soccer.TeamSize)
	for robot := range mean.TimeIn {
		mean.TimeIn[robot] = []float64{}
	}
	return mean, nil
}
