package comparison

import (
	"context"
	"math"
	"strings"

	"github.com/brood/brood/internal/analysis/champion"
	"github.com/brood/brood/internal/analysis/fresh"
	"github.com/brood/brood/internal/base/words"
)

func (o Options) freshScores(ctx context.Context, s Source) ([]fresh.Score, func(condition, replication int) float64, error) {
	choice, tester := champion.Final(), o.Tester
	choice.Conditions, tester.Reuse = s.Chosen, true
	scores, err := tester.Test(ctx, s.Experiment, choice.From(s.History), o.Sets)
	byPlace := map[[2]int]float64{}
	for _, score := range scores {
		byPlace[[2]int{score.Champion.Condition, score.Champion.Replication}] = score.GetFitness()
	}
	return scores, func(condition, replication int) float64 {
		if fitness, ok := byPlace[[2]int{condition, replication}]; ok {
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
