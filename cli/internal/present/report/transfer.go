package report

import (
	"context"
	"fmt"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/comparison"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/summary"
	"github.com/brood/brood/cli/internal/present/table"
)

// robots returns the shown conditions that have a built-in robot, and not an external evaluator.
func (b *builder) robots() []int { return b.e.Where(b.shown, results.HasRobots) }

// simulable returns some conditions, or none if this program cannot run them as they ran in the search.
func (b *builder) simulable(conditions []int) []int {
	if b.e.CheckModel() != nil {
		return nil
	}
	return conditions
}

func (b *builder) transfer(ctx context.Context, _ []int) error {
	robots := b.simulable(b.robots())
	stored, err := b.storedTests(ctx)
	if err != nil || len(robots) == 0 && len(stored.Rows) == 0 {
		return err
	}
	b.section("Transfer")
	if err := b.darkerWalls(ctx, robots); err != nil {
		return err
	}
	if len(stored.Rows) > 0 {
		tests := "tests of the champions"
		if b.e.Any(results.HasGames) {
			tests = "fresh games of the final teams, with their policies fixed,"
		}
		b.text("These %s were stored by `brood test --set`.", tests)
		b.table(stored)
	}
	return b.sweeps(ctx)
}

// darker returns the override that makes a condition's walls 30% darker, as the paper does.
func (b *builder) darker(condition int) string {
	return fmt.Sprintf("wall_brightness=%.6g", 0.7*b.e.Conditions[condition].Arena.WallBrightness)
}

func (b *builder) darkerWalls(ctx context.Context, conditions []int) error {
	if len(conditions) == 0 {
		return nil
	}
	tester := fresh.Tester{Reuse: true, Trials: fresh.DefaultTrials}
	for _, changes := range []string{"", b.darker(conditions[0])} {
		if affordable, err := comparison.Affordable(ctx, b.e, tester, b.subjects(conditions...), changes); err != nil || !affordable {
			b.note("The test with darker walls would take long, and is left to `brood test %s --set %s`.", b.e.Name, b.darker(conditions[0]))
			return err
		}
	}
	b.text("The champions meet walls that are 30%% darker than those they evolved with, on the same %d fresh trials as with their own walls.", tester.Trials)
	t := table.New("Condition", "Recorded", "Own walls", "Darker walls", "Change (95% interval)")
	own, dark := figure.Styles[2], figure.Styles[3]
	var panels []*panel
	for _, sameTask := range b.byTask(conditions) {
		chart := figure.Dots{Title: b.task(sameTask[0]), X: "Fresh fitness", Legend: []figure.Key{
			{Label: "own walls", Style: own, Bare: true}, {Label: "darker walls", Style: dark, Bare: true},
		}}
		for _, condition := range sameTask {
			champions := b.subjects(condition)
			before, err := tester.Test(ctx, b.e, champions, nil)
			if err != nil {
				return err
			}
			after, err := tester.Test(ctx, b.e, champions, []string{b.darker(condition)})
			if err != nil {
				return err
			}
			for _, s := range fresh.Summarise(before, after) {
				t.Add(b.e.Conditions[condition].Label, s.Recorded, s.Fresh.Value, s.Changed.Value, summary.Estimate(s.ShownEffect()))
				chart.Rows = append(chart.Rows, figure.Row{Label: nameInTask(b.e, condition), Samples: []figure.Sample{
					{Style: own, Values: each(before, fresh.Score.GetFitness), Mean: s.Fresh},
					{Style: dark, Values: each(after, fresh.Score.GetFitness), Mean: s.Changed},
				}})
			}
		}
		if chart.Rows != nil {
			panels = append(panels, b.panel("transfer "+chart.Title, chart.Figure()))
		}
	}
	b.figure("The transfer test. A dot is a replication's champion; "+b.meanMark(), panels...)
	b.table(t)
	b.add(block{Aside: "Means over replications. The recorded fitness is the best of a population's noisy scores, which luck inflates. The change is paired by champion."})
	return nil
}

// maxStoredTests bounds their table.
const maxStoredTests = 200

// storedTests sums up the user's own transfer tests of the final champions or teams.
func (b *builder) storedTests(ctx context.Context) (*table.Table, error) {
	score := b.e.Records().Score
	measure := strings.TrimSuffix(score.Words()+", "+score.Unit, ", ")
	transfers, err := fresh.Transfers(ctx, b.e, b.selected.Subjects)
	t := table.New("Condition", "Changes", "n", "Trials", "Mean "+measure+" (95% interval)")
	for _, s := range transfers[:min(len(transfers), maxStoredTests)] {
		mean, _ := stats.Bootstrap(inUnit(score, s.Fitness))
		t.Add(b.e.Conditions[s.Condition].Label, table.Label(s.Changes), len(s.Fitness), s.Trials, summary.Estimate(mean))
	}
	return t, err
}
