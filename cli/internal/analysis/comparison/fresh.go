package comparison

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/internal/words"
)

// freshKey is the measure that takes fresh trials.
const freshKey = "fresh"

// rule returns the champion rule that was asked for, or else the default for all the chosen conditions together.
func (o Options) rule(sources []Source) champion.Rule {
	rule := champion.Last
	for _, s := range sources {
		if champion.DefaultRule(s.Experiment, s.Chosen) == champion.Best {
			rule = champion.Best
		}
	}
	return cmp.Or(o.Rule, rule)
}

// recordedFitness holds the measure that stands in for fresh scores under each rule.
var recordedFitness = map[champion.Rule]measure{champion.Last: bestFitness, champion.Best: bestEver, champion.Recorded: bestEver}

// asksForTrials reports whether an option was given that applies only to fresh scores.
func (o Options) asksForTrials() bool { return len(o.Sets) > 0 || o.Tester.Trials > 0 }

// tested collects the fresh scores of a comparison.
type tested struct {
	champions []champion.Champion
	scores    []fresh.Score
}

// A valueOf returns a replication's value of some measure, or NaN.
type valueOf func(condition, replication int) float64

// values returns a source's values of a measure. It chooses the champions or teams, and scores them, if the measure needs that.
func (t *tested) values(ctx context.Context, s Source, m measure, o Options) (_ valueOf, err error) {
	switch {
	case m.known != nil:
		return func(condition, replication int) float64 {
			if values := m.known[s.Conditions[condition]]; values != nil {
				return values[replication]
			}
			return math.NaN()
		}, nil
	case m.value != nil:
		return func(condition, replication int) float64 { return m.value(s.History[condition][replication]) }, nil
	case m.fresh == nil && !m.ofChampion && m.ofChampions == nil:
		return func(condition, replication int) float64 {
			return m.series(s.Conditions[condition]).Last(s.History[condition][replication])
		}, nil
	}
	o.Tester.Reuse, o.Tester.StoredOnly = true, o.Tester.StoredOnly || m.ofChampion
	if s.Commands != nil {
		o.Tester.Local.Commands = s.Commands
	}
	selected := s.Selected
	if selected.Subjects == nil {
		if selected, err = o.Tester.Select(ctx, s.Experiment, s.History, champion.Final(s.Chosen, o.Rule)); err != nil {
			return nil, err
		}
	}
	t.champions = append(t.champions, selected.Champions...)
	values := map[[2]int]float64{}
	switch {
	case m.ofChampions != nil:
		if values, err = m.ofChampions(ctx, s.Experiment, selected.Champions); err != nil {
			return nil, err
		}
	case m.ofChampion:
		for _, c := range selected.Champions {
			values[[2]int{c.Condition, c.Replication}] = m.curve(s.Conditions[c.Condition], s.History[c.Condition][c.Replication])[c.GetGeneration()]
		}
	default:
		scores, err := o.Tester.Test(ctx, s.Experiment, selected.Subjects, o.Sets)
		if err == nil && m.onlyIfStored && o.Tester.StoredOnly {
			// The scores are stored, but those of a quick test are made up to the default number of trials.
			o.Tester.StoredOnly = false
			scores, err = o.Tester.Test(ctx, s.Experiment, selected.Subjects, o.Sets)
		}
		if err != nil {
			return nil, err
		}
		t.scores = append(t.scores, scores...)
		for _, score := range scores {
			values[[2]int{score.Condition, score.Replication}] = m.fresh(score)
		}
	}
	return func(condition, replication int) float64 {
		if value, ok := values[[2]int{condition, replication}]; ok {
			return value
		}
		return math.NaN()
	}, nil
}

// infeasibleNotes says how many of the tested champions broke a constraint in some of their fresh trials.
func (t *tested) infeasibleNotes() []string {
	broke := slices.DeleteFunc(slices.Clone(t.scores), func(s fresh.Score) bool { return !(s.Feasible() < 1) })
	if len(broke) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%d of %s broke a constraint in some of these trials, and count all the same: brood test gives the shares.",
		len(broke), words.Count(len(t.scores), "champion"))}
}

func describeTrials(scores []fresh.Score, sets []string) string {
	if len(scores) == 0 {
		return ""
	}
	fewest, most := scores[0].GetTrials(), scores[0].GetTrials()
	for _, s := range scores {
		fewest, most = min(fewest, s.GetTrials()), max(most, s.GetTrials())
	}
	text := words.Count(most, "fresh trial")
	if fewest < most {
		text = words.Digits(fewest) + " to " + text
	}
	if scores[0].GetRivals() != nil {
		text += " against other replications"
	}
	if len(sets) > 0 {
		text += " with " + strings.Join(sets, " and ")
	}
	return " on " + text
}
