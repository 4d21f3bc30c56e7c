package fresh

import (
	"context"
	"math"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// teamTrials plays learned teams with their policies fixed. A trial is one game.
type teamTrials struct{}

func (teamTrials) subjects(_ context.Context, _ *session, history [][]results.Replication, choice champion.Choice) (Selection, error) {
	var teams []Subject
	for condition, replication := range choice.Replications(history) {
		r := history[condition][replication]
		for game, to := choice.Rows(r.Len()); game < to; game++ {
			teams = append(teams, Subject{
				Condition: condition, Replication: replication, Row: uint32(game), Team: r.Rows[game].GetGame().GetPolicies(),
				Recorded: r.First(game + 1).RecentShare(),
			})
		}
	}
	return Selection{Subjects: teams}, nil
}

func (teamTrials) vary(c, changed *results.Condition) (variant, error) {
	before, after := match(c), match(changed)
	// Another model brings other defaults for the learner, which the user has not asked for.
	sameLearning, err := c.With([]string{"model=" + changed.Rules.Model.String()})
	if err != nil {
		sameLearning = c.Condition // its other rules do not suit that model, unless the user changes them too
	}
	learning := func(c experiment.Condition) *setting.Node {
		return setting.Joined(setting.ByName, c.Search, c.Problem).Without(append(setting.Keys(changed.Rules), "points")...)
	}
	if !learning(changed.Condition).Equal(learning(sameLearning)) {
		return variant{}, usage.Errorf("--set changes how the teams of %s learn, and in a test they do not: change the opponent, "+
			"the rules or the points. For an earlier team, use --game", c.ShownLabel())
	}
	return variant{Condition: changed, posed: experiment.Matches(*changed.Rules), changes: changesBetween(before, after)}, nil
}

// match returns the settings that a game between fixed teams depends on.
func match(c *results.Condition) *setting.Node {
	return setting.Merge(setting.Merge().With("points", setting.Encode(c.Points)), setting.Encode(c.Rules)).
		With("model", setting.Encode(c.Rules.Model.String())) // An encoding leaves out the oldest.
}

func (teamTrials) settings(c *results.Condition) *setting.Node { return match(c) }

func (teamTrials) addTrial(request *broodv1.EvaluateRequest, v variant, subject Subject) {
	request.Fixtures = append(request.Fixtures, &broodv1.Fixture{Team: subject.Team, Points: uint32(v.Points)})
}

// summarise gives the share of all the points, as a team's recorded share does, and its deviation from game to game.
func (teamTrials) summarise(answer *broodv1.EvaluateResponse, from, to int) *broodv1.Test {
	var scored, conceded uint64
	var shares []float64
	for _, game := range answer.GetGames()[from:to] {
		scored, conceded = scored+uint64(game.GetScored()), conceded+uint64(game.GetConceded())
		if share := search.Share(game.GetScored(), game.GetConceded()); !math.IsNaN(share) {
			shares = append(shares, share)
		}
	}
	return &broodv1.Test{
		Trials: uint32(to - from), Fitness: search.Share(scored, conceded), Deviation: stats.Deviation(shares),
		Series: []*broodv1.Metric{{Name: "conceded", Value: float64(conceded)}, {Name: "scored", Value: float64(scored)}},
	}
}
