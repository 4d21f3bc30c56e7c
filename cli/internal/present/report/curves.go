package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/pkg/record"
	"github.com/brood/brood/pkg/search"
)

// XAxes lists what the curves of evolution can be drawn against.
var XAxes = []string{byGenerations, byEvaluations}

const byGenerations, byEvaluations = "generations", "evaluations"

var errXAxis = usage.Errorf("--x-axis applies only to evolution")

func (b *builder) xLabel() string {
	if b.xAxis == byEvaluations {
		return "Evaluations"
	}
	return capital(b.e.Records().RowName)
}

// defaultXAxis is generations unless those differ in cost, or the experiment itself counts evaluations.
func (b *builder) defaultXAxis() string {
	sizes := map[int]bool{}
	for _, condition := range b.shown {
		if c := b.e.Conditions[condition]; c.Budget > 0 || c.Target != nil {
			return byEvaluations
		}
		for _, r := range b.history[condition] {
			if r.Len() > 0 {
				sizes[r.PopulationSize()], sizes[r.First(1).PopulationSize()] = true, true
			}
		}
	}
	if len(sizes) > 1 {
		return byEvaluations
	}
	return byGenerations
}

// A sampler puts a series on the x axis.
type sampler func(results.Series) results.Series

// curves draws a panel for each group, against the report's x axis.
func (b *builder) curves(kind string, chart figure.Lines, draw func(condition int, on sampler) figure.Series) []*panel {
	chart.X = b.xLabel()
	return b.charts(kind, chart, func(condition int) figure.Series { return b.sampled(condition, draw) })
}

// sampled puts a condition's lines on the x axis.
func (b *builder) sampled(condition int, draw func(condition int, on sampler) figure.Series) figure.Series {
	if b.xAxis != byEvaluations {
		return draw(condition, func(s results.Series) results.Series { return s })
	}
	step := results.EvaluationStep(b.history[condition], figure.MaxPoints-1)
	s := draw(condition, func(s results.Series) results.Series { return s.ByEvaluations(step) })
	s.Step = float64(step)
	return s
}

// wide reports whether a series spans so many orders of magnitude that a mean would show only one replication.
func (b *builder) wide(series func(condition int) results.Series) bool {
	return slices.ContainsFunc(b.shown, func(i int) bool { return stats.Wide(series(i).Across(b.history[i], stats.Mean)) })
}

// linear reports whether a column is a measure of the built-in robots. Those are lengths, times and levels in single
// precision, where a tiny value is a residue of rounding, such as the 7e-7 of a flat battery.
func (b *builder) linear(column string) bool {
	return strings.HasPrefix(column, search.MetricPrefix) && len(b.robots()) == len(b.shown)
}

// withUnit adds a unit to a label, if there is one.
func withUnit(label, unit string) string { return strings.TrimSuffix(label+" ("+unit+")", " ()") }

// axisLabel is what an axis calls a column.
func axisLabel(c record.Column) string {
	return withUnit(strings.TrimPrefix(capital(c.Words()), search.MetricPrefix), c.Unit)
}

// inUnit returns a column's values as people read them.
func inUnit(c record.Column, values []float64) []float64 {
	if c.Unit == record.Percent {
		return percentages(values)
	}
	return values
}

// chartOf returns the axis of a column, and its series in the unit of that axis.
func chartOf(c search.Column) (figure.Lines, results.Series) {
	series := func(r results.Replication) []float64 { return inUnit(c.Column, results.Of(c)(r)) }
	return figure.Lines{Y: axisLabel(c.Column), Include: inUnit(c.Column, c.Range)}, series
}

func percentages(shares []float64) []float64 {
	return each(shares, func(share float64) float64 { return 100 * share })
}

// medians draws the median over replications of a series, where a condition has it.
func (b *builder) medians(kind string, chart figure.Lines, series func(condition int) results.Series) []*panel {
	return b.curves(kind, chart, func(condition int, on sampler) figure.Series {
		return medianAndQuartiles(on(series(condition)), b.history[condition])
	})
}

// meanAndDeviation returns the mean over replications at each step, with its bars.
func meanAndDeviation(series results.Series, replications []results.Replication) figure.Series {
	means := series.Across(replications, stats.Mean)
	s := figure.Series{Lines: [][]float64{means}}
	if len(replications) > 1 {
		for i, deviation := range series.Across(replications, stats.Deviation) {
			s.Low, s.High = append(s.Low, means[i]-deviation), append(s.High, means[i]+deviation)
		}
	}
	return s
}

// medianAndQuartiles returns the median over replications at each step, with its bars, or no line if there is no value.
func medianAndQuartiles(series results.Series, replications []results.Replication) (s figure.Series) {
	medians := series.Across(replications, stats.Median)
	if !slices.ContainsFunc(medians, func(y float64) bool { return !math.IsNaN(y) }) {
		return s
	}
	if s.Lines = [][]float64{medians}; len(replications) > 1 {
		s.Low, s.High = series.Across(replications, stats.LowerQuartile), series.Across(replications, stats.UpperQuartile)
	}
	return s
}

// What meanAndDeviation and medianAndQuartiles draw.
const (
	meansCaption   = "Lines are means over replications, and bars reach one standard deviation either way."
	mediansCaption = "Lines are medians over replications, and bars reach the quartiles."
)

// begun returns how many replications of each shown condition have results.
func (b *builder) begun() []int {
	return each(b.shown, func(condition int) (n int) {
		for _, r := range b.history[condition] {
			n += min(r.Len(), 1)
		}
		return n
	})
}

// meanMark says what a chart of dots draws beside them.
func (b *builder) meanMark() string {
	if slices.Max(append(b.begun(), 0)) < stats.MinForInterval {
		return fmt.Sprintf("the mark is the mean. An interval needs %d replications.", stats.MinForInterval)
	}
	return "the mark and the bar are the mean and its 95% bootstrap interval."
}

// spread returns the caption for lines with bars, unless only one replication has results.
func (b *builder) spread(caption string) string {
	if slices.Max(append(b.begun(), 0)) <= 1 {
		return "With one replication there is no spread to show."
	}
	return caption
}
