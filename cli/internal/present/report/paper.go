package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/search"
)

// Averages lists the ways to sum up replications in a figure.
var Averages = []string{"mean", "median"}

// FigureOptions say what a figure for a paper shows. Only the conditions are needed.
type FigureOptions struct {
	// Conditions are in the order of the legend. Labels, if there are any, has a name for each, or "" for its usual one.
	Conditions []int
	Labels     []string
	// Series get a panel each.
	Series []string
	// XAxis is one of [XAxes], Scale one of [figure.Scales], and Average one of [Averages].
	XAxis, Scale, Average string
	// Legend is the legend's title, and Size is as for [figure.ParseSize].
	Title, Legend, Size string
	// NoLegendTitle leaves the title out, where an empty Legend gives the usual one.
	NoLegendTitle bool
	Rule          champion.Rule
}

// A series is something that a figure for a paper can show. It returns its panels and their caption.
type series struct {
	// name is what a caption calls it.
	key, name string
	draw      func(*paperFigure) ([]figure.Figure, string, error)
}

// A paperFigure is a builder that draws all its conditions in one panel.
type paperFigure struct {
	*builder
	FigureOptions
	names   legend
	offered []series
	// counts has the number of replications behind each curve, or each point of a sweep, that has been drawn.
	counts []int
}

func newPaperFigure(ctx context.Context, e *results.Experiment, o FigureOptions) (f *paperFigure, err error) {
	f = &paperFigure{builder: &builder{e: e, shown: o.Conditions, xAxis: o.XAxis}, FigureOptions: o}
	if f.history, err = e.HistoryOf(ctx, o.Conditions); err != nil {
		return nil, err
	}
	f.xAxis, f.offered = cmp.Or(f.xAxis, f.defaultXAxis()), f.ownSeries()
	if len(e.Where(f.shown, results.HasFront)) > 0 {
		front := func(f *paperFigure) ([]figure.Figure, string, error) { return f.front(ctx) }
		f.offered = slices.Insert(f.offered, 0, series{"front", "Front", front})
	}
	if len(e.Where(f.shown, results.Coevolves)) > 0 {
		f.offered = slices.Concat(tournamentSeries(ctx), f.offered)
	}
	if !e.Any(results.HasSubjects) {
		return f, nil
	}
	choice := champion.Final(f.shown, cmp.Or(o.Rule, champion.DefaultRule(e, f.shown)))
	selected, err := fresh.Tester{StoredOnly: true}.Select(ctx, e, f.history, choice)
	if err != nil {
		return nil, err
	}
	sweeps, err := fresh.Sweeps(ctx, e, selected.Subjects)
	for _, ofKey := range results.GroupBy(sweeps, func(s fresh.Sweep) string { return s.Key }) {
		f.offered = append(f.offered, sweepSeries(ofKey))
	}
	return f, err
}

// SeriesNames lists what [Figure] can draw of some conditions, the default first.
func SeriesNames(ctx context.Context, e *results.Experiment, conditions []int) ([]string, error) {
	f, err := newPaperFigure(ctx, e, FigureOptions{Conditions: conditions})
	if err != nil {
		return nil, err
	}
	return f.seriesNames(), nil
}

func (f *paperFigure) seriesNames() []string {
	return each(f.offered, func(s series) string { return s.key })
}

