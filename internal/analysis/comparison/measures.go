package comparison

import (
	"fmt"

	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/pkg/experiment"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Keys names the measures of all kinds of experiment.
var Keys = []string{"fresh", "best", "mean", "share", "entropy"}

// A measure reads a value and a curve from a replication that has begun.
type measure struct {
	Measure
	step      string
	better    Preference
	byDefault bool
	value     func(results.Replication) float64
	curve     func(results.Replication) []float64
}

var measures = map[experiment.Kind][]measure{
	experiment.KindEvolution: {freshFitness, bestFitness, meanFitness},
	experiment.KindSoccer:    {recentShare, finalEntropy},
	experiment.KindCensus:    {censusShare},
}

var (
	freshFitness = measure{
		Measure: Measure{"fresh", "fresh fitness", "the mean score of each replication's final champion", bestFitness.Curve},
		step:    "generation", better: Higher, byDefault: true, curve: bests,
	}
	bestFitness = measure{
		Measure: Measure{"best", "best fitness", "the best recorded score in each replication's last generation, which luck inflates if trials are noisy", "the best recorded fitness of each generation"},
		step:    "generation", better: Higher, curve: bests, value: lastOf(bests),
	}
	meanFitness = measure{
		Measure: Measure{"mean", "mean fitness", "the mean score of each replication's last population", "the mean fitness of each generation"},
		step:    "generation", better: Higher, curve: means, value: lastOf(means),
	}
	recentShare = measure{
		Measure: Measure{"share", "share of points", fmt.Sprintf("what each team took in its last games, up to %d", results.RecentGames), "the share of points in each game"},
		step:    "game", better: Higher, byDefault: true, curve: shares, value: results.Replication.RecentShare,
	}
	finalEntropy = measure{
		Measure: Measure{"entropy", "social entropy", "that of each team's final policies, in bits", "the entropy after each game"},
		step:    "game", better: Neither, byDefault: true, curve: entropies, value: lastOf(entropies),
	}
	censusShare = measure{
		Measure: Measure{"share", "share of points", "the mean over the teams of each replication", ""},
		better:  Higher, byDefault: true,
		curve: func(results.Replication) []float64 { return nil },
		value: func(r results.Replication) float64 { return results.Census(r.Teams).MeanShare() },
	}
)

func bests(r results.Replication) []float64 {
	return each(r.Generations, (*broodv1.Generation).GetBest)
}

func means(r results.Replication) []float64 {
	return each(r.Generations, (*broodv1.Generation).GetMean)
}

func entropies(r results.Replication) []float64 { return each(r.Games, (*broodv1.Game).GetEntropy) }

func shares(r results.Replication) []float64 {
	return each(r.Games, func(g *broodv1.Game) float64 { return results.Share(g.GetScored(), g.GetConceded()) })
}

func lastOf(curve func(results.Replication) []float64) func(results.Replication) float64 {
	return func(r results.Replication) float64 {
		values := curve(r)
		return values[len(values)-1]
	}
}

func each[T any](rows []T, field func(T) float64) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = field(row)
	}
	return values
}
