package main

import (
	"cmp"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

// Grafana's units, by what they measure here.
const (
	number    = "none"
	count     = units.Short
	share     = units.PercentUnit
	perSecond = units.CountsPerSecond
	duration  = "s"
	ratio     = "sci" // It spans orders of magnitude, so its axis is logarithmic.
	bits      = "suffix: bits"
)

func refID(n int) string { return string(rune('A' + n)) }

func (p place) target(n int, expr string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().RefId(refID(n)).Datasource(datasource).Expr(p.selectors.Replace(expr))
}

// A figure is a stat panel: one number, as it is now.
type figure struct {
	title, description, unit, expr string
	// absent, if set, is shown when the query has no answer.
	absent string
	// problems says that the number counts problems, and so is red unless it is zero.
	problems bool
}

func (figure) height() uint32 { return 4 }

func (f figure) build(p place) cog.Builder[dashboard.Panel] {
	steps := []dashboard.Threshold{{Color: "text"}}
	if f.problems {
		// The first step also colours a missing answer.
		steps = []dashboard.Threshold{{Color: "red"}, {Color: "green", Value: new(0.0)}, {Color: "red", Value: new(1.0)}}
	}
	return stat.NewPanelBuilder().Id(p.id).GridPos(p.grid).Title(f.title).Description(f.description).Datasource(datasource).
		Unit(f.unit).NoValue(cmp.Or(f.absent, "No data")).GraphMode(common.BigValueGraphModeNone).ColorMode(common.BigValueColorModeValue).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})).
		Thresholds(dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).Steps(steps)).
		WithTarget(p.target(0, f.expr).Instant())
}

// A graph is a time-series panel.
type graph struct {
	title, description, unit string
	curves                   []curve
}

type curve struct{ legend, expr string }

func (graph) height() uint32 { return 8 }

func (g graph) build(p place) cog.Builder[dashboard.Panel] {
	builder := timeseries.NewPanelBuilder().Id(p.id).GridPos(p.grid).Title(g.title).Description(g.description).Datasource(datasource).
		Unit(g.unit).LineWidth(2).ShowPoints(common.VisibilityModeNever).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
	if g.unit == ratio {
		builder.ScaleDistribution(common.NewScaleDistributionConfigBuilder().Type(common.ScaleDistributionLog).Log(10))
	} else if g.unit != number { // A user's own fitness may lie anywhere.
		builder.Min(0)
	}
	if g.unit == share {
		builder.AxisSoftMax(1)
	}
	for n, c := range g.curves {
		builder.WithTarget(p.target(n, c.expr).Range().LegendFormat(c.legend))
	}
	return builder
}

// A listing is a table panel of the present, with a row for each value of its labels.
type listing struct {
	title, description string
	labels             []string
	// details, if set, is a query whose labels fill further columns.
	details string
	columns []column
}

type column struct{ heading, unit, expr string }

func (listing) height() uint32 { return 9 }

func (l listing) build(p place) cog.Builder[dashboard.Panel] {
	builder := table.NewPanelBuilder().Id(p.id).GridPos(p.grid).Title(l.title).Description(l.description).Datasource(datasource).Unit(number)
	order, hidden := map[string]int{}, map[string]bool{"Time": true}
	for n, label := range l.labels {
		order[label] = n
	}
	query := func(n int, expr string) (field string) {
		builder.WithTarget(p.target(n, expr).Instant().Format(prometheus.PromQueryFormatTable))
		return "Value #" + refID(n)
	}
	for n, c := range l.columns {
		field := query(n, c.expr)
		order[field] = len(l.labels) + n
		builder.OverrideByName(field, []dashboard.DynamicConfigValue{{Id: "displayName", Value: c.heading}, {Id: "unit", Value: c.unit}})
	}
	if l.details != "" {
		hidden[query(len(l.columns), l.details)] = true
	}
	return builder.
		WithTransformation(dashboard.DataTransformerConfig{Id: "merge", Options: struct{}{}}).
		WithTransformation(dashboard.DataTransformerConfig{Id: "organize", Options: map[string]any{"excludeByName": hidden, "indexByName": order}})
}
