package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/comparison"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/summary"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/record"
	"github.com/brood/brood/pkg/search"
)

// comparison gives the figures and tests behind the answer.
func (b *builder) comparison(_ context.Context, conditions []int) error {
	if b.view == Whole && b.e.Any(results.HasStandings) && len(conditions) == 1 && b.measures == nil {
		return nil // the standings have said it all
	}
	b.section("Comparison")
	noted := b.Comparisons[0].Caveats() // the answer has them
	if b.view == Whole {
		noted = append(noted, results.MovingFitness) // it stands beside the curves
	}
	for _, c := range b.Comparisons {
		if len(b.Comparisons) > 1 {
			b.add(block{Heading: capital(c.Name)})
		}
		b.text("The measure is %s: %s.", c.Quantity(), c.Description)
		c = inUnits(c)
		b.samples(c)
		b.estimates(c)
		b.pairs(c)
		before := len(noted)
		for _, note := range slices.Concat(c.Caveats(), c.Notes) {
			if !slices.Contains(noted, note) {
				noted = append(noted, note)
			}
		}
		if len(noted) > before {
			b.note("%s", strings.Join(noted[before:], "\n"))
		}
	}
	return nil
}

// inUnits gives a comparison the unit of the other sections, such as percent for a share.
func inUnits(c comparison.Comparison) comparison.Comparison {
	c.Name = withUnit(c.Name, c.Unit)
	if c.Unit == record.Percent {
		scaled := func(e stats.Estimate) stats.Estimate {
			return stats.Estimate{Value: 100 * e.Value, Low: 100 * e.Low, High: 100 * e.High}
		}
		c.Conditions = each(c.Conditions, func(s comparison.Summary) comparison.Summary {
			s.Values, s.Mean, s.Median = percentages(s.Values), scaled(s.Mean), scaled(s.Median)
			return s
		})
	}
	return c
}

func capital(text string) string {
	if strings.HasPrefix(text, search.MetricPrefix) {
		return text // it is typed like this
	}
	return words.Capital(text)
}

func dots(s comparison.Summary, style figure.Style) figure.Sample {
	sample := figure.Sample{Style: style, Mean: s.Mean}
	for i, value := range s.Values {
		if s.Runs != nil && s.Runs[i].Censored {
			sample.AtLeast = append(sample.AtLeast, value)
		} else {
			sample.Values = append(sample.Values, value)
		}
	}
	return sample
}

func (b *builder) samples(c comparison.Comparison) {
	var panels []*panel
	for _, r := range c.Rankings {
		chart := figure.Dots{Title: cmp.Or(r.Title, b.e.Name), X: capital(c.Name), Linear: b.linear(c.Key)}
		for _, place := range r.Places {
			if s := c.Conditions[place.Sample]; len(s.Values) > 0 && slices.Contains(b.shown, s.Condition) {
				label := place.Name
				if len(r.Places) == 1 {
					label = nameInTask(b.e, s.Condition)
				}
				chart.Rows = append(chart.Rows, figure.Row{Label: label, Samples: []figure.Sample{dots(s, b.style(s.Condition))}})
			}
		}
		if chart.Rows != nil {
			panels = append(panels, b.panel("comparison "+c.Key+" "+chart.Title, chart.Figure()))
		}
	}
	caption := "A dot is a replication; " + b.meanMark()
	if c.Key == comparison.TargetKey {
		caption = "A dot is a replication that reached the target, and an arrowhead shows where one was stopped short. " +
			"The mark and the bar are the expected running time and its 95% bootstrap interval, which has no upper end if it reaches the edge."
	}
	b.figure(capital(c.Name)+" by condition. "+caption, panels...)
}

// wholeEstimate is [summary.Estimate] for a count.
func wholeEstimate(e stats.Estimate) table.Shown {
	return table.Shown{Value: e.Value, Text: strings.TrimSuffix(fmt.Sprintf("%s (%s)", words.Whole(e.Value), summary.WholeInterval(e)), " (-)")}
}

// ranked returns the conditions task by task, the best first.
func ranked(c comparison.Comparison) (all []comparison.Summary) {
	for _, r := range c.Rankings {
		all = append(all, each(r.Places, func(p comparison.Place) comparison.Summary { return c.Conditions[p.Sample] })...)
	}
	return all
}

func (b *builder) estimates(c comparison.Comparison) {
	if c.Rankings == nil {
		return
	}
	if c.Key == comparison.TargetKey {
		t := table.New("Condition", "Reached", "ERT (95% interval)", "Median (95% interval)")
		for _, s := range ranked(c) {
			t.Add(s.Label, table.OutOf(stats.Reached(s.Runs), len(s.Runs)), wholeEstimate(s.Mean), wholeEstimate(s.Median))
		}
		b.table(t)
		b.add(block{Aside: summary.TargetMethod})
		return
	}
	in := strings.TrimSuffix(", in "+c.Unit, ", in ")
	t := table.New("Condition", "n", "Mean"+in+" (95% interval)", "Median"+in+" (95% interval)", "Levels off at")
	for _, s := range ranked(c) {
		t.Add(s.Label, len(s.Values), summary.Estimate(s.Mean), summary.Estimate(s.Median), table.Shown{Value: s.LevelsOff, Text: s.LevelsOffText()})
	}
	if c.Curve == "" {
		t.Columns = t.Columns[:4]
	}
	b.table(t)
	if c.Curve != "" {
		b.add(block{Aside: fmt.Sprintf("The curve is %s, averaged over replications. %s", c.Curve, stats.LevelRule)})
	}
}

// pairs folds away the tests behind the rankings.
func (b *builder) pairs(c comparison.Comparison) {
	t := table.New("Pair", "U", "p", "Corrected p", "A", "Verdict")
	for _, p := range c.Pairs {
		first, second := c.Conditions[p.First], c.Conditions[p.Second]
		if slices.Contains(b.shown, first.Condition) && slices.Contains(b.shown, second.Condition) {
			t.Add(table.Label(first.Label+", against "+second.Label),
				table.Fixed(p.U, 1), p.P, p.Adjusted, table.Fixed(p.A, 2), string(p.Verdict))
		}
	}
	if t.Rows == nil {
		return
	}
	folded := tabulate(t)
	folded.Aside = fmt.Sprintf("Two-sided Mann–Whitney tests, with Holm's correction over %s, at the %v%% level. "+
		"A is Vargha and Delaney's effect size: the chance that the first has the higher value.", words.Count(len(c.Pairs), "pair"), 100*comparison.Alpha)
	b.fold("The test of every pair", folded)
}
