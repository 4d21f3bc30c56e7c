package report

import (
	"context"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/table"
)

// credit attributes a figure to van Lankveld et al., if any condition has robots.
func (b *builder) credit(figures string) string {
	if len(b.robots()) == 0 {
		return ""
	}
	return " After " + figures + " of van Lankveld, de Croon and Tuyls."
}

const (
	envelopeCaption = "Each condition has three lines: the best individual of all replications (thick), the mean, and the worst of all."
	reachedCaption  = "The share of the replications that have reached the target."
)

var reachedChart = figure.Lines{Y: "At the target (%)", Include: []float64{0, 100}}

func (b *builder) fitness(context.Context, []int) error {
	b.section("Fitness")
	label := b.scoreName()
	var chart figure.Lines
	if len(b.e.Where(b.shown, results.HasFront)) > 0 {
		b.text("With objectives, the first stands in for the fitness.")
	}
	inAnswer := b.Comparisons != nil && slices.Contains(b.Comparisons[0].Caveats(), results.MovingFitness)
	if len(b.e.Where(b.shown, results.Coevolves)) > 0 && !inAnswer {
		b.note("%s", results.MovingFitness)
	}
	if len(b.e.Where(b.shown, results.HasConstraints)) > 0 {
		b.text("Only feasible individuals count, and a generation that has none is left out.")
	}
	if len(b.robots()) == len(b.shown) {
		chart.Include = []float64{0}
	}
	switch minimising := len(b.e.Where(b.shown, (*results.Condition).Minimises)); {
	case minimising == len(b.shown):
		label += ", minimised"
	case minimising > 0:
		b.text("Lower fitness is better where the direction is `minimize`.")
	}
	if slices.ContainsFunc(b.shown, b.lengthsDiffer) {
		b.text("Some replications ended sooner than others. In every curve they keep their last value from there on.")
	}
	chart.Y = capital(label)
	labelled := func(prefix string) figure.Lines {
		return figure.Lines{Y: prefix + " " + label, Include: chart.Include}
	}
	if b.xAxis == byEvaluations || b.rule == champion.Best {
		b.figure("The best fitness recorded so far. "+b.spread(mediansCaption), b.medians("best ever", labelled("Best-ever"), b.bestEver)...)
	}
	b.figure(reachedCaption, b.curves("reached", reachedChart, b.reached)...)
	b.figure("Fitness against "+b.xAxis+". "+envelopeCaption+b.credit("Figures 5 and 7"), b.curves("fitness", chart, b.envelope)...)
	if chart.Include == nil && b.wide(inAll(results.Best)) {
		b.figure("The best fitness of each generation. "+b.spread(mediansCaption),
			b.medians("median best", labelled("Median best"), inAll(results.Best))...)
	} else {
		b.figure("The best fitness of each generation. "+b.spread(meansCaption)+b.credit("Figure 9"),
			b.curves("mean best", labelled("Mean best"), func(condition int, on sampler) figure.Series {
				return meanAndDeviation(on(results.Best), b.history[condition])
			})...)
	}
	b.failures()
	return nil
}

func (b *builder) bestEver(condition int) results.Series { return b.e.Conditions[condition].BestEver }

// lengthsDiffer reports whether a replication of a condition has ended before the point that another has reached.
func (b *builder) lengthsDiffer(condition int) bool {
	return slices.ContainsFunc(b.history[condition], func(r results.Replication) bool {
		return r.Ended && slices.ContainsFunc(b.history[condition], func(other results.Replication) bool { return other.Len() > r.Len() })
	})
}

// envelope returns the best of all replications, the mean and the worst of all.
func (b *builder) envelope(condition int, on sampler) figure.Series {
	best, worst := b.e.Conditions[condition].Extremes()
	rows := b.history[condition]
	return figure.Series{Lines: [][]float64{on(results.Best).Across(rows, best), on(results.Mean).Across(rows, stats.Mean), on(results.Worst).Across(rows, worst)}}
}

func (b *builder) reached(condition int, on sampler) (s figure.Series) {
	if c := b.e.Conditions[condition]; c.Target != nil {
		percent := func(r results.Replication) []float64 { return percentages(c.Reached(*c.Target)(r)) }
		s.Lines = [][]float64{on(percent).Across(b.history[condition], stats.Mean)}
	}
	return s
}

func (b *builder) failures() {
	t := table.New("Condition", "Failed", "Of", "Share")
	for _, condition := range b.shown {
		if o := b.e.Conditions[condition].FitnessOutcome(b.history[condition]); o.Failed > 0 {
			t.Add(b.e.Conditions[condition].Label, o.Failed, o.Individuals, table.Percent(float64(o.Failed)/float64(o.Individuals)))
		}
	}
	if len(t.Rows) > 0 {
		b.note("Some individuals got no fitness from their evaluator. They ranked last, and count in none of the lines.")
		b.table(t)
	}
}
