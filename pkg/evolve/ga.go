package evolve

import (
	"encoding/binary"
	"math"

	"github.com/brood/brood/internal/random"
)

// ga is the genetic algorithm of van Lankveld, de Croon and Tuyls: the best individuals are copied
// equally often, and the copies are shuffled, paired, crossed and mutated.
type ga struct {
	Settings
	space     Space
	survivors []byte // the genomes of the parents and elites, best first
	copies    []int  // which survivor each offspring starts as
}

func newGA(s Settings, space Space) *ga {
	return &ga{
		Settings:  s,
		space:     space,
		survivors: make([]byte, max(s.Parents, s.Elites)*space.Size()),
		copies:    make([]int, s.Population-s.Elites),
	}
}

func (g *ga) state() any { return g.survivors }

func (g *ga) survivor(rank int) []byte {
	size := g.space.Size()
	return g.survivors[rank*size:][:size]
}

func (g *ga) learn(_ uint64, genomes [][]byte, ranking []ranked) {
	for rank, r := range ranking[:max(g.Parents, g.Elites)] {
		copy(g.survivor(rank), genomes[r.index])
	}
}

func (g *ga) breed(genomes [][]byte, stream random.Stream) {
	for rank, elite := range genomes[:g.Elites] {
		copy(elite, g.survivor(rank))
	}
	for i := range g.copies {
		g.copies[i] = i % g.Parents
	}
	random.Shuffle(&stream, g.copies)

	offspring := genomes[g.Elites:]
	for i, child := range offspring {
		copy(child, g.survivor(g.copies[i]))
		if i%2 == 1 && stream.Float64() < g.Crossover {
			g.cross(offspring[i-1], child, &stream)
		}
	}
	for _, child := range offspring {
		if g.space.Bits > 0 {
			g.flipBits(child, &stream)
		} else {
			g.perturbReals(child, &stream)
		}
	}
}

// cross is multi-point crossover. Each cut falls between two genes and exchanges all that follows.
func (g *ga) cross(a, b []byte, stream *random.Stream) {
	genes, bitsPerGene := g.space.Bits, 1
	if g.space.Reals > 0 {
		genes, bitsPerGene = g.space.Reals, 64
	}
	if genes == 1 {
		return
	}
	for range g.Cuts {
		swapTails(a, b, bitsPerGene*(1+stream.IntN(genes-1)))
	}
}

// swapTails exchanges the bits of a and b from cut onwards.
func swapTails(a, b []byte, cut int) {
	i := cut / 8
	differing := (a[i] ^ b[i]) & (0xff >> (cut % 8))
	a[i], b[i] = a[i]^differing, b[i]^differing
	for i++; i+8 <= len(a); i += 8 {
		x, y := (*[8]byte)(a[i:]), (*[8]byte)(b[i:])
		*x, *y = *y, *x
	}
	for ; i < len(a); i++ {
		a[i], b[i] = b[i], a[i]
	}
}

func (g *ga) flipBits(genome []byte, stream *random.Stream) {
	chance := uint64(math.MaxUint64)
	if g.Mutation < 1 {
		chance = uint64(g.Mutation * 0x1p64)
	}
	rest := genome
	for ; len(rest) >= 8; rest = rest[8:] {
		binary.LittleEndian.PutUint64(rest, binary.LittleEndian.Uint64(rest)^bernoulli(chance, stream))
	}
	if len(rest) > 0 {
		flips := bernoulli(chance, stream)
		for i := range rest {
			rest[i] ^= byte(flips >> (8 * i))
		}
	}
	genome[len(genome)-1] &^= g.space.spareBits()
}

// bernoulli returns 64 independent bits, each 1 with probability chance/2⁶⁴.
//
// Each bit tosses a coin for every binary digit of chance, and takes the digit of its first head:
// digit k with probability 2⁻ᵏ. One random word tosses for all, and about seven settle them.
func bernoulli(chance uint64, stream *random.Stream) (ones uint64) {
	coins := *stream // a copy stays in a register
	for unsettled := ^uint64(0); unsettled != 0 && chance != 0; chance <<= 1 {
		heads, digit := coins.Uint64()&unsettled, -(chance >> 63)
		ones |= heads & digit
		unsettled ^= heads
	}
	*stream = coins
	return ones
}

// perturbReals is Gaussian mutation.
func (g *ga) perturbReals(genome []byte, stream *random.Stream) {
	deviation := g.Sigma * g.space.width()
	for i := range g.space.Reals {
		if stream.Float64() < g.Mutation {
			setReal(genome, i, g.space.reflect(realAt(genome, i)+float64(deviation*stream.Normal())))
		}
	}
}
