package report

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/replay"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/summary"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/neural"
)

const (
	// A champion's choices are counted in maxLifetimes, or in fewer if that would be more than maxChoiceWork
	// for all champions together, in synapses times cycles.
	minLifetimes, maxLifetimes, maxChoiceWork = 2, 24, 2e8
	// choiceReach is the number of trials that are drawn on either side of a reversal.
	choiceReach = 6
)

// choices shows how often the champions take the high reward, in worlds where it changes places.
func (b *builder) choices(_ context.Context, conditions []int) error {
	conditions = b.simulable(conditions)
	work := 0.0
	for _, subject := range b.subjects(conditions...) {
		s := b.e.Conditions[subject.Condition].Arena.Resolve()
		work += float64(s.LongestEpoch()*s.RobotCount()) * float64(max(100, s.Network().Synapses()))
	}
	if work == 0 {
		return nil
	}
	b.section("Choices")
	lifetimes := int(min(maxChoiceWork/work, maxLifetimes)) / 2 * 2
	if lifetimes < minLifetimes {
		b.note("Counting the champions' choices would take long. `brood replay %s` prints those of one champion.", b.e.Name)
		return nil
	}
	tallies := map[int][]replay.Tally{}
	for _, c := range b.selected.Champions {
		if !slices.Contains(conditions, c.Condition) {
			continue
		}
		trial, err := replay.Own(b.e, c)
		if err != nil {
			return err
		}
		tally, err := trial.Tally(lifetimes, b.e.Replication(c.Replication).TestSeed)
		if err != nil {
			return err
		}
		tallies[c.Condition] = append(tallies[c.Condition], tally)
	}
	b.text("A trial ends in a zone that puts the robot back at its start, and a choice is high if no such zone pays more. "+
		"Each replication's champion lived %s, in which a reversal changed where the high reward is. "+
		"A robot that has only its rewards to go by cannot know of that until it has made one trial after it.",
		words.Count(lifetimes, "fresh lifetime"))
	b.choiceCurves(tallies)
	b.choiceShares(conditions, tallies)
	return nil
}

// shares returns a share of each tally that has any choices for it.
func shares(tallies []replay.Tally, share func(replay.Tally) float64) []float64 {
	return slices.DeleteFunc(each(tallies, share), math.IsNaN)
}

func (b *builder) choiceCurves(tallies map[int][]replay.Tally) {
	chart := figure.Lines{X: "Trials from the reversal", Y: "Share of high choices", Include: []float64{0, 1}, From: -choiceReach, Marks: []float64{0}}
	b.figure("Choices of the high reward in the trials before and after the first reversal of a lifetime. Lines are means over the champions.",
		b.charts("choices", chart, func(condition int) (s figure.Series) {
			if tallies[condition] == nil {
				return s
			}
			line := slices.Repeat([]float64{math.NaN()}, 2*choiceReach+1)
			for i := range line {
				if known := shares(tallies[condition], func(t replay.Tally) float64 { return t.Share(i-choiceReach, i-choiceReach) }); len(known) > 0 {
					line[i] = stats.Mean(known)
				}
			}
			return figure.Series{Lines: [][]float64{line}}
		})...)
}

// followsReward is the share of high choices, both before and after the reversal, that the table counts as following the reward.
const followsReward = 2.0 / 3

