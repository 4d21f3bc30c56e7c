// Package comparison sets conditions side by side over their replications, and says what differs.
package comparison

import (
	"fmt"
	"math"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/record"
)

// Alpha is the chance, over all pairs of a comparison, of calling any difference that is not there.
const Alpha = 0.05

// A Measure is what is compared.
type Measure struct {
	// Key is one of [Keys].
	Key string
	// Name is for use in a sentence, such as "fresh fitness".
	Name string
	// Description says how a replication's value comes about.
	Description string
	// Curve says what the samples' curves show, step by step.
	Curve string
	// Unit is that of its column.
	Unit string
}

// A Scale says what values were earned on. Values on different scales cannot be ranked.
type Scale struct {
	Task, Opponent string
	// Under coevolution, Group is its own, and Rivals tells apart the champions that it met.
	Group, Rivals string
}

// A Sample is one condition's results.
type Sample struct {
	Label string
	// Condition is its index in its experiment. Traits name it: its task, and the value of each swept key.
	Condition int
	Traits    map[string]string
	Scale
	Better record.Direction
	// Values has one number for each replication that has a result.
	Values []float64
	// Lost counts the replications that have begun but have no value, as when nothing was feasible.
	Lost int
	// Unfinished says that the values will still change.
	Unfinished bool
	// Find may be nil.
	Find *Find
	// Runs is set only for evaluations to a target. It says which of the Values are merely those spent in vain.
	Runs []stats.Run
	// Curve is the mean over replications at each step.
	Curve []float64
}

// A Summary describes a sample. What the sample is too small for is NaN.
type Summary struct {
	Sample
	// With Runs, Mean is the expected running time. Either may then be +Inf.
	Mean, Median stats.Estimate
	// LevelsOff is the step at which the curve levels off by [stats.LevelRule], or -1.
	LevelsOff int
}

// A Verdict is the outcome of a pair's test.
type Verdict string

// A pair has too few replications if even samples that did not overlap would leave it undecided.
const (
	Different Verdict = "different"
	Undecided Verdict = "no difference shown"
	TooFew    Verdict = "too few replications"
)

// A Pair is the test of two conditions. Its effect size is the chance that a replication of First
// has a higher value than one of Second.
type Pair struct {
	// First and Second are indices into the comparison's Conditions.
	First, Second int
	stats.RankTest
	// Horizon is the number of evaluations up to which Runs were ranked. It is +Inf if none was stopped short.
	Horizon float64
	// Adjusted is the p-value after Holm's correction over all the comparison's pairs.
	Adjusted float64
	Verdict  Verdict
	Sentence string
}

// A Comparison sets conditions side by side on one measure.
type Comparison struct {
	Measure
	// Rule is empty unless the values are those of champions.
	Rule       champion.Rule
	Conditions []Summary
	Pairs      []Pair
	Rankings   []Ranking
	// StandIn says why the values are recorded ones, if fresh scores were wanted.
	StandIn string
	// Cautions are sentences on what may overturn the rankings, and Notes on what else a reader must know to trust it.
	Cautions, Notes []string
}

// Caveats returns what must be said beside the rankings.
func (c Comparison) Caveats() []string {
	if c.StandIn == "" {
		return slices.Clone(c.Cautions)
	}
	return append([]string{c.StandIn}, c.Cautions...)
}

// MaxTested limits the conditions whose pairs are tested, because those grow with their square: 200 make about 20,000.
const MaxTested = 200

// Compare summarises the samples and tests their pairs. Unless allPairs is set, it leaves out pairs that met
// different opponents, and those on different tasks if there are others.
func Compare(measure Measure, samples []Sample, allPairs bool) Comparison {
	c := Comparison{Measure: measure}
	for _, sample := range samples {
		c.Conditions = append(c.Conditions, summarise(sample))
	}
	pairs := c.withSameRivals(pairsOf(samples), allPairs)
	otherOpponent := func(p Pair) bool { return samples[p.First].Opponent != samples[p.Second].Opponent }
	switch {
	case !slices.ContainsFunc(pairs, otherOpponent):
	case allPairs:
		c.Notes = append(c.Notes, "Some pairs met different opponents, so a higher share does not mean a better team.")
	default:
		pairs = slices.DeleteFunc(pairs, otherOpponent)
		c.Notes = append(c.Notes, "Teams that met different opponents are not tested against each other, since a weaker opponent gives any team a higher share.")
	}
	sameTask := slices.DeleteFunc(slices.Clone(pairs), func(p Pair) bool { return samples[p.First].Task != samples[p.Second].Task })
	switch {
	case len(sameTask) == len(pairs):
	case allPairs || len(sameTask) == 0:
		c.Notes = append(c.Notes, "Some pairs are on different tasks or parameters, whose fitness may not be on one scale.")
	default:
		pairs = sameTask
		c.Notes = append(c.Notes, "Only conditions on the same task are tested against each other.")
	}
	sets := together(samples, pairs)
	if len(samples) > MaxTested {
		pairs = nil
		c.Cautions = append(c.Cautions, fmt.Sprintf("More than %d conditions are not tested: narrow them with `brood compare NAME --condition`.", MaxTested))
	}
	c.Pairs = testPairs(samples, pairs)
	for i, pair := range c.Pairs {
		c.Pairs[i].Sentence = c.sentence(pair)
	}
	c.Rankings = c.rankings(sets)
	return c
}

