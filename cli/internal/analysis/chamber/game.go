package chamber

import (
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/pkg/arena"
)

// A Game is the arena in which a genome drives its robots. With groups, the other group's are there too.
type Game struct {
	arena.Settings
	Side     int
	Opponent []byte
}

// NewGame returns the game of a condition. Only one with groups has a use for the opponent.
func NewGame(c *results.Condition, opponent *champion.Champion) Game {
	g := Game{Settings: c.Arena.Resolve(), Side: c.Side}
	if results.HasGroups(c) {
		g.Opponent = opponent.GetChampion()
	}
	return g
}

// Replay runs one epoch, and returns the trace of all the robots. Its fitness is that of the genome's own,
// and the rest of it is their first's.
func (g Game) Replay(genome []byte, seed uint64, epoch int, start *arena.Pose) (arena.Trace, error) {
	if g.Opponent == nil {
		return arena.Replay(g.Settings, genome, seed, epoch, start)
	}
	var genomes [2][]byte
	genomes[g.Side], genomes[1-g.Side] = genome, g.Opponent
	all, err := arena.Replay(g.Settings, slices.Concat(genomes[:]...), seed, epoch, start)
	if err != nil {
		return all, err
	}
	own := g.Own(all)
	own.Team = all.Team
	return own, nil
}

// Own leaves the other group's robots out of a trace.
func (g Game) Own(all arena.Trace) arena.Trace {
	if g.Opponent == nil {
		return all
	}
	robots := slices.DeleteFunc(slices.Clone(all.Team), func(robot arena.Trace) bool { return robot.Group != g.Side })
	own := robots[0]
	if own.Fitness = all.GroupFitness(g.Side); len(robots) > 1 {
		own.Team = robots
	}
	return own
}
