// Package arena is the problem of controlling the built-in robot.
package arena

import (
	"context"
	"errors"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/problem"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Problem scores the genomes of controllers in a world.
type Problem struct {
	arena.Settings
	// FirstObjective, if there are objectives, stands in for the fitness. Its search stores them.
	FirstObjective string `json:"-"`
}

// Traits implements problem.Problem.
func (p *Problem) Traits() problem.Traits {
	return problem.Traits{Model: Model.Name, Version: Model.Version, Metrics: len(p.Measures) > 0}
}

// Space implements problem.Scorer.
func (p *Problem) Space() evolve.Space {
	first := p.InGroup(0)
	return problem.NetworkSpace(first.Network(), first.Controllers())
}

// FirstGenes implements problem.Scorer.
func (p *Problem) FirstGenes() func(seed uint64) []float64 {
	first := p.InGroup(0)
	return problem.FirstNetworkGenes(first.Network(), first.Controllers())
}

// Measure implements problem.Scorer.
func (p *Problem) Measure(metrics []string) error {
	p.Measures = slices.Concat(p.Measures, metrics)
	p.Settings = p.Resolve()
	if err := p.Validate(); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "measures: "))
	}
	return nil
}

// Pursue implements problem.Scorer.
func (p *Problem) Pursue(goals evolve.Goals) {
	if goals.Objectives != nil {
		p.FirstObjective = goals.Objectives[0].Name
	}
}

// NewEvaluator implements problem.Problem.
func (p *Problem) NewEvaluator(tools problem.Tools) (problem.Evaluator, error) {
	simulator, err := arena.NewEvaluator(p.Settings, tools.Kernel)
	e := &evaluator{Problem: p, simulator: simulator, sides: p.Sides()}
	if e.sides != nil {
		return e.playBouts, err
	}
	return e.scoreGenomes, err
}

type evaluator struct {
	*Problem
	simulator *arena.Evaluator
	sides     problem.Sides
}

// simulate returns a result that lacks its outputs.
func (e *evaluator) simulate(ctx context.Context, genomes [][]byte, seeds []uint64) ([]float64, problem.Result, error) {
	_, before := e.simulator.LaneCycles()
	fitness, cycles, err := e.simulator.Evaluate(ctx, genomes, seeds)
	_, after := e.simulator.LaneCycles()
	return fitness, problem.Result{Evaluations: len(genomes), RobotCycles: cycles, LaneCycles: after - before}, err
}

func (e *evaluator) scoreGenomes(ctx context.Context, genomes [][]byte, seeds []uint64) (problem.Result, error) {
	fitness, result, err := e.simulate(ctx, genomes, seeds)
	if err != nil {
		return result, err
	}
	score := e.newScore()
	result.Outputs, err = problem.EncodeAll(len(fitness), func(i int) proto.Message {
		return e.fill(score, fitness[i], i, 0)
	})
	return result, err
}

func (e *evaluator) playBouts(ctx context.Context, bouts [][]byte, seeds []uint64) (problem.Result, error) {
	pairings, starts, err := e.sides.Pairings(bouts, seeds)
	if err != nil {
		return problem.Result{}, err
	}
	genomes, seeds := make([][]byte, len(pairings)), make([]uint64, len(pairings))
	for i, pairing := range pairings {
		genomes[i], seeds[i] = slices.Concat(pairing.Genomes[:]...), pairing.Seed
	}
	_, result, err := e.simulate(ctx, genomes, seeds)
	if result.Evaluations = len(bouts); err != nil {
		return result, err
	}
	result.Outputs, err = problem.EncodeAll(len(bouts), func(bout int) proto.Message {
		var scores []*broodv1.Score
		for i := starts[bout]; i < starts[bout+1]; i++ {
			side := pairings[i].Side
			scores = append(scores, e.fill(e.newScore(), e.simulator.Fitness(i, side), i, side))
		}
		return problem.MeanScore(scores)
	})
	return result, err
}

// newScore returns one with room for the problem's metrics.
func (p *Problem) newScore() *broodv1.Score {
	score := new(broodv1.Score)
	for range p.Measures {
		score.Metrics = append(score.Metrics, new(broodv1.Metric))
	}
	if p.FirstObjective != "" {
		score.Metrics = append(score.Metrics, new(broodv1.Metric))
	}
	return score
}

// fill overwrites a score from newScore with that of a group in the last batch, and returns it.
func (e *evaluator) fill(score *broodv1.Score, fitness float64, genome, group int) *broodv1.Score {
	rest := score.Metrics
	for name, value := range e.simulator.GroupMeasures(genome, group) {
		rest[0].Name, rest[0].Value, rest = name, value, rest[1:]
	}
	if score.Fitness = fitness; e.FirstObjective != "" {
		rest[0].Name, rest[0].Value = evolve.Fitness, fitness
		slices.SortFunc(score.Metrics, func(a, b *broodv1.Metric) int { return strings.Compare(a.Name, b.Name) })
		score.Fitness, _ = problem.Metric(score, e.FirstObjective)
	}
	return score
}

// LeastBatch implements problem.Problem. Epochs differ in length, so lanes idle at the end of a batch unless each
// has had several.
func (p *Problem) LeastBatch(int) int {
	if p.CarriesWeights() { // a genome's epochs then share one lane
		return 32
	}
	return max(1, 64/p.Epochs)
}

// Check implements problem.Problem.
func (*Problem) Check(_, output []byte) error { return problem.CheckScore(output, problem.Traits{}) }