func summarise(sample Sample) Summary {
	s := Summary{Sample: sample, LevelsOff: -1}
	if sample.Runs != nil {
		s.Mean, s.Median = stats.BootstrapRuns(sample.Runs)
	} else {
		s.Mean, s.Median = stats.Bootstrap(sample.Values)
	}
	if step, ok := stats.LevelsOff(sample.Curve); ok {
		s.LevelsOff = step
	}
	return s
}

// LevelsOffText gives LevelsOff in words: the step, or why there is none.
func (s Summary) LevelsOffText() string {
	switch {
	case s.LevelsOff >= 0:
		return fmt.Sprint(s.LevelsOff)
	case len(s.Values) == 0:
		return "-"
	case len(s.Curve) < stats.ShortestCurve:
		return "too short"
	}
	return "still changing"
}

// pairsOf returns every pair of samples that have values.
func pairsOf(samples []Sample) (pairs []Pair) {
	for first := range samples {
		for second := first + 1; second < len(samples); second++ {
			if len(samples[first].Values) > 0 && len(samples[second].Values) > 0 {
				pairs = append(pairs, Pair{First: first, Second: second})
			}
		}
	}
	return pairs
}

// testPairs tests the pairs as one family.
func testPairs(samples []Sample, pairs []Pair) []Pair {
	p, least := make([]float64, len(pairs)), make([]float64, len(pairs))
	for i, pair := range pairs {
		a, b := samples[pair.First].Values, samples[pair.Second].Values
		if runs := samples[pair.First].Runs; runs != nil {
			pairs[i].RankTest, pairs[i].Horizon = stats.RankRuns(runs, samples[pair.Second].Runs)
		} else {
			pairs[i].RankTest = stats.MannWhitney(a, b)
		}
		p[i], least[i] = pairs[i].P, stats.LeastP(len(a), len(b))
	}
	p, least = stats.Holm(p), stats.Holm(least)
	for i := range pairs {
		pairs[i].Adjusted = p[i]
		switch {
		case least[i] > Alpha:
			pairs[i].Verdict = TooFew
		case p[i] <= Alpha:
			pairs[i].Verdict = Different
		default:
			pairs[i].Verdict = Undecided
		}
	}
	return pairs
}

// replicationsNeeded returns the fewest replications a condition that can decide so many pairs.
func replicationsNeeded(pairs int) int {
	n := 1
	for stats.LeastP(n, n)*float64(pairs) > Alpha {
		n++
	}
	return n
}

// maxUntestable is how many pairs with too few replications are still listed one by one.
const maxUntestable = 3

// Testable returns the pairs that have enough replications for a verdict, and one sentence about the rest.
// If only a few have too few, it returns those too.
func (c Comparison) Testable() (pairs []Pair, rest string) {
	pairs = slices.DeleteFunc(slices.Clone(c.Pairs), func(p Pair) bool { return p.Verdict == TooFew })
	untestable := len(c.Pairs) - len(pairs)
	if untestable <= maxUntestable {
		return c.Pairs, ""
	}
	which := "any of the " + words.Count(untestable, "pair")
	if len(pairs) > 0 {
		which = "the other " + words.Count(untestable, "pair")
	}
	return pairs, fmt.Sprintf("There are too few replications to tell %s apart: it takes at least %d of each condition, or %d to test one pair alone.",
		which, replicationsNeeded(len(c.Pairs)), replicationsNeeded(1))
}

func (c Comparison) sentence(p Pair) string {
	a, b := c.Conditions[p.First], c.Conditions[p.Second]
	a.Label, b.Label = setting.Unescape(a.Label), setting.Unescape(b.Label)
	if p.Verdict == TooFew {
		return fmt.Sprintf("There are too few replications (%d and %d) to tell %s from %s: it takes at least %d of each.",
			len(a.Values), len(b.Values), a.Label, b.Label, replicationsNeeded(len(c.Pairs)))
	}
	relation, lowerLeads := "has higher "+c.Name+" than", false
	if a.Opponent == b.Opponent && a.Better == b.Better && a.Better != record.Neither {
		relation, lowerLeads = "does better than", a.Better == record.Lower
	}
	if p.Verdict == Different && (p.A < 0.5) != lowerLeads {
		a, b = b, a
	}
	evidence := fmt.Sprintf("%s, corrected p = %.2g", c.evidence(a, b, p), p.Adjusted)
	if p.Verdict == Undecided {
		return fmt.Sprintf("No difference is shown between %s and %s (%s).", a.Label, b.Label, evidence)
	}
	return fmt.Sprintf("%s %s %s (%s, a %s effect).", a.Label, relation, b.Label, evidence, stats.Magnitude(p.A))
}

// evidence gives the figures behind a pair's verdict, those of a first.
func (c Comparison) evidence(a, b Summary, p Pair) string {
	switch {
	case a.Runs != nil && max(a.Median.Value, b.Median.Value) <= min(p.Horizon, math.MaxFloat64):
		return fmt.Sprintf("median %s %s against %s", c.Name, words.Whole(a.Median.Value), words.Whole(b.Median.Value))
	case a.Runs != nil:
		within := func(s Summary) string {
			inTime := slices.DeleteFunc(slices.Clone(s.Runs), func(r stats.Run) bool { return r.Time > p.Horizon })
			return fmt.Sprintf("%d of %d", stats.Reached(inTime), len(s.Runs))
		}
		return fmt.Sprintf("%s against %s reached the target within %s evaluations", within(a), within(b), words.Whole(p.Horizon))
	}
	first, second := apart(a.Median.Value, b.Median.Value, rounded)
	return fmt.Sprintf("median %s %s against %s", c.Name, first, second)
}
