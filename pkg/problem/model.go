package problem

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/kernel"
)

// A Model is a built-in simulator. A worker proves with its known answer that it computes what its coordinator expects.
type Model struct {
	Name    string
	Version int
	// KnownAnswer is what Answer gives on the plain model, in hex. A test computes it again on every kernel.
	KnownAnswer string
	// Cases together use every part of the simulator. Each worker runs them at its start, so they must be quick.
	Cases func() ([]Case, error)
}

// A Case is a problem, with a way to draw its inputs.
type Case struct {
	Problem
	Input func(seed uint64) []byte
}

// Answer returns a hash of what a kernel gives for the model's cases.
func (m Model) Answer(k kernel.Kernel) ([]byte, error) {
	const inputsPerCase = 8
	cases, err := m.Cases()
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	for _, c := range cases {
		inputs, seeds := make([][]byte, inputsPerCase), make([]uint64, inputsPerCase)
		for i := range inputs {
			seeds[i] = random.Derive(1, uint64(i))
			inputs[i] = c.Input(seeds[i])
		}
		evaluate, err := c.NewEvaluator(Tools{Kernel: k})
		if err != nil {
			return nil, err
		}
		result, err := evaluate(context.Background(), inputs, seeds)
		if err != nil {
			return nil, err
		}
		fmt.Fprint(hash, result.Outputs, result.RobotCycles)
	}
	return hash.Sum(nil), nil
}

// RandomGenomes returns a case whose inputs are random bits, or reals between -1 and 1.
// For a contest they are bouts of such genomes, of either side and against one opponent.
func RandomGenomes(p Scorer) Case {
	return Case{p, func(seed uint64) []byte {
		sides := SidesOf(p)
		if sides == nil {
			return randomGenome(p.Space(), seed)
		}
		side := int(seed % uint64(len(sides)))
		opponent := randomGenome(sides[sides.Facing(side)].Space, ^seed)
		return Bout{side, randomGenome(sides[side].Space, seed), [][]byte{opponent}}.Input()
	}}
}

func randomGenome(space evolve.Space, seed uint64) []byte {
	stream, genome := random.New(seed), make([]byte, (space.Bits+7)/8)
	for b := range space.Bits / 8 { // the bits of an incomplete last byte stay zero
		genome[b] = byte(stream.Uint64())
	}
	for range space.Reals {
		genome = binary.LittleEndian.AppendUint64(genome, math.Float64bits(stream.Float64()-stream.Float64()))
	}
	return genome
}
