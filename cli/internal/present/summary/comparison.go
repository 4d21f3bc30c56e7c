package summary

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/comparison"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/words"
)

// Interval writes an estimate's interval for people.
func Interval(e stats.Estimate) string {
	if math.IsNaN(e.Low) {
		return "-"
	}
	return words.Round(e.Low) + " to " + words.Round(e.High)
}

// Estimate writes a value with its interval.
func Estimate(e stats.Estimate) table.Shown {
	return table.Shown{Value: e.Value, Text: strings.TrimSuffix(fmt.Sprintf("%s (%s)", words.Round(e.Value), Interval(e)), " (-)")}
}

// WholeInterval is Interval for a count, whose upper end may be infinite.
func WholeInterval(e stats.Estimate) string {
	if math.IsNaN(e.Low) || math.IsInf(e.Low, 1) {
		return "-"
	}
	return words.Whole(e.Low) + " to " + words.Whole(e.High)
}

// TargetMethod explains a comparison of evaluations to a target, a sentence to a line.
const TargetMethod = "ERT is the expected running time: the evaluations of all replications over the number that reached the target.\n" +
	"The median is Kaplan and Meier's, which counts a replication that was stopped short for as long as it ran.\n" +
	"A pair is ranked up to the earliest such stop in either condition. All that had not reached the target by then tie for last place."

// estimates returns the table of a comparison's conditions, and the lines that explain it.
func estimates(c comparison.Comparison) (_ *table.Table, method string) {
	method = fmt.Sprintf("Intervals are bootstrapped over replications, and need at least %d.", stats.MinForInterval)
	if c.Key == comparison.TargetKey {
		t := table.New("#", "condition", "reached", "ert", "95%_interval", "median", "95%_interval")
		for i, s := range c.Conditions {
			t.Add(i, s.Label, table.OutOf(stats.Reached(s.Runs), len(s.Runs)), whole(s.Mean.Value), WholeInterval(s.Mean), whole(s.Median.Value), WholeInterval(s.Median))
		}
		return t, method + "\n" + TargetMethod
	}
	t := table.New("#", "condition", "n", "mean", "95%_interval", "median", "95%_interval", "levels_off")
	for i, s := range c.Conditions {
		t.Add(i, s.Label, len(s.Values), s.Mean.Value, Interval(s.Mean), s.Median.Value, Interval(s.Median), table.Shown{Value: s.LevelsOff, Text: s.LevelsOffText()})
	}
	if c.Curve == "" {
		t.Columns = t.Columns[:len(t.Columns)-1]
		return t, method
	}
	return t, fmt.Sprintf("%s\nCurves show %s, averaged over replications.\n%s", method, words.Printable(c.Curve), strings.TrimSuffix(wrap(stats.LevelRule, 110), "\n"))
}

// maxPairsOnScreen is the most that leave the answer in sight.
const maxPairsOnScreen = 15

// Comparisons returns an answer, and then the comparisons behind it. Those of aims appear only in the answer.
// On a screen, which has a width, many pairs are left out.
func Comparisons(comparisons, aims []comparison.Comparison, width int) string {
	paragraphs := []string{NewAnswer(slices.Concat(comparisons, aims)).Text(width)}
	for i, c := range comparisons {
		if i > 0 { // the answer has those of the first
			c.Notes = append(c.Caveats(), c.Notes...)
		}
		if width < math.MaxInt && len(c.Pairs) > maxPairsOnScreen {
			c.Notes = append(slices.Clone(c.Notes), fmt.Sprintf("For the tests of all %s, add | less.", words.Count(len(c.Pairs), "pair")))
			c.Pairs = nil
		}
		paragraphs = append(paragraphs, details(c))
	}
	return strings.Join(paragraphs, "\n")
}

// details ends with a sentence for each pair that could be tested.
func details(c comparison.Comparison) string {
	conditions, method := estimates(c)
	paragraphs := []string{words.Printable(fmt.Sprintf("Measure: %s, %s.", c.Name, c.Description)) + "\n", conditions.String(), method + "\n"}

	pairs, sentences := table.New("pair", "u", "p", "corrected_p", "a", "effect", "verdict"), ""
	tested, rest := c.Testable()
	for _, p := range tested {
		pairs.Add(fmt.Sprintf("%d and %d", p.First, p.Second), table.Fixed(p.U, 1), p.P, p.Adjusted, table.Fixed(p.A, 2), stats.Magnitude(p.A), string(p.Verdict))
		sentences += words.Printable(p.Sentence) + "\n"
	}
	if rest != "" {
		sentences += rest + "\n"
	}
	if len(tested) > 0 {
		paragraphs = append(paragraphs, pairs.String(), fmt.Sprintf("Two-sided Mann–Whitney tests, with Holm's correction over %s, at the %v%% level.\n"+
			"A is Vargha and Delaney's effect size: the chance that the first has the higher value.\n", words.Count(len(c.Pairs), "pair"), 100*comparison.Alpha))
	}
	if len(c.Notes) > 0 {
		paragraphs = append(paragraphs, strings.Join(c.Notes, "\n")+"\n")
	}
	return strings.Join(slices.DeleteFunc(append(paragraphs, sentences), func(text string) bool { return text == "" }), "\n")
}

// ComparisonJSON returns a comparison as a value to encode as JSON, with null for what a sample is too small for.
func ComparisonJSON(c comparison.Comparison) any {
	conditions := table.New("condition", "n", "mean", "mean_low", "mean_high", "median", "median_low", "median_high", "levels_off", "values")
	if c.Key == comparison.TargetKey {
		conditions.Columns = append(conditions.Columns, "reached", "censored")
	}
	for _, s := range c.Conditions {
		var levelsOff any
		if s.LevelsOff >= 0 {
			levelsOff = s.LevelsOff
		}
		row := []any{s.Label, len(s.Values), s.Mean.Value, s.Mean.Low, s.Mean.High, s.Median.Value, s.Median.Low, s.Median.High,
			levelsOff, append([]float64{}, s.Values...)}
		if c.Key == comparison.TargetKey {
			censored := []bool{}
			for _, run := range s.Runs {
				censored = append(censored, run.Censored)
			}
			row = append(row, stats.Reached(s.Runs), censored)
		}
		conditions.Add(row...)
	}
	pairs := table.New("first", "second", "u", "p", "corrected_p", "a", "effect", "verdict", "sentence")
	for _, p := range c.Pairs {
		pairs.Add(c.Conditions[p.First].Label, c.Conditions[p.Second].Label, p.U, p.P, p.Adjusted, p.A, stats.Magnitude(p.A), string(p.Verdict), p.Sentence)
	}
	return struct {
		Measure     string        `json:"measure"`
		Description string        `json:"description"`
		Champion    champion.Rule `json:"champion,omitempty"`
		Answer      []rankingJSON `json:"answer"`
		Conditions  *table.Table  `json:"conditions"`
		Pairs       *table.Table  `json:"pairs"`
		Notes       []string      `json:"notes"`
	}{c.Key, c.Description, c.Rule, answerJSON(c), conditions, pairs, append([]string{}, slices.Concat(c.Notes, c.Caveats())...)}
}
