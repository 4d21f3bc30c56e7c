package report

import (
	"context"
	"slices"

	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/analysis/stats"
	"github.com/brood/brood/internal/present/figure"
	"github.com/brood/brood/internal/present/table"
	"github.com/brood/brood/pkg/evolve"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

type generation = *broodv1.Generation

func (b *builder) generations(condition int) [][]generation {
	return each(b.history[condition], func(r results.Replication) []generation { return r.Generations })
}

func (b *builder) minimises(condition int) bool {
	return b.e.Conditions[condition].Evolution.Optimizer.Direction == evolve.Minimize
}

// envelope returns the best of all replications, the mean and the worst of all, at each generation.
func (b *builder) envelope(condition int) figure.Series {
	rows, best, worst := b.generations(condition), slices.Max[[]float64], slices.Min[[]float64]
	if b.minimises(condition) {
		best, worst = worst, best
	}
	return figure.Series{Lines: [][]float64{
		across(rows, generation.GetBest, best), across(rows, generation.GetMean, stats.Mean), across(rows, generation.GetWorst, worst),
	}}
}

// after credits a figure to van Lankveld et al., if any condition has robots.
func (b *builder) after(figures string) string {
	if len(b.robots()) == 0 {
		return ""
	}
	return " After " + figures + " of van Lankveld, de Croon and Tuyls."
}

func (b *builder) fitness(context.Context) error {
	b.section("Fitness")
	chart := figure.Lines{X: "Generation", Y: "Fitness"}
	if len(b.robots()) == len(b.shown) {
		chart.Include = []float64{0}
	}
	switch minimising := len(slices.DeleteFunc(slices.Clone(b.shown), func(i int) bool { return !b.minimises(i) })); {
	case minimising == len(b.shown):
		chart.Y = "Fitness, minimised"
	case minimising > 0:
		b.text("Lower fitness is better where the direction is `minimize`.")
	}
	b.plate("Fitness by generation. Each condition has three lines: the best individual of all replications (thick), the mean, and the worst of all."+
		b.after("Figures 5 and 7"), b.charts("fitness", chart, b.envelope)...)
	chart.Y = "Mean best f" + chart.Y[1:]
	b.plate("The best fitness of each generation. "+b.spread()+b.after("Figure 9"),
		b.charts("mean best", chart, func(condition int) figure.Series {
			return meanAndDeviation(b.generations(condition), generation.GetBest)
		})...)
	b.failures()
	return nil
}

func (b *builder) failures() {
	t := table.New("Condition", "Failed", "Of", "Share")
	for _, condition := range b.shown {
		var failed, all uint64
		for _, rows := range b.generations(condition) {
			for _, g := range rows {
				failed, all = failed+uint64(g.GetFailed()), all+uint64(b.e.Conditions[condition].Evolution.Optimizer.Population)
			}
		}
		if failed > 0 {
			t.Add(b.e.Conditions[condition].Label, failed, all, table.Percent(float64(failed)/float64(all)))
		}
	}
	if len(t.Rows) > 0 {
		b.note("Some individuals got no fitness from their evaluator. They ranked last, and count in none of the lines.")
		b.table(t)
	}
}
