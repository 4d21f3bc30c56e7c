// Package evolve has optimisers behind an ask/tell interface: a genetic algorithm, sep-CMA-ES and
// random search. The caller evaluates genomes however it likes.
//
// The genomes of every generation follow from the settings, the seed and the scores told so far.
// They are the same bits on every processor, with or without a checkpoint in between.
package evolve

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/brood/brood/internal/base/random"
)

// A Score is the outcome of one evaluation. A failed one ranks below all others, whatever its Fitness.
type Score struct {
	Fitness float64
	Failed  bool
}

// An Optimizer searches a Space one generation at a time. It is not safe for concurrent use, but
// the genomes that it hands out never change.
type Optimizer interface {
	// Ask returns the current generation, the same until Tell. The caller must not write to it.
	Ask() [][]byte
	// Tell takes a score for each genome, in the order of Ask, and moves to the next generation.
	// It returns the index of the best genome. After an error nothing has changed.
	Tell(scores []Score) (champion int, err error)
	// MarshalBinary returns a checkpoint.
	MarshalBinary() ([]byte, error)
	// UnmarshalBinary resumes from the checkpoint of an Optimizer made with the same arguments.
	UnmarshalBinary(checkpoint []byte) error
}

// The purposes of an optimiser's random streams.
const (
	breeding = iota
	tieBreaking
)

type search struct {
	settings   Settings
	space      Space
	seed       uint64
	initial    [][]byte
	strategy   strategy
	generation uint64
	genomes    [][]byte // nil until asked for
	ranking    []ranked
}

// New returns the optimiser that s names. Its first generation starts with the initial genomes, if
// any, and is otherwise drawn uniformly from the space.
func New(s Settings, space Space, seed uint64, initial [][]byte) (Optimizer, error) {
	s = s.Resolve()
	if err := cmp.Or(s.Validate(), s.Suits(space)); err != nil {
		return nil, err
	}
	if len(initial) > s.Population {
		return nil, fmt.Errorf("%d initial genomes do not fit a population of %d", len(initial), s.Population)
	}
	o := &search{settings: s, space: space, seed: seed, initial: space.allocate(len(initial))}
	for i, genome := range initial {
		if err := space.check(genome); err != nil {
			return nil, fmt.Errorf("initial genome %d: %w", i, err)
		}
		copy(o.initial[i], genome)
	}
	o.strategy = s.method().newStrategy(s, space)
	return o, nil
}

func (o *search) Ask() [][]byte {
	if o.genomes != nil {
		return o.genomes
	}
	o.genomes = o.space.allocate(o.settings.Population)
	stream := random.New(o.seed, breeding, o.generation)
	if o.generation > 0 {
		o.strategy.breed(o.genomes, stream)
		return o.genomes
	}
	randomSearch{o.space}.breed(o.genomes, stream)
	for i, genome := range o.initial {
		copy(o.genomes[i], genome)
	}
	return o.genomes
}

func (o *search) Tell(scores []Score) (int, error) {
	if err := o.rank(scores); err != nil {
		return 0, err
	}
	o.strategy.learn(o.generation, o.Ask(), o.ranking)
	o.generation++
	o.genomes = nil
	return int(o.ranking[0].index), nil
}

// ranked is an individual's place in a ranking: the lowest cost comes first, and tieBreak settles ties.
type ranked struct {
	cost            float64
	tieBreak, index uint32
}

func (o *search) rank(scores []Score) error {
	if len(scores) != o.settings.Population {
		return fmt.Errorf("%d scores for a population of %d", len(scores), o.settings.Population)
	}
	ties := random.New(o.seed, tieBreaking, o.generation)
	minimize := o.settings.Direction == Minimize
	o.ranking = o.ranking[:0]
	for i, score := range scores {
		cost := -score.Fitness
		switch {
		case score.Failed:
			cost = math.Inf(1)
		case math.IsNaN(cost) || math.IsInf(cost, 0):
			return fmt.Errorf("individual %d has fitness %v, and is not marked as failed", i, score.Fitness)
		case minimize:
			cost = score.Fitness
		}
		o.ranking = append(o.ranking, ranked{cost, uint32(ties.Uint64()), uint32(i)})
	}
	// The order is total, so it does not depend on the sorting algorithm.
	slices.SortFunc(o.ranking, func(a, b ranked) int {
		switch {
		case a.cost < b.cost:
			return -1
		case a.cost > b.cost:
			return 1
		}
		return cmp.Or(cmp.Compare(a.tieBreak, b.tieBreak), cmp.Compare(a.index, b.index))
	})
	return nil
}

// A checkpoint is this version, the generation as a uint64, and the strategy's state, little-endian.
const (
	checkpointVersion = 1
	checkpointHeader  = 1 + 8
)

func (o *search) MarshalBinary() ([]byte, error) {
	header := binary.LittleEndian.AppendUint64([]byte{checkpointVersion}, o.generation)
	return binary.Append(header, binary.LittleEndian, o.strategy.state())
}

func (o *search) UnmarshalBinary(checkpoint []byte) error {
	state := o.strategy.state()
	if len(checkpoint) != checkpointHeader+binary.Size(state) || checkpoint[0] != checkpointVersion {
		return errors.New("the checkpoint is damaged, or comes from other settings or a later version")
	}
	if _, err := binary.Decode(checkpoint[checkpointHeader:], binary.LittleEndian, state); err != nil {
		return err
	}
	o.generation, o.genomes = binary.LittleEndian.Uint64(checkpoint[1:]), nil
	return nil
}
