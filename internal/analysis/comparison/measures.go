package comparison

import (
	"fmt"

	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/internal/base/setting"
	"github.com/brood/brood/pkg/experiment"
)

// Keys names the measures of all kinds of experiment.
var Keys = []string{"fresh", "best", "best_ever", "mean", "share", "entropy"}

// A measure reads a value and a curve from a replication that has begun.
type measure struct {
	Measure
	// better is Higher for fitness, unless a condition minimises it.
	better    Preference
	byDefault bool
	// onlyIfStored keeps a default measure out unless `brood test` has stored its scores.
	onlyIfStored bool
	curve        func(e *results.Experiment, condition int) results.Series
	// value is the end of the curve, unless it is set.
	value func(results.Replication) float64
}

// always is the curve of a measure that is read in the same way in every condition.
func always(series results.Series) func(*results.Experiment, int) results.Series {
	return func(*results.Experiment, int) results.Series { return series }
}

// A kind holds what a comparison needs to know about one kind of experiment.
type kind struct {
	measures []measure
	// step names a row of the history, or is empty if the rows are in no order.
	step  string
	scale func(experiment.Condition) Scale
}

var kinds = map[experiment.Kind]kind{
	experiment.KindEvolution: {[]measure{freshFitness, bestFitness, bestEver, meanFitness}, "generation", evolutionScale},
	experiment.KindSoccer: {[]measure{recentShare, finalEntropy, freshShare}, "game", func(c experiment.Condition) Scale {
		return Scale{Opponent: c.Soccer.Opponent.String()}
	}},
	experiment.KindCensus: {[]measure{censusShare}, "", func(c experiment.Condition) Scale {
		return Scale{Opponent: c.Census.Opponent.String()}
	}},
}

func evolutionScale(c experiment.Condition) Scale {
	e := c.Evolution
	if e.Arena != nil {
		return Scale{Task: e.Arena.World.Name}
	}
	return Scale{Task: e.External.Evaluator + " " + e.Optimizer.Direction + string(setting.Canonical(e.External.Parameters))}
}

var (
	freshFitness = measure{
		Measure: Measure{freshKey, "fresh fitness", "the mean score of each replication's champion", bestFitness.Curve},
		better:  Higher, byDefault: true, curve: always(results.Best),
	}
	bestFitness = measure{
		Measure: Measure{"best", "best fitness", "the best recorded score in each replication's last generation, which luck inflates if trials are noisy", "the best recorded fitness of each generation"},
		better:  Higher, curve: always(results.Best),
	}
	bestEver = measure{
		Measure: Measure{"best_ever", "best-ever fitness", "the best recorded score in each replication's whole run, which luck inflates if trials are noisy", "the best fitness recorded so far"},
		better:  Higher, curve: (*results.Experiment).BestEver,
	}
	meanFitness = measure{
		Measure: Measure{"mean", "mean fitness", "the mean score of each replication's last population", "the mean fitness of each generation"},
		better:  Higher, curve: always(results.Mean),
	}
	recentShare = measure{
		Measure: Measure{"share", "share of points", fmt.Sprintf("what each team took in its last games, up to %d", results.RecentGames), "the share of points in each game"},
		better:  Higher, byDefault: true, curve: always(results.GameShare), value: results.Replication.RecentShare,
	}
	freshShare = measure{
		Measure: Measure{freshKey, "fresh share of points", "what each final team took with its policies fixed", recentShare.Curve},
		better:  Higher, byDefault: true, onlyIfStored: true, curve: always(results.GameShare),
	}
	finalEntropy = measure{
		Measure: Measure{"entropy", "social entropy", "that of each team's final policies, in bits", "the entropy after each game"},
		better:  Neither, byDefault: true, curve: always(results.Entropy),
	}
	censusShare = measure{
		Measure: Measure{"share", "share of points", "the mean over the teams of each replication", ""},
		better:  Higher, byDefault: true,
		curve: always(func(results.Replication) []float64 { return nil }),
		value: func(r results.Replication) float64 { return results.Census(r.Teams).MeanShare() },
	}
)
