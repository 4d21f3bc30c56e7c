package champion

import (
	"context"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/pkg/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// At returns the champion of a generation, for Load to fetch.
func At(condition, replication int, generation uint32) Champion {
	return Champion{Condition: condition, Replication: replication, Generation: &broodv1.Generation{Generation: generation}}
}

// Match returns a soccer team's trial without its seed: against its Opponent, if it has one.
func (c Champion) Match() soccer.Trial {
	if c.Opponent == nil {
		return soccer.Trial{Genome: c.GetChampion()}
	}
	return soccer.Trial{Genome: c.GetChampion(), Opponent: c.Opponent.GetChampion()}
}

// LoadOpponents gives each coevolved champion the latest champion that it met. One of generation 0 met none,
// and gets that generation's.
func LoadOpponents(ctx context.Context, e *results.Experiment, champions []Champion) error {
	var opponents []Champion
	var owners []int
	for i, c := range champions {
		if results.Coevolves(e.Conditions[c.Condition]) {
			opponents = append(opponents, At(e.Facing(c.Condition), c.Replication, max(c.GetGeneration(), 1)-1))
			owners = append(owners, i)
		}
	}
	err := Load(ctx, e, opponents)
	for i, owner := range owners {
		champions[owner].Opponent = &opponents[i]
	}
	return err
}
