package comparison

import (
	"cmp"
	"context"
	"math"
	"strings"

	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/fresh"
	"github.com/brood/brood/internal/base/words"
)

// freshKey is the measure that takes fresh trials.
const freshKey = "fresh"

// rule returns the champion rule that was asked for, or else the default for all the chosen conditions together.
func (o Options) rule(sources []Source) champion.Rule {
	rule := champion.Last
	for _, s := range sources {
		if champion.DefaultRule(s.Experiment.Experiment, s.cut(0).Chosen) == champion.Best {
			rule = champion.Best
		}
	}
	return cmp.Or(o.Rule, rule)
}

// recordedFitness holds the measure that stands in for fresh scores under each rule.
var recordedFitness = map[champion.Rule]measure{champion.Last: bestFitness, champion.Best: bestEver}

// asksForTrials reports whether an option was given that applies only to fresh scores.
func (o Options) asksForTrials() bool { return len(o.Sets) > 0 || o.Tester.Trials > 0 }

// tested collects the fresh scores of a comparison.
type tested struct {
	champions []champion.Champion
	scores    []fresh.Score
}

// add scores the final champions or teams of a source. It returns a function that looks up a replication's score.
func (t *tested) add(ctx context.Context, s Source, o Options) (value func(condition, replication int) float64, err error) {
	o.Tester.Reuse = true
	selected := s.Selected
	if selected.Subjects == nil {
		if selected, err = o.Tester.Select(ctx, s.Experiment, s.History, champion.Final(s.Chosen, o.Rule)); err != nil {
			return nil, err
		}
	}
	scores, err := o.Tester.Test(ctx, s.Experiment, selected.Subjects, o.Sets)
	t.champions, t.scores = append(t.champions, selected.Champions...), append(t.scores, scores...)
	byReplication := map[[2]int]float64{}
	for _, score := range scores {
		byReplication[[2]int{score.Condition, score.Replication}] = score.GetFitness()
	}
	return func(condition, replication int) float64 {
		if fitness, ok := byReplication[[2]int{condition, replication}]; ok {
			return fitness
		}
		return math.NaN()
	}, err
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
	if len(sets) > 0 {
		text += " with " + strings.Join(sets, " and ")
	}
	return " on " + text
}
