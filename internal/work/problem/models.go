package problem

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/brood/brood/internal/base/random"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/soccer"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// The known-answer evaluations. Changing them, like changing a model, needs a new model version.
const (
	// Walls and the goal are within reach of these few cycles, so that most of the answers are not zero.
	arenaProbe = `
name: known-answer
evolution: {hidden: 2, epochs: 4, cycles: 60}
sweep: {task: [light-switching, gradient-grey, looping-maze], controller: [static, plastic]}`
	probeGenomes = 8
	probeTeams   = 8
)

// Models evaluates a small fixed set of genomes and games on a kernel. A worker proves with the
// result that it computes what its coordinator expects.
func Models(k kernel.Kernel) ([]*broodv1.Model, error) {
	arenaAnswer, err := answerArena(k)
	if err != nil {
		return nil, fmt.Errorf("checking the arena model: %w", err)
	}
	soccerAnswer, err := answerSoccer(k)
	if err != nil {
		return nil, fmt.Errorf("checking the soccer model: %w", err)
	}
	return []*broodv1.Model{
		{Name: "arena", Version: arena.ModelVersion, KnownAnswer: arenaAnswer},
		{Name: "soccer", Version: soccer.ModelVersion, KnownAnswer: soccerAnswer},
	}, nil
}

func answerArena(k kernel.Kernel) ([]byte, error) {
	probe, err := experiment.Source{Name: "the known-answer check", Text: []byte(arenaProbe)}.Resolve()
	if err != nil {
		return nil, err
	}
	hash, stream := sha256.New(), random.New(1)
	for _, c := range probe.Conditions {
		genomes, seeds := make([][]byte, probeGenomes), make([]uint64, probeGenomes)
		space := c.Evolution.Space()
		for i := range genomes {
			genomes[i], seeds[i] = make([]byte, space.Size()), stream.Uint64()
			for b := range space.Bits / 8 {
				genomes[i][b] = byte(stream.Uint64())
			}
		}
		evaluator, err := arena.NewEvaluator(*c.Evolution.Arena, k)
		if err != nil {
			return nil, err
		}
		fitness, cycles, err := evaluator.Evaluate(context.Background(), genomes, seeds)
		if err != nil {
			return nil, err
		}
		_ = binary.Write(hash, binary.LittleEndian, append(fitness, float64(cycles))) // a hash takes any write
	}
	return hash.Sum(nil), nil
}

func answerSoccer(k kernel.Kernel) ([]byte, error) {
	settings := soccer.DefaultSettings()
	settings.Points = 1
	jobs := make([]soccer.Training, probeTeams)
	for i := range jobs {
		jobs[i] = soccer.Training{Seed: random.Derive(1, uint64(i)), Games: 1}
	}
	results, err := soccer.Train(context.Background(), settings, k, jobs)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	for _, result := range results {
		game := result.Games[0]
		hash.Write(result.State)
		_ = binary.Write(hash, binary.LittleEndian, append(game.Shares[:], float64(game.Scored), float64(game.Steps)))
	}
	return hash.Sum(nil), nil
}
