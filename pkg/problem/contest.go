package problem

import (
	"fmt"
	"slices"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/evolve"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Contest is a Scorer whose genomes may meet other genomes. If it has sides, each of its inputs is a Bout, and
// Space and FirstGenes are those of the first side.
type Contest interface {
	Scorer
	// Sides returns nil if these settings have no opponents that evolve.
	Sides() Sides
}

// Sides are two groups that meet each other, or one side without a name that meets itself.
type Sides []Side

// A Side has a population of its own. Its fields mean what a Scorer's methods do.
type Side struct {
	Name       string
	Space      evolve.Space
	FirstGenes func(seed uint64) []float64
}

// SidesOf returns the sides of any problem, or nil.
func SidesOf(p Problem) Sides {
	if c, ok := p.(Contest); ok {
		return c.Sides()
	}
	return nil
}

// Facing returns the side from which the opponents of a side come.
func (s Sides) Facing(side int) int { return (side + 1) % len(s) }

// A Bout is a trial in which a genome meets each of its opponents, for all the epochs.
// Its score is the genome's own, over all those games.
type Bout struct {
	Side      int
	Genome    []byte
	Opponents [][]byte
}

// Input returns the bout as a Contest takes it: a byte for the side, and then the genomes.
func (b Bout) Input() []byte {
	return slices.Concat(append([][]byte{{byte(b.Side)}, b.Genome}, b.Opponents...)...)
}

// ReadBout undoes Bout.Input. The bout shares the input's memory.
func (s Sides) ReadBout(input []byte) (Bout, error) {
	if len(input) == 0 || int(input[0]) >= len(s) {
		return Bout{}, fmt.Errorf("it must begin with the number of its side, which is below %d", len(s))
	}
	side, genomes := int(input[0]), input[1:]
	own, other := s[side].Space.Size(), s[s.Facing(side)].Space.Size()
	if len(genomes) <= own || (len(genomes)-own)%other != 0 {
		return Bout{}, fmt.Errorf("%d bytes are not a genome of %d bytes and its opponents of %d each", len(genomes), own, other)
	}
	return Bout{side, genomes[:own:own], slices.Collect(slices.Chunk(genomes[own:], other))}, nil
}

// A Pairing is the games of a bout against one opponent.
type Pairing struct {
	// Genomes are in the order of the sides, so a seed gives the same games whichever side is scored.
	Genomes [2][]byte
	// Side is the place in Genomes of the one that is scored.
	Side int
	Seed uint64
}

// Pairings returns the pairings of a bout. The first has the bout's own seed.
func (b Bout) Pairings(seed uint64) []Pairing {
	pairings := make([]Pairing, len(b.Opponents))
	for i, opponent := range b.Opponents {
		p := Pairing{Side: b.Side, Seed: seed}
		p.Genomes[b.Side], p.Genomes[1-b.Side] = b.Genome, opponent
		if i > 0 {
			p.Seed = random.Derive(seed, opponentStream, uint64(i))
		}
		pairings[i] = p
	}
	return pairings
}

// opponentStream keeps the seeds of pairings apart from those that a simulator derives for its epochs.
const opponentStream = 0x6f70706f6e656e74

// Pairings returns the pairings of all the inputs, for one call of a simulator, which can then keep its lanes full.
// Those of input i are all[starts[i]:starts[i+1]].
func (s Sides) Pairings(inputs [][]byte, seeds []uint64) (all []Pairing, starts []int, _ error) {
	starts = make([]int, len(inputs)+1)
	for i, input := range inputs {
		bout, err := s.ReadBout(input)
		if err != nil {
			return nil, nil, fmt.Errorf("bout %d: %w", i, err)
		}
		all = append(all, bout.Pairings(seeds[i])...)
		starts[i+1] = len(all)
	}
	return all, starts, nil
}

// MeanScore returns the score of a bout from those of its pairings, which have the same metrics in the same order.
func MeanScore(scores []*broodv1.Score) *broodv1.Score {
	mean := new(broodv1.Score)
	for _, m := range scores[0].Metrics {
		mean.Metrics = append(mean.Metrics, &broodv1.Metric{Name: m.Name})
	}
	for _, score := range scores {
		mean.Fitness += score.Fitness
		for i, m := range score.Metrics {
			mean.Metrics[i].Value += m.Value
		}
	}
	mean.Fitness /= float64(len(scores))
	for _, m := range mean.Metrics {
		m.Value /= float64(len(scores))
	}
	return mean
}
