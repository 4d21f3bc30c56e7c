package chamber

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/society"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/diversity"
	"github.com/brood/brood/pkg/neural"
)

// TeamEpochs is the number of fresh epochs over which a team is measured.
const TeamEpochs = 8

// A Team is what the chamber finds of an evolved team. Each figure is a mean over the epochs.
type Team struct {
	// The Differences and the Hierarchic social entropy are those of the robots, with the weights that they had at an epoch's end.
	Differences [][]float64 `json:"-"`
	Hierarchic  float64     `json:"-"`
	// The baselines are the hierarchic entropy of the same robots after an epoch alone each, and of one robot
	// at as many moments of the epoch's second half. They are measured on the team's own situations.
	Alone float64 `json:"alone_entropy"`
	Self  float64 `json:"self_entropy"`

	Fitness float64 `json:"fitness"`
	// TimeIn has each robot's share of its cycles in each of the Zones.
	Zones  []string    `json:"zones"`
	TimeIn [][]float64 `json:"time_in_zones"`
	// Ranked is set for clones. Their numbers mean nothing from one epoch to the next, so each epoch
	// numbers them by their time in the first zone, most first.
	Ranked bool `json:"ranked"`
}

// TeamOptions say how a team is measured. The zero value gives the defaults, and no baselines.
type TeamOptions struct {
	Epochs    int
	Cycles    int // the most in an epoch's pooled traces
	Method    diversity.Method
	Baselines bool
}

// MeasureTeams measures champions of an experiment side by side. A lone robot is a team of one.
func MeasureTeams(ctx context.Context, e *results.Experiment, champions []champion.Champion, o TeamOptions) ([]Team, error) {
	if err := e.CheckModel(); err != nil {
		return nil, err
	}
	champions = slices.Clone(champions)
	if err := champion.LoadOpponents(ctx, e, champions); err != nil {
		return nil, err
	}
	teams := make([]Team, len(champions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range champions {
		group.Go(func() (err error) {
			of, seed := e.Conditions[c.Condition], e.Replication(c.Replication).TestSeed
			if s := of.Selectors; s != nil {
				teams[i], err = measureSelectors(ctx, *s, c.Match(), seed, o)
				return err
			}
			teams[i], err = measureTeam(ctx, NewGame(of, c.Opponent), c.GetChampion(), seed, o)
			return err
		})
	}
	return teams, group.Wait()
}

// TeamWork estimates the work of measuring one epoch of a team with its baselines, in synapses times cycles.
func TeamWork(c *results.Condition) float64 {
	if s := c.Selectors; s != nil && s.Controller == neural.Plastic {
		return 8 * fresh.GameWork(*s)
	} else if s != nil {
		return 2 * fresh.GameWork(*s)
	}
	s := c.Robot
	robots, cycles := s.RobotCount(), s.LongestEpoch()
	steps := robots*cycles + s.Controllers()*min(robots*cycles, MaxCycles)
	if s.Controller == neural.Plastic {
		steps = 6*robots*cycles + 3*robots*min(robots*cycles, MaxCycles)
	}
	return float64(steps) * float64(max(100, s.Network().Synapses()))
}

// fixedZones returns the zones that name one place in every epoch.
func fixedZones(s arena.Settings) []arena.Zone {
	return slices.DeleteFunc(slices.Clone(s.World.Zones), func(z arena.Zone) bool {
		return len(s.Tasks) > 1 || z.Name == "" || z.For != "" || z.Round != "" || z.Radius == 0 && z.Size == arena.Point{}
	})
}

// measureTeam plays the first epochs of the trials with the given seeds.
func measureTeam(ctx context.Context, game Game, genome []byte, seed func(trial int) uint64, o TeamOptions) (Team, error) {
	s := game.InGroup(game.Side)
	zones := fixedZones(s)
	var epochs []Team
	for i := range cmp.Or(o.Epochs, TeamEpochs) {
		trialSeed, epoch := seed(i/s.Epochs), i%s.Epochs
		trace, err := game.Replay(genome, trialSeed, epoch, nil)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return Team{}, err
		}
		c, err := newTeamChamber(s, genome, game.Own(trace), o)
		if err != nil {
			return Team{}, err
		}
		t := Team{Fitness: trace.Fitness, TimeIn: c.timeIn(zones)}
		if t.Differences, t.Hierarchic, err = c.measure(c.team()); err != nil {
			return t, err
		}
		// Static weights are the same whatever a robot has lived through.
		if t.Alone = t.Hierarchic; o.Baselines && s.Controller == neural.Plastic {
			if t.Alone, t.Self, err = c.baselines(trialSeed, epoch, i%len(c.robots)); err != nil {
				return t, err
			}
		}
		epochs = append(epochs, t)
	}
	mean := meanTeam(epochs)
	mean.Zones, mean.Ranked = make([]string, len(zones)), s.Team == arena.Clones && len(zones) > 0
	for i, z := range zones {
		mean.Zones[i] = z.Name
	}
	return mean, nil
}

func meanTeam(epochs []Team) Team {
	mean := func(of func(Team) float64) float64 {
		values := make([]float64, len(epochs))
		for i, t := range epochs {
			values[i] = of(t)
		}
		return stats.Mean(values)
	}
	meanMatrix := func(of func(Team) [][]float64) (matrix [][]float64) {
		for i, row := range of(epochs[0]) {
			matrix = append(matrix, make([]float64, len(row)))
			for k := range row {
				matrix[i][k] = mean(func(t Team) float64 { return of(t)[i][k] })
			}
		}
		return matrix
	}
	return Team{
		Differences: meanMatrix(func(t Team) [][]float64 { return t.Differences }), TimeIn: meanMatrix(func(t Team) [][]float64 { return t.TimeIn }),
		Hierarchic: mean(func(t Team) float64 { return t.Hierarchic }), Fitness: mean(func(t Team) float64 { return t.Fitness }),
		Alone: mean(func(t Team) float64 { return t.Alone }), Self: mean(func(t Team) float64 { return t.Self }),
	}
}

// metrics returns the castes of the team's mean differences at ε, with its mean hierarchic entropy.
func (t Team) metrics(epsilon float64, method diversity.Method) (society.Metrics, error) {
	robots, err := diversity.FromMatrix(t.Differences)
	if err != nil {
		return society.Metrics{}, err
	}
	metrics, err := society.Named{Society: robots, Names: society.Numbered(robots.Len())}.Measure(epsilon, method)
	metrics.HierarchicEntropy = t.Hierarchic
	return metrics, err
}

// Castes returns the number of each robot's caste at the end of a replayed epoch. Two robots share a caste unless they
// differ by more than any one robot did from itself. Where castes overlap, a robot gets the first of them.
func Castes(s arena.Settings, genome []byte, trace arena.Trace) ([]int, error) {
	numbers := make([]int, len(trace.Robots()))
	if len(numbers) == 1 {
		return numbers, nil
	}
	c, err := newTeamChamber(s, genome, trace, TeamOptions{})
	if err != nil {
		return nil, err
	}
	var epsilon float64
	for robot := 0; robot < len(numbers) && s.Controller == neural.Plastic; robot++ {
		itself, err := c.expose(c.moments(robot, 2))
		if err != nil {
			return nil, err
		}
		epsilon = max(epsilon, itself.Difference(0, 1))
	}
	robots, err := c.expose(c.team())
	if err != nil {
		return nil, err
	}
	castes, err := robots.Castes(epsilon, diversity.Greedy)
	for robot := range numbers {
		numbers[robot] = slices.IndexFunc(castes, func(caste diversity.Caste) bool { return slices.Contains(caste, robot) })
	}
	return numbers, err
}
