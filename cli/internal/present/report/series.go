package report

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/pkg/search"
)

// maxMetrics is how many metrics are drawn without being asked for.
const maxMetrics = 6

// series draws what the searches add to each row, and the champions' metrics.
func (b *builder) series(_ context.Context, conditions []int) error {
	if series := results.SeriesOf(b.e.At(conditions)); len(series) > 0 {
		b.section("Search")
		series = b.withoutZeros(series)
		meanings := each(series, func(c search.Column) string { return axisLabel(c.Column) + ": " + c.Meaning + "." })
		b.drawSeries(strings.Join(meanings, " "), series)
		b.notes(b.e.WhyEmpty(conditions, b.history))
	}
	metrics := results.Metrics(b.history...)
	if len(metrics) == 0 {
		return nil
	}
	b.section("Metrics")
	var drawn []search.Column
	for i, c := range metrics {
		if i < maxMetrics || slices.Contains(b.measures, c.Name) {
			drawn = append(drawn, c)
		}
	}
	b.drawSeries("The metrics of each generation's champion.", b.withoutZeros(drawn))
	if len(drawn) < len(metrics) {
		others := "`brood report " + b.e.Name + " --measure metrics.NAME` adds another"
		if b.view != Whole {
			others = "The Figure tab draws the others"
		}
		b.note("This shows %d of %d metrics. %s.", len(drawn), len(metrics), others)
	}
	return nil
}

// withoutZeros leaves out the columns that are 0 in every row, and says so.
func (b *builder) withoutZeros(columns []search.Column) (kept []search.Column) {
	var replications []results.Replication
	for _, condition := range b.shown {
		replications = append(replications, b.history[condition]...)
	}
	for _, c := range columns {
		values := slices.DeleteFunc(slices.Concat(each(replications, results.Of(c))...), math.IsNaN)
		if len(values) > 0 && slices.Min(values) == 0 && slices.Max(values) == 0 {
			b.text("%s: 0 in every %s, and so not drawn.", axisLabel(c.Column), b.e.Records().RowName)
		} else {
			kept = append(kept, c)
		}
	}
	return kept
}

// drawSeries adds one figure with the panels of all the columns.
func (b *builder) drawSeries(caption string, columns []search.Column) {
	var rows []panelRow
	var all []*panel
	for _, c := range columns {
		chart, series := chartOf(c)
		if b.linear(c.Name) {
			chart.Scale = figure.Linear
		}
		if panels := b.medians(c.Name, chart, inAll(series)); panels != nil {
			rows, all = append(rows, panelRow{Title: axisLabel(c.Column), Panels: panels}), append(all, panels...)
		}
	}
	if caption += " " + b.spread(mediansCaption); len(rows) > 1 && len(all) > len(rows) {
		b.figureOfRows(caption, rows) // Else one column's panels would run on into the next's.
	} else {
		b.figure(caption, all...)
	}
}