func (b *builder) choiceShares(conditions []int, tallies map[int][]replay.Tally) {
	phases := []struct {
		figure.Key
		share func(replay.Tally) float64
	}{
		{figure.Key{Label: "before the reversal", Style: figure.Styles[1], Bare: true}, replay.Tally.Before},
		{figure.Key{Label: "after it", Style: figure.Style{Colour: figure.Orange, Marker: figure.Styles[2].Marker}, Bare: true}, replay.Tally.After},
	}
	t := table.New("Condition", "High before (95% interval)", "High after (95% interval)", "Above ⅔ in both")
	var panels []*panel
	for _, sameTask := range b.byTask(conditions) {
		chart := figure.Dots{Title: b.task(sameTask[0]), X: "Share of high choices", Legend: []figure.Key{phases[0].Key, phases[1].Key}}
		for _, condition := range sameTask {
			row, cells := figure.Row{Label: nameInTask(b.e, condition)}, []any{b.e.Conditions[condition].Label}
			for _, phase := range phases {
				values := shares(tallies[condition], phase.share)
				if len(values) == 0 {
					cells = append(cells, "no choices")
					continue
				}
				mean, _ := stats.Bootstrap(values)
				row.Samples, cells = append(row.Samples, figure.Sample{Style: phase.Style, Values: values, Mean: mean}), append(cells, summary.Estimate(mean))
			}
			followers := slices.DeleteFunc(slices.Clone(tallies[condition]), func(t replay.Tally) bool { return !(min(t.Before(), t.After()) > followsReward) })
			if t.Add(append(cells, table.OutOf(len(followers), len(tallies[condition])))...); row.Samples != nil {
				chart.Rows = append(chart.Rows, row)
			}
		}
		if chart.Rows != nil {
			panels = append(panels, b.panel("high choices "+chart.Title, chart.Figure()))
		}
	}
	b.figure("The share of high choices over all trials before the reversal, and after it. "+
		"A dot is a replication's champion; "+b.meanMark(), panels...)
	b.table(t)
}

// LifetimeCharts returns a chart of what each trial of an epoch earned and, for a plastic network, one of its weights.
func LifetimeCharts(title string, t replay.Trial, trace arena.Trace) []figure.Figure {
	lifetime := replay.NewLifetime(t.WorldOf(trace), trace)
	chart := figure.Stems{Title: title, X: "Cycle", Y: "Reward of a trial", Length: float64(len(trace.Cycles)), Marks: reversalMarks(lifetime)}
	for _, c := range lifetime.Choices {
		style := figure.Style{Colour: figure.Blue}
		if c.Reversals%2 == 1 {
			style.Colour = figure.Orange
		}
		chart.Stems = append(chart.Stems, figure.Stem{X: float64(c.Cycle), Y: c.Earned, Style: style})
	}
	if t.Controller != neural.Plastic {
		return []figure.Figure{chart.Figure()}
	}
	return []figure.Figure{chart.Figure(), weightChart(title, t, trace)}
}

func reversalMarks(l replay.Lifetime) []float64 {
	return each(l.Reversals, func(cycle int) float64 { return float64(cycle) })
}

const weightsCaption = "Each stripe is a synapse of the last layer, in the band of the neuron that it leads to, with the senders in the neurons' order. " +
	"Blue is positive and vermilion negative."

func weightChart(title string, t replay.Trial, trace arena.Trace) figure.Figure {
	l := t.Learning(trace)
	return figure.Heat{
		Title: title, X: "Cycle", Y: "Receiving neuron", Scale: l.Quantity, Limit: l.Limit, Columns: l.Values,
		Bands: each(l.Receivers, func(neuron string) string { return strings.ReplaceAll(neuron, "_", " ") }),
		Marks: reversalMarks(replay.NewLifetime(t.WorldOf(trace), trace)),
	}.Figure()
}

// AddLifetimes adds a figure to the last section, with a row of [LifetimeCharts] for each of some epochs.
func (p *Page) AddLifetimes(epochs [][]figure.Figure) {
	caption := "The trials of a lifetime. A dashed line is a reversal."
	if slices.ContainsFunc(epochs, func(charts []figure.Figure) bool { return len(charts) > 1 }) {
		caption = "The trials of a lifetime, and how a plastic network's weights change in it. A dashed line is a reversal. " + weightsCaption
	}
	p.figureOfRows(caption, each(epochs, func(charts []figure.Figure) (row panelRow) {
		for i, chart := range charts {
			row.Panels = append(row.Panels, p.panel(fmt.Sprint([]string{"trials ", "weights "}[i], chart.Title), chart))
		}
		return row
	}))
}
