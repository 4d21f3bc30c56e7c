package comparison

import (
	"math"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/pkg/evolve"
)

// A Find is the best that a condition has found: an evaluator's genome, or the team of a census.
type Find struct {
	// Team is empty for a genome, and Score has its goals.
	Team, Score string

	champion.Champion
	Space evolve.Space
	// Value is the champion's on the comparison's measure.
	Value float64
}

// recordedRules choose the champions that earned the values of a recorded measure.
var recordedRules = map[string]champion.Rule{bestFitness.Key: champion.Last, bestEver.Key: champion.Recorded}

// find returns nil unless a condition's result is one genome or team that a reader can use as it stands.
// champions and scores are those behind the values, if the measure took any.
func find(s Source, condition int, m measure, value valueOf, champions []champion.Champion, scores []fresh.Score) *Find {
	c := s.Conditions[condition]
	if results.HasStandings(c) {
		if ranked := results.Rank(s.History[condition]...); len(ranked) > 0 && m.fresh == nil {
			return &Find{Team: ranked[0].Team, Score: ranked[0].Score()}
		}
	}
	if c.Evaluator == nil || results.HasFront(c) || !m.isFitness {
		return nil
	}
	broke := func(of champion.Champion) bool {
		return slices.ContainsFunc(scores, func(score fresh.Score) bool {
			return score.Condition == condition && score.Replication == of.Replication && score.Feasible() < 1
		})
	}
	var best *Find
	for _, candidate := range champions {
		if candidate.Condition != condition {
			continue
		}
		v := value(condition, candidate.Replication)
		if math.IsNaN(v) || math.IsInf(v, 0) {
			continue
		}
		// One that kept the constraints in its fresh trials comes first.
		if best == nil || broke(best.Champion) && !broke(candidate) || broke(best.Champion) == broke(candidate) && c.Better(v, best.Value) {
			best = &Find{Champion: candidate, Space: c.Space, Value: v}
		}
	}
	return best
}