// Figure draws some conditions together, from all their replications, and says in a caption what the marks mean.
func Figure(ctx context.Context, e *results.Experiment, o FigureOptions) (_ figure.Figure, caption string, _ error) {
	size, err := o.check(e)
	if err != nil {
		return figure.Figure{}, "", usage.Wrap(err)
	}
	f, err := newPaperFigure(ctx, e, o)
	if err != nil {
		return figure.Figure{}, "", err
	}
	f.names = f.legendOf(o.Conditions)
	for i, label := range o.Labels {
		f.names.entries[o.Conditions[i]] = cmp.Or(label, f.names.entries[o.Conditions[i]])
	}
	if f.names.title = cmp.Or(o.Legend, f.names.title); o.NoLegendTitle {
		f.names.title = ""
	}
	if len(o.Series) == 0 {
		o.Series = f.seriesNames()[:1]
	}
	var panels []figure.Figure
	var meanings []meaning
	for _, key := range o.Series {
		at := slices.Index(f.seriesNames(), key)
		if at < 0 {
			return figure.Figure{}, "", usage.Errorf("%s has no series %q; it has %s. After `brood test --set 'KEY=[…]'` it also has %sKEY",
				e.Name, key, strings.Join(f.seriesNames(), ", "), sweepPrefix)
		}
		more, marks, err := f.offered[at].draw(f)
		if err != nil {
			return figure.Figure{}, "", err
		}
		panels, meanings, f.Title = append(panels, more...), append(meanings, meaning{f.offered[at].name, marks}), ""
		if !strings.HasPrefix(key, sweepPrefix) {
			f.counts = append(f.counts, f.begun()...)
		}
	}
	drawn, err := figure.SideBySide(panels, size)
	return drawn, explain(meanings) + " " + f.replicationsCaption(), usage.Wrap(err)
}

// check returns the figure's size, or says what is wrong with the options.
func (o FigureOptions) check(e *results.Experiment) (vg.Point, error) {
	const maxPanels = 6
	switch n := len(o.Conditions); {
	case n == 0 || n > len(figure.ManyStyles):
		return vg.Point{}, fmt.Errorf("a figure tells up to %d conditions apart, and %d are chosen: choose fewer", len(figure.ManyStyles), n)
	case len(o.Series) > maxPanels:
		return vg.Point{}, fmt.Errorf("a figure has up to %d series, not %d", maxPanels, len(o.Series))
	case o.Labels != nil && len(o.Labels) != n:
		return vg.Point{}, fmt.Errorf("%s cannot name %s. Give one for each, in this order:\n  %s", words.Count(len(o.Labels), "label"),
			words.Count(n, "condition"), strings.Join(each(o.Conditions, func(i int) string { return e.Conditions[i].ShownLabel() }), "\n  "))
	case o.XAxis != "" && !e.Any(results.HasChampions):
		return vg.Point{}, errXAxis
	case o.Size == "":
		return vg.Point{}, nil
	}
	return figure.ParseSize(o.Size)
}

// finish gives a chart the user's choices.
func (f *paperFigure) finish(chart figure.Lines, caption string) ([]figure.Figure, string, error) {
	if chart.Series == nil {
		return nil, "", fmt.Errorf("the chosen conditions of %s have no results to draw yet", f.e.Name)
	}
	chart.Title, chart.Legend, chart.Scale = f.Title, f.names.title, cmp.Or(f.Scale, chart.Scale)
	return []figure.Figure{chart.Figure()}, caption, nil
}

// overlay draws each condition that has the series.
func (f *paperFigure) overlay(chart figure.Lines, caption string, draw func(condition int, on sampler) figure.Series) ([]figure.Figure, string, error) {
	chart.X = f.xLabel()
	for i, condition := range f.Conditions {
		if s := f.sampled(condition, draw); s.Lines != nil && len(s.Lines[0]) > 0 {
			s.Key = figure.Key{Label: f.names.entries[condition], Style: figure.ManyStyles[i]}
			chart.Series = append(chart.Series, s)
		}
	}
	return f.finish(chart, caption)
}

// averaged is a series with one value in each row, of which a figure shows the mean or the median.
func averaged(key, label string, of func(condition int) results.Series) series {
	return series{key, label, func(f *paperFigure) ([]figure.Figure, string, error) {
		chart := figure.Lines{Y: label}
		if f.linear(key) {
			chart.Scale = figure.Linear
		}
		average, caption := meanAndDeviation, meansCaption
		if f.Average == "median" || f.Average == "" && !f.linear(key) && f.wide(of) {
			average, caption = medianAndQuartiles, mediansCaption
		}
		empty := strings.Join(f.e.WhyEmpty(f.shown, f.history, key), " ")
		if empty != "" && !slices.ContainsFunc(f.shown, func(i int) bool { return medianAndQuartiles(of(i), f.history[i]).Lines != nil }) {
			return nil, "", fmt.Errorf("the chosen conditions of %s have nothing to draw: %s", f.e.Name, strings.TrimSuffix(empty, "."))
		}
		caption = strings.TrimSpace(f.spread(caption) + " " + empty)
		return f.overlay(chart, caption, func(condition int, on sampler) figure.Series {
			return average(on(of(condition)), f.history[condition])
		})
	}}
}

