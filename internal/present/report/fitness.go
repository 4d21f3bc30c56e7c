package report

import (
	"context"
	"slices"

	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/present/figure"
	"github.com/brood/brood/internal/present/table"
)

// credit attributes a figure to van Lankveld et al., if any condition has robots.
func (b *builder) credit(figures string) string {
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
	switch minimising := len(slices.DeleteFunc(slices.Clone(b.shown), func(i int) bool { return !b.e.Minimises(i) })); {
	case minimising == len(b.shown):
		chart.Y = "Fitness, minimised"
	case minimising > 0:
		b.text("Lower fitness is better where the direction is `minimize`.")
	}
	b.figure("Fitness by generation. Each condition has three lines: the best individual of all replications (thick), the mean, and the worst of all."+
		b.credit("Figures 5 and 7"), b.charts("fitness", chart, func(condition int) figure.Series {
		return figure.Series{Lines: b.e.Envelope(condition, b.history[condition])}
	})...)
	chart.Y = "Mean best f" + chart.Y[1:]
	b.figure("The best fitness of each generation. "+b.spreadCaption()+b.credit("Figure 9"),
		b.charts("mean best", chart, func(condition int) figure.Series {
			return meanAndDeviation(results.Best, b.history[condition])
		})...)
	b.failures()
	return nil
}

func (b *builder) failures() {
	t := table.New("Condition", "Failed", "Of", "Share")
	for _, condition := range b.shown {
		if o := b.e.EvolutionOutcome(condition, b.history[condition]); o.Failed > 0 {
			t.Add(b.e.Conditions[condition].Label, o.Failed, o.Individuals, table.Percent(float64(o.Failed)/float64(o.Individuals)))
		}
	}
	if len(t.Rows) > 0 {
		b.note("Some individuals got no fitness from their evaluator. They ranked last, and count in none of the lines.")
		b.table(t)
	}
}
