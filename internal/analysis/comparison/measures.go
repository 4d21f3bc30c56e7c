package comparison

import (
	"fmt"

	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/base/setting"
	"github.com/brood/brood/pkg/experiment"
)

// Keys names the measures of all kinds of experiment.
var Keys = []string{"fresh", "best", "mean", "share", "entropy"}

// A measure reads a value and a curve from a replication that has begun.
type measure struct {
	Measure
	better    Preference
	byDefault bool
	value     func(results.Replication) float64
	curve     results.Series
}

// A kind holds what a comparison needs to know about one kind of experiment.
type kind struct {
	measures []measure
	// step names a row of the history, or is empty if the rows are in no order.
	step string
	// task identifies what a condition's values were earned on.
	task func(experiment.Condition) string
}

var kinds = map[experiment.Kind]kind{
	experiment.KindEvolution: {[]measure{freshFitness, bestFitness, meanFitness}, "generation", evolutionTask},
	experiment.KindSoccer:    {[]measure{recentShare, finalEntropy}, "game", func(experiment.Condition) string { return "" }},
	experiment.KindCensus:    {[]measure{censusShare}, "", func(experiment.Condition) string { return "" }},
}

func evolutionTask(c experiment.Condition) string {
	e := c.Evolution
	if e.Arena != nil {
		return e.Arena.World.Name
	}
	return e.External.Evaluator + " " + e.Optimizer.Direction + string(setting.Canonical(e.External.Parameters))
}

var (
	freshFitness = measure{
		Measure: Measure{"fresh", "fresh fitness", "the mean score of each replication's final champion", bestFitness.Curve},
		better:  Higher, byDefault: true, curve: results.Best,
	}
	bestFitness = measure{
		Measure: Measure{"best", "best fitness", "the best recorded score in each replication's last generation, which luck inflates if trials are noisy", "the best recorded fitness of each generation"},
		better:  Higher, curve: results.Best, value: results.Best.Last,
	}
	meanFitness = measure{
		Measure: Measure{"mean", "mean fitness", "the mean score of each replication's last population", "the mean fitness of each generation"},
		better:  Higher, curve: results.Mean, value: results.Mean.Last,
	}
	recentShare = measure{
		Measure: Measure{"share", "share of points", fmt.Sprintf("what each team took in its last games, up to %d", results.RecentGames), "the share of points in each game"},
		better:  Higher, byDefault: true, curve: results.GameShare, value: results.Replication.RecentShare,
	}
	finalEntropy = measure{
		Measure: Measure{"entropy", "social entropy", "that of each team's final policies, in bits", "the entropy after each game"},
		better:  Neither, byDefault: true, curve: results.Entropy, value: results.Entropy.Last,
	}
	censusShare = measure{
		Measure: Measure{"share", "share of points", "the mean over the teams of each replication", ""},
		better:  Higher, byDefault: true,
		curve: func(results.Replication) []float64 { return nil },
		value: func(r results.Replication) float64 { return results.Census(r.Teams).MeanShare() },
	}
)
