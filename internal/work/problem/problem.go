// Package problem puts the built-in simulators behind the inputs and outputs of the work stream.
package problem

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// An Evaluator computes batches of one condition, on one goroutine.
type Evaluator interface {
	// Evaluate returns an output for each input and its seed, and the robot cycles or match steps spent.
	Evaluate(ctx context.Context, seeds []uint64, inputs [][]byte) (outputs [][]byte, steps uint64, err error)
}

// New returns the evaluator of a condition that runs on a built-in simulator.
func New(c experiment.Condition, k kernel.Kernel) (Evaluator, error) {
	switch {
	case c.Soccer != nil:
		return training{c.Soccer.Settings, k}, nil
	case c.Census != nil:
		return fixtures{c.Census.Rules, k}, nil
	case c.Evolution != nil && c.Evolution.Arena != nil:
		evaluator, err := arena.NewEvaluator(*c.Evolution.Arena, k)
		return trials{evaluator}, err
	}
	return nil, errors.New("the condition names no built-in simulator")
}

// trials scores genomes in the arena.
type trials struct{ arena *arena.Evaluator }

func (t trials) Evaluate(ctx context.Context, seeds []uint64, genomes [][]byte) ([][]byte, uint64, error) {
	fitness, cycles, err := t.arena.Evaluate(ctx, genomes, seeds)
	if err != nil {
		return nil, 0, err
	}
	var score broodv1.Score
	outputs, err := encodeAll(fitness, func(_ int, f float64) proto.Message {
		score.Fitness = f
		return &score
	})
	return outputs, cycles, err
}

// LaneCycles counts the cycles of all lanes so far, with a robot in them or not.
func (t trials) LaneCycles() uint64 {
	_, all := t.arena.LaneCycles()
	return all
}

// training plays the next games of learning teams.
type training struct {
	settings soccer.Settings
	kernel   kernel.Kernel
}

func (t training) Evaluate(ctx context.Context, seeds []uint64, inputs [][]byte) ([][]byte, uint64, error) {
	jobs := make([]soccer.Training, len(inputs))
	for i, input := range inputs {
		var asked broodv1.Training
		if err := proto.Unmarshal(input, &asked); err != nil {
			return nil, 0, fmt.Errorf("reading a team's schedule: %w", err)
		}
		jobs[i] = soccer.Training{Seed: seeds[i], First: int(asked.FirstGame), Games: int(asked.Games), State: asked.State}
	}
	results, err := soccer.Train(ctx, t.settings, t.kernel, jobs)
	if err != nil {
		return nil, 0, err
	}
	var steps uint64
	outputs, err := encodeAll(results, func(i int, result soccer.Trained) proto.Message {
		trained := &broodv1.Trained{State: result.State}
		for n, game := range result.Games {
			record := score(game)
			record.Game, record.BehindBall = uint32(jobs[i].First+n), game.Shares[:]
			record.Policies, record.Entropy = game.Team.String(), game.Team.Entropy()
			trained.Games, steps = append(trained.Games, record), steps+record.Steps
		}
		return trained
	})
	return outputs, steps, err
}

// fixtures plays the games of a census.
type fixtures struct {
	rules  soccer.Rules
	kernel kernel.Kernel
}

func (f fixtures) Evaluate(ctx context.Context, seeds []uint64, inputs [][]byte) ([][]byte, uint64, error) {
	schedule := make([]soccer.Fixture, len(inputs))
	for i, input := range inputs {
		var asked broodv1.Fixture
		if err := proto.Unmarshal(input, &asked); err != nil {
			return nil, 0, fmt.Errorf("reading a fixture: %w", err)
		}
		team, err := soccer.ParseTeam(asked.Team)
		if err != nil {
			return nil, 0, err
		}
		schedule[i] = soccer.Fixture{Team: team, Points: int(asked.Points), Seed: seeds[i]}
	}
	games, err := soccer.Play(ctx, f.rules, f.kernel, schedule)
	if err != nil {
		return nil, 0, err
	}
	var steps uint64
	outputs, err := encodeAll(games, func(_ int, game soccer.Game) proto.Message {
		steps += uint64(game.Steps)
		return score(game)
	})
	return outputs, steps, err
}

func score(g soccer.Game) *broodv1.Game {
	return &broodv1.Game{Scored: uint32(g.Scored), Conceded: uint32(g.Conceded), Stalls: uint32(g.Stalls), Steps: uint64(g.Steps)}
}

// encodeAll marshals a message for each result, into shared memory so as to allocate little.
func encodeAll[T any](results []T, message func(int, T) proto.Message) ([][]byte, error) {
	outputs := make([][]byte, len(results))
	buffer := make([]byte, 0, 16*len(results))
	for i, result := range results {
		start := len(buffer)
		var err error
		if buffer, err = (proto.MarshalOptions{}).MarshalAppend(buffer, message(i, result)); err != nil {
			return nil, err
		}
		outputs[i] = buffer[start:len(buffer):len(buffer)]
	}
	return outputs, nil
}
