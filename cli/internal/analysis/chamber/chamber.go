// Package chamber is Balch's evaluation chamber: it puts every controller of a population, or every
// robot of an evolved team, through the same recorded situations, and measures diversity on their responses.
package chamber

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/society"
	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/diversity"
	"github.com/brood/brood/pkg/neural"
	"github.com/brood/brood/pkg/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// DefaultCycles is the total length of the traces, unless the user chooses another.
const DefaultCycles = 600

// MaxCycles bounds the memory of the responses, at 160 kB a controller, or 240 kB with a signal.
const MaxCycles = 10_000

// ErrNoSociety is the error for a replication that has no results yet.
var ErrNoSociety = errors.New("no generation or game has finished yet")

// Society returns a replication's latest society. A population is put through traces with a total length
// of cycles, and keeps the order of the table population. The condition must have neither an external evaluator nor teams of robots.
func Society(ctx context.Context, e *results.Experiment, condition, replication, cycles int) (society.Named, error) {
	if results.HasGames(e.Conditions[condition]) {
		return team(ctx, e, condition, replication)
	}
	return population(ctx, e, condition, replication, cycles)
}

// Entropies returns a society's social entropy at n values of ε, which start at 0 and are a step apart.
func Entropies(s society.Named, method diversity.Method, step float64, n int) ([]float64, error) {
	curve := make([]float64, n)
	for i := range curve {
		castes, err := s.Castes(float64(i)*step, method)
		if err != nil {
			return nil, err
		}
		curve[i] = diversity.Entropy(castes)
	}
	return curve, nil
}

// team returns the policies after the latest game, with the state shares that were measured in it.
// A soccer team needs no chamber, since its policies can be read.
func team(ctx context.Context, e *results.Experiment, condition, replication int) (named society.Named, err error) {
	games, err := results.All(e.RowsOf(ctx, broodv1.Table_TABLE_HISTORY, condition, replication))
	if len(games) == 0 {
		return named, cmp.Or(err, ErrNoSociety)
	}
	last := games[len(games)-1].GetGame()
	var game soccer.Game
	if game.Team, err = soccer.ParseTeam(last.GetPolicies()); err != nil {
		return named, err
	}
	copy(game.Shares[:], last.GetBehindBall())
	named.Names = strings.Fields(last.GetPolicies())
	named.Society, err = game.Society()
	return named, err
}

func population(ctx context.Context, e *results.Experiment, condition, replication, cycles int) (society.Named, error) {
	if err := e.CheckModel(); err != nil {
		return society.Named{}, err
	}
	individuals, err := results.All(e.RowsOf(ctx, broodv1.Table_TABLE_POPULATION, condition, replication))
	if err != nil {
		return society.Named{}, err
	}
	if len(individuals) == 0 {
		return society.Named{}, ErrNoSociety
	}
	if len(individuals) > diversity.MaxRobots {
		return society.Named{}, fmt.Errorf("a population of %d is past the limit of %d robots", len(individuals), diversity.MaxRobots)
	}
	// Groups meet the opponent that they were last scored against.
	latest := []champion.Champion{champion.At(condition, replication, individuals[0].GetIndividual().GetGeneration())}
	if err := champion.LoadOpponents(ctx, e, latest); err != nil {
		return society.Named{}, err
	}
	ranked := slices.Clone(individuals)
	slices.SortStableFunc(ranked, func(a, b results.Row) int {
		if e.Conditions[condition].Minimises() {
			a, b = b, a
		}
		return cmp.Compare(b.GetIndividual().GetScore().GetFitness(), a.GetIndividual().GetScore().GetFitness())
	})
	traces, err := record(NewGame(e.Conditions[condition], latest[0].Opponent), genomesOf(ranked), e.Replication(replication).TestSeed(0), cycles)
	if err != nil {
		return society.Named{}, err
	}
	exposed, err := expose(e.Conditions[condition].Robot.Network(), genomesOf(individuals), traces)
	return society.Named{Society: exposed, Names: society.Numbered(len(individuals))}, err
}

func genomesOf(individuals []results.Row) (genomes [][]byte) {
	for _, individual := range individuals {
		genomes = append(genomes, individual.GetIndividual().GetGenome())
	}
	return genomes
}

// minTraces ensures that the controllers meet more than one long epoch.
const minTraces = 3

// record lets the genomes drive in turn, for an epoch each, until the traces add up to the given cycles.
func record(game Game, genomes [][]byte, seed uint64, cycles int) ([]arena.Trace, error) {
	longest := (cycles + minTraces - 1) / minTraces
	var traces []arena.Trace
	for left := cycles; left > 0; left -= len(traces[len(traces)-1].Cycles) {
		task := game
		task.Settings = game.InEpoch(len(traces))
		task.Cycles = min(task.Cycles, longest, left)
		trace, err := task.Replay(genomes[len(traces)%len(genomes)], random.Derive(seed, uint64(len(traces))), 0, nil)
		if err != nil {
			return nil, err
		}
		traces = append(traces, task.Own(trace))
	}
	return traces, nil
}

// expose feeds the traces to every genome's controller.
func expose(a neural.Architecture, genomes [][]byte, traces []arena.Trace) (*diversity.Society, error) {
	network, err := neural.New(a)
	if err != nil {
		return nil, err
	}
	responses := make([][]float64, len(genomes))
	for i, genome := range genomes {
		if err := network.Load(genome); err != nil {
			return nil, err
		}
		responses[i] = respond(network, traces, false, func(epoch int) { network.BeginEpoch(epoch, traces[epoch].NetworkSeed) })
	}
	return diversity.FromVectors(responses)
}

// respond returns a network's motor outputs for the inputs of some traces, before each of which it calls reset.
// Its signal is a response too if another robot can sense it.
// Each cycle is a perceptual state with an equal share, so equation 1 is the Manhattan distance between outputs
// that are scaled by that share.
func respond(network *neural.Network, traces []arena.Trace, signalSensed bool, reset func(trace int)) []float64 {
	cycles := 0
	for _, trace := range traces {
		cycles += len(trace.Cycles)
	}
	outputs := make([]float64, 0, neural.Motors*cycles)
	for i, trace := range traces {
		reset(i)
		for _, cycle := range trace.Cycles {
			left, right := network.Step(cycle.Inputs)
			outputs = append(outputs, float64(left)/float64(cycles), float64(right)/float64(cycles))
			if signalSensed {
				outputs = append(outputs, float64(network.Signal())/float64(cycles))
			}
		}
	}
	return outputs
}
