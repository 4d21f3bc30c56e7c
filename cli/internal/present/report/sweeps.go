package report

import (
	"context"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/internal/setting"
)

const (
	// sweepPrefix begins the name of the series that a test sweep gives.
	sweepPrefix = "test."
	// These bound the sweeps in a report, and in each of its panels.
	maxSweepPanels, maxSweepLines = 24, 4
)

// tested returns how many replications each point of the sweeps has.
func tested(sweeps []fresh.Sweep) (counts []int) {
	for _, sweep := range sweeps {
		for _, point := range sweep.Points {
			counts = append(counts, len(point.Fitness))
		}
	}
	return counts
}

// sweepsCaption says what sweepChart draws.
func (b *builder) sweepsCaption(sweeps []fresh.Sweep) string {
	if slices.Max(append(tested(sweeps), 0)) < stats.MinForInterval {
		return b.spread("Lines are means over replications, which are too few for an interval.")
	}
	return "Lines are means over replications, and bars are their 95% bootstrap intervals."
}

// sweepChart draws sweeps of one key, a line each. The legend names their conditions.
func (b *builder) sweepChart(sweeps []fresh.Sweep, names legend) figure.Lines {
	score := b.e.Records().Score
	chart := figure.Lines{X: capital(readable(sweeps[0].Key)), Y: withUnit("Fresh "+score.Words(), score.Unit), Legend: names.title}
	for i, sweep := range sweeps {
		s := figure.Series{Key: figure.Key{Style: figure.ManyStyles[i]}, Lines: make([][]float64, 1)}
		others := setting.Unescape(readable(strings.ReplaceAll(sweep.Others, ",", ", ")))
		s.Label = strings.Trim(names.entries[sweep.Condition]+", "+others, ", ")
		for _, point := range sweep.Points {
			mean, _ := stats.Bootstrap(point.Fitness)
			s.At, s.Lines[0] = append(s.At, point.Value), append(s.Lines[0], mean.Value)
			s.Low, s.High = append(s.Low, mean.Low), append(s.High, mean.High)
		}
		s.Lines[0], s.Low, s.High = inUnit(score, s.Lines[0]), inUnit(score, s.Low), inUnit(score, s.High)
		chart.Series = append(chart.Series, s)
	}
	return chart
}

// sweeps draws the stored tests in which a setting took three values or more.
func (b *builder) sweeps(ctx context.Context) error {
	all, err := fresh.Sweeps(ctx, b.e, b.selected.Subjects)
	all = slices.DeleteFunc(all, func(s fresh.Sweep) bool { return len(s.Points) < 3 })
	var panels []*panel
	for _, alike := range results.GroupBy(all, func(s fresh.Sweep) [2]string { return [2]string{s.Key, b.task(s.Condition)} }) {
		for sweeps := range slices.Chunk(alike, maxSweepLines) {
			if len(panels) < maxSweepPanels {
				chart := b.sweepChart(sweeps, b.legendOf(each(sweeps, func(s fresh.Sweep) int { return s.Condition })))
				chart.Title = b.task(sweeps[0].Condition)
				panels = append(panels, b.panel("sweep "+sweeps[0].Key+" "+chart.Title, chart.Figure()))
			}
		}
	}
	b.figure("Fresh scores against each setting that a test has swept. "+b.sweepsCaption(all), panels...)
	return err
}
