package champion

import (
	"fmt"
	"math"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/results"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Rule says which of a replication's generations gives its champion.
type Rule string

const (
	// Last takes the best of the last generation, as the paper does.
	Last Rule = "last"
	// Best takes the winner of validation trials between the last champion and the best recorded ones.
	Best Rule = "best"
	// Recorded takes the best recorded individual, the earliest among equals.
	Recorded Rule = "recorded"
)

// Under the rule Best, the last champion meets the Shortlist best recorded ones, in ValidationTrials trials each.
const (
	Shortlist        = 5
	ValidationTrials = 10
)

// Rules lists the rules, for flags.
var Rules = []string{string(Last), string(Best), string(Recorded)}

// DefaultRule returns Best if the last generation is not the result of some chosen condition's optimiser, and else Last.
func DefaultRule(e *results.Experiment, conditions []int) Rule {
	if len(e.Where(conditions, LosesBest)) > 0 {
		return Best
	}
	return Last
}

// LosesBest reports whether a condition's best genome may come from any generation, and its recorded fitness
// helps to find it.
func LosesBest(c *results.Condition) bool {
	return c.Optimizer != nil && !c.Optimizer.LastGenerationIsResult() && !results.Coevolves(c)
}

// candidates returns the last generation and, before it under Best, those with the best recorded champions,
// best and then earliest first. Under Recorded only the first counts. With evaluate_start, Best takes generation 0 too,
// since later champions may owe their records to luck.
func (r Rule) candidates(rows []*broodv1.Row, c *results.Condition) (top []*broodv1.Generation) {
	for i := 0; r != Last && i < len(rows); i++ {
		g, at := rows[i].GetGeneration(), len(top)
		for at > 0 && c.Better(g.GetBest(), top[at-1].GetBest()) {
			at--
		}
		if !math.IsNaN(g.GetBest()) {
			top = slices.Insert(top, at, g)[:min(len(top)+1, Shortlist)]
		}
	}
	if first := rows[0].GetGeneration(); r == Best && c.Optimizer.EvaluateStart && !slices.Contains(top, first) {
		top = append(top, first)
	}
	if last := rows[len(rows)-1].GetGeneration(); !slices.Contains(top, last) {
		top = append(top, last)
	}
	return top
}

// Describe names the rule in a sentence, and says how it chose these champions.
func (r Rule) Describe(champions []Champion) string {
	if r == Last {
		text := "Champion rule: last, the best of each replication's last generation, or of the one asked for."
		if slices.ContainsFunc(champions, func(c Champion) bool { return c.isMean }) {
			text += " Under openai-es it is that generation's mean."
		}
		return text
	}
	if r == Recorded {
		return "Champion rule: recorded, each replication's best recorded individual."
	}
	text := fmt.Sprintf("Champion rule: best, the winner of %d validation trials among each replication's last champion and its %d best recorded.", ValidationTrials, Shortlist)
	if slices.ContainsFunc(champions, func(c Champion) bool { return c.metStart }) {
		text += " With evaluate_start, the champion of generation 0 takes part too."
	}
	switch recorded := len(slices.DeleteFunc(slices.Clone(champions), func(c Champion) bool { return c.BestOf > 0 })); {
	case recorded == len(champions):
		return "Champion rule: best, each replication's best recorded individual, since no validation trials could be run."
	case recorded == 0:
		return text
	default:
		return fmt.Sprintf("%s For %d of %d no trials could be run, and the best recorded stands in.", text, recorded, len(champions))
	}
}
