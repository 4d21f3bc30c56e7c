package report

import (
	"context"
	"fmt"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/drawing"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/search"
	"github.com/brood/brood/pkg/soccer"
)

func playsSimpleSoccer(c *results.Condition) bool {
	return results.PlaysSoccer(c) && c.Rules.Model == soccer.Simple
}

func (b *builder) learning(_ context.Context, conditions []int) error {
	b.section("Learning")
	curves := func(name, column string) []*panel {
		chart, series := chartOf(b.e.Conditions[conditions[0]].Column(column))
		return b.curves(name, chart, func(condition int, _ sampler) figure.Series { return meanAndDeviation(series, b.history[condition]) })
	}
	scores := curves("score", "share")
	var panels []*panel
	for i, entropy := range curves("entropy", "entropy") {
		panels = append(panels, scores[i], entropy)
	}
	b.figure("The learners' share of the points in each game, and the social entropy of their policies after it: 0 bits for four alike, "+
		"2 for four different ones, and 1.68 on average for four drawn at random. "+b.spread(meansCaption), panels...)
	return nil
}

// castes writes a team's castes, as in "3 × gm, 1 × gb".
func castes(team soccer.Team) string {
	var parts []string
	for _, caste := range bySize(team) {
		parts = append(parts, fmt.Sprintf("%d × %s", len(caste), team[caste[0]]))
	}
	return strings.Join(parts, ", ")
}

// A table with more rows than longTable is folded.
const longTable = 30

func (b *builder) learnedTeams(_ context.Context, conditions []int) error {
	b.section("Teams")
	t := table.New("Condition", "Replication", "Policies", "Castes", "Entropy (bits)", "Share of points", "Last change")
	for _, condition := range conditions {
		for replication, r := range b.history[condition] {
			if r.Len() == 0 {
				continue
			}
			last := r.Last().GetGame()
			team, err := soccer.ParseTeam(last.GetPolicies())
			if err != nil {
				return err
			}
			t.Add(b.e.Conditions[condition].Label, replication, team.String(), castes(team), last.GetEntropy(), table.Percent(r.RecentShare()), r.LastChange())
		}
	}
	b.text("Each team after its latest game. %s", drawing.PolicyKey)
	if len(t.Rows) > longTable {
		b.fold(fmt.Sprintf("All %d teams", len(t.Rows)), tabulate(t))
	} else {
		b.table(t)
	}
	b.add(block{Aside: fmt.Sprintf("The share is over a team's last games, up to %d. A team whose policies last changed in a late game has not converged.", results.RecentGames)})
	return nil
}

// bestTeams is how many of a census are listed.
const bestTeams = 10

func (b *builder) standings(_ context.Context, conditions []int) error {
	b.section("Does diversity win games?")
	for _, condition := range conditions {
		standings := results.Rank(b.history[condition]...)
		title := name(b.e, condition)
		if len(b.e.Conditions) > 1 {
			b.add(block{Heading: title})
		}
		b.text("%s", standings.Verdict())
		if len(standings) == 0 {
			continue
		}
		levels := table.New("Entropy (bits)", "Teams", "Mean share", "Best team", "Its score")
		for _, level := range standings.Levels() {
			best := level[0]
			levels.Add(best.Entropy, len(level), table.Percent(level.MeanShare()), best.Team, table.Shown{Value: best.Lead(), Text: best.Score()})
		}
		b.figure(fmt.Sprintf("Score against entropy, for %s against %s. Four robots have one of five entropies, so the dots are spread sideways. "+
			"The best is the one with the greatest goal difference.",
			words.Count(len(standings), "team"), b.e.Conditions[condition].Rules.Opponent), b.panel("census "+title, standingsChart(title, standings)))
		b.table(levels)
		best := table.New("Place", "Team", "Entropy (bits)", "Scored", "Conceded", "Share of points")
		for i, s := range standings[:min(len(standings), bestTeams)] {
			best.Add(standings.Place(i), s.Team, s.Entropy, s.Scored, s.Conceded, table.Percent(s.Share()))
		}
		b.text("The best teams:")
		b.table(best)
	}
	b.add(block{Aside: "Teams are ranked by goal difference, and equal ones share a place. Their share would mislead, since a team whose games keep stalling can have a high share of very few points. " +
		"A team without any goal for or against is left out. " + drawing.PolicyKey})
	return nil
}

func standingsChart(title string, standings results.Standings) figure.Figure {
	chart := figure.Clouds{Title: title, X: axisLabel(search.EntropyColumn), Y: axisLabel(search.ShareColumn), Include: []float64{0, 100}}
	for _, level := range standings.Levels() {
		shares := each(level, func(s results.Standing) float64 { return 100 * s.Share() })
		chart.Clouds = append(chart.Clouds, figure.Cloud{X: level[0].Entropy, First: level[0].Team, Values: shares})
	}
	return chart.Figure()
}
