package results

import (
	"math"
	"slices"

	"github.com/brood/brood/internal/analysis/stats"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Series reads one number from each generation or game of a replication. NaN means that there is none.
type Series func(Replication) []float64

// The series that every generation, or every game, has.
var (
	Best      = ofGenerations((*broodv1.Generation).GetBest)
	Mean      = ofGenerations((*broodv1.Generation).GetMean)
	Worst     = ofGenerations((*broodv1.Generation).GetWorst)
	Entropy   = ofGames((*broodv1.Game).GetEntropy)
	GameShare = ofGames(func(g *broodv1.Game) float64 { return Share(g.GetScored(), g.GetConceded()) })
)

func ofGenerations(field func(*broodv1.Generation) float64) Series {
	return func(r Replication) []float64 { return each(r.Generations, field) }
}

func ofGames(field func(*broodv1.Game) float64) Series {
	return func(r Replication) []float64 { return each(r.Games, field) }
}

// BestEver returns the series of the best fitness recorded so far, in a condition's direction.
func (e *Experiment) BestEver(condition int) Series {
	return func(r Replication) []float64 {
		bests := Best(r)
		for i := 1; i < len(bests); i++ {
			if math.IsNaN(bests[i]) || e.Conditions[condition].Evolution.Optimizer.Better(bests[i-1], bests[i]) {
				bests[i] = bests[i-1]
			}
		}
		return bests
	}
}

// Last returns the latest value of a replication, or NaN if it has not begun.
func (s Series) Last(r Replication) float64 {
	if values := s(r); len(values) > 0 {
		return values[len(values)-1]
	}
	return math.NaN()
}

// Across sums up the replications at each step, as far as the slowest that has begun has come.
// It leaves NaN out, and gives NaN for a step that has nothing else.
func (s Series) Across(replications []Replication, summary func([]float64) float64) (curve []float64) {
	lines := slices.DeleteFunc(each(replications, s), func(line []float64) bool { return len(line) == 0 })
	for step := 0; len(lines) > 0 && !slices.ContainsFunc(lines, func(line []float64) bool { return step == len(line) }); step++ {
		curve = append(curve, math.NaN())
		if values := known(lines, func(line []float64) float64 { return line[step] }); len(values) > 0 {
			curve[step] = summary(values)
		}
	}
	return curve
}

// Envelope returns the best fitness of all replications, the mean and the worst of all, at each generation.
func (e *Experiment) Envelope(condition int, replications []Replication) [][]float64 {
	best, worst := slices.Max[[]float64], slices.Min[[]float64]
	if e.Minimises(condition) {
		best, worst = worst, best
	}
	return [][]float64{Best.Across(replications, best), Mean.Across(replications, stats.Mean), Worst.Across(replications, worst)}
}

// each returns a function's value for every item.
func each[T, U any](items []T, f func(T) U) []U {
	values := make([]U, len(items))
	for i, item := range items {
		values[i] = f(item)
	}
	return values
}

// known is each without NaN.
func known[T any](items []T, f func(T) float64) []float64 {
	return slices.DeleteFunc(each(items, f), math.IsNaN)
}