func inAll(s results.Series) func(int) results.Series { return func(int) results.Series { return s } }

// ownSeries returns what a figure can show of the history, the default first.
func (b *builder) ownSeries() []series {
	if b.e.Any(results.HasStandings) {
		return []series{{"teams", "Teams", (*paperFigure).standings}}
	}
	ofColumn := func(c search.Column) series {
		chart, values := chartOf(c)
		return averaged(c.Name, chart.Y, inAll(values))
	}
	all := each(b.e.Records().Columns, ofColumn)
	if b.e.Any(results.HasChampions) {
		all = slices.Insert(all, 1, averaged("best_ever", "Best-ever "+b.scoreName(), b.bestEver))
		all = append(all, series{"fitness", capital(b.scoreName()), func(f *paperFigure) ([]figure.Figure, string, error) {
			return f.overlay(figure.Lines{Y: capital(b.scoreName())}, envelopeCaption, f.envelope)
		}})
	}
	if len(b.e.Where(b.shown, results.HasTarget)) > 0 {
		all = append(all, series{"reached", reachedChart.Y, func(f *paperFigure) ([]figure.Figure, string, error) {
			return f.overlay(reachedChart, reachedCaption, f.reached)
		}})
	}
	return append(all, each(slices.Concat(results.SeriesOf(b.e.At(b.shown)), results.Metrics(b.history...)), ofColumn)...)
}

func (f *paperFigure) standings() (panels []figure.Figure, _ string, _ error) {
	if f.Scale == figure.Log {
		return nil, "", usage.Errorf("a %s has no log scale", f.e.Kind())
	}
	for _, condition := range f.Conditions {
		if standings := results.Rank(f.history[condition]...); len(standings) > 0 {
			panels = append(panels, standingsChart(strings.Trim(f.Title+", "+f.names.entries[condition], ", "), standings))
		}
	}
	if panels == nil {
		return f.finish(figure.Lines{}, "")
	}
	return panels, "A dot is a team, moved a little sideways.", nil
}

func sweepSeries(sweeps []fresh.Sweep) series {
	key := sweeps[0].Key
	return series{sweepPrefix + key, "Against " + readable(key), func(f *paperFigure) ([]figure.Figure, string, error) {
		if len(sweeps) > len(figure.ManyStyles) {
			return nil, "", usage.Errorf("the tests give %d curves, and a figure tells up to %d apart: choose fewer conditions", len(sweeps), len(figure.ManyStyles))
		}
		slices.SortStableFunc(sweeps, func(a, b fresh.Sweep) int {
			return slices.Index(f.Conditions, a.Condition) - slices.Index(f.Conditions, b.Condition)
		})
		f.counts = append(f.counts, tested(sweeps)...)
		return f.finish(f.sweepChart(sweeps, f.names), f.sweepsCaption(sweeps))
	}}
}

// Preview returns a page that has one figure, without a number.
func Preview(f figure.Figure, caption string) *Page {
	p := new(Page)
	p.section("")
	if warning := figure.FontWarning(f.Text()); warning != "" {
		p.note("%s", warning)
	}
	p.add(block{Figure: &numberedFigure{Caption: caption, Rows: []panelRow{{Panels: []*panel{p.panel("figure", f)}}}}})
	return p
}

// FontWarning names the characters that the page's figures would lack in a PDF, if there are any.
func (p *Page) FontWarning() string {
	return figure.FontWarning(strings.Join(each(p.panels, (*panel).Text), ""))
}
