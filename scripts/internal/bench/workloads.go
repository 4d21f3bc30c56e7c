package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
	"github.com/brood/brood/pkg/soccer"
)

// A workload is one batch of random genomes or teams, which is the same each time.
type workload struct {
	title   string
	prepare func(kernel.Kernel) (batch, error)
}

// A batch returns the robot cycles or the steps of a match that it took.
type batch func(context.Context) (steps uint64, err error)

// speed repeats the batch for a fifth of a CPU-second or more, and returns its steps in a CPU-second.
func (w workload) speed(ctx context.Context, k kernel.Kernel) (float64, error) {
	run, err := w.prepare(k)
	if err != nil {
		return 0, err
	}
	var total uint64
	for start := cpuSeconds(); ; {
		steps, err := run(ctx)
		total += steps
		if spent := cpuSeconds() - start; err != nil || spent > 0.2 {
			return float64(total) / spent, err
		}
	}
}

// probe measures the speed, under the title with a prefix.
func (w workload) probe(prefix string, k kernel.Kernel) probe {
	return func(ctx context.Context, s samples) error {
		speed, err := w.speed(ctx, k)
		s.add(prefix+w.title, speed)
		return err
	}
}

// inArena is a world with some keys of evolution, as for settingsOf.
func inArena(title, world, keys string) workload {
	return workload{title, func(k kernel.Kernel) (batch, error) {
		s, err := settingsOf(world, keys)
		if err != nil {
			return nil, err
		}
		return arenaBatch(s, k)
	}}
}

func arenaBatch(s arena.Settings, k kernel.Kernel) (batch, error) {
	const robotEpochs = 3840
	s = s.Resolve()
	evaluator, err := arena.NewEvaluator(s, k)
	if err != nil {
		return nil, err
	}
	count, stream := 8*max(1, robotEpochs/(8*s.Epochs*s.RobotCount())), random.New(1) // the epochs of 8 genomes fill the lanes
	genomes, seeds := make([][]byte, count), make([]uint64, count)
	for i := range genomes {
		seeds[i] = stream.Uint64()
		for _, group := range s.GroupSettings() {
			genomes[i] = append(genomes[i], randomGenome(group.Network(), group.Controllers(), &stream)...)
		}
	}
	return func(ctx context.Context) (uint64, error) {
		_, cycles, err := evaluator.Evaluate(ctx, genomes, seeds)
		return cycles, err
	}, nil
}

func randomGenome(a neural.Architecture, networks int, stream *random.Stream) (genome []byte) {
	for range (networks*a.Bits() + 7) / 8 {
		genome = append(genome, byte(stream.Uint64()))
	}
	for range networks * a.Reals() {
		gene := a.Bounds[0] + stream.Float64()*(a.Bounds[1]-a.Bounds[0])
		genome = binary.LittleEndian.AppendUint64(genome, math.Float64bits(gene))
	}
	return genome
}

// shortGames has the default rules, and ends soon where random networks never score.
func shortGames() soccer.Evolved {
	e := soccer.TeamBots.DefaultEvolved()
	e.Soccer.Points, e.Soccer.StepsPerPoint = 2, 1000
	return e
}

var censusGames = workload{"The soccer census", func(k kernel.Kernel) (batch, error) {
	rules := shortGames().Soccer
	var fixtures []soccer.Fixture
	for i, team := range soccer.Teams() {
		fixtures = append(fixtures, soccer.Fixture{Team: team, Points: rules.Points, Seed: uint64(i)})
	}
	return func(ctx context.Context) (uint64, error) {
		games, err := soccer.Play(ctx, rules.Rules, k, fixtures)
		return stepsOf(games), err
	}, nil
}}

// onPitch is evolved soccer with its default keys, but for the network.
func onPitch(topology neural.Topology, controller neural.Controller) workload {
	network := map[neural.Topology]string{neural.Recurrent: "the paper's", neural.Feedforward: "a feedforward"}[topology]
	return workload{fmt.Sprintf("Soccer with %s network, %s", network, controller), func(k kernel.Kernel) (batch, error) {
		e, stream, trials := shortGames(), random.New(1), make([]soccer.Trial, 240)
		e.Topology, e.Controller = topology, controller
		for i := range trials {
			trials[i] = soccer.Trial{Genome: randomGenome(e.Network(), e.Controllers(), &stream), Seed: uint64(i)}
		}
		league, err := soccer.NewLeague(e, k)
		return func(ctx context.Context) (uint64, error) {
			games, err := league.Play(ctx, trials)
			return stepsOf(slices.Concat(games...)), err
		}, err
	}}
}

func stepsOf(games []soccer.Game) (steps uint64) {
	for _, game := range games {
		steps += uint64(game.Steps)
	}
	return steps
}
