package evolve

import "github.com/brood/brood/internal/base/random"

var gaMethod = method{
	name:         GA,
	onBits:       []string{"population", "parents", "elites", "crossover", "cuts", "mutation"},
	onReals:      []string{"population", "parents", "elites", "crossover", "cuts", "mutation", "sigma"},
	lastIsResult: true,
	newStrategy:  newGA,
}

// ga is the genetic algorithm of van Lankveld, de Croon and Tuyls: the best individuals are copied
// equally often, and the copies are shuffled, paired, crossed and mutated.
type ga struct {
	Settings
	space     Space
	gaps      *geometric
	survivors []byte // the genomes of the parents and elites, best first
	copies    []int  // which survivor each offspring starts as
}

func newGA(s Settings, space Space) strategy {
	return &ga{
		Settings:  s,
		space:     space,
		gaps:      newGeometric(s.Mutation),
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

// cross is multi-point crossover. Each cut falls between two bits or reals, and exchanges all that follows.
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

// flipBits skips from one flipped bit to the next, and so draws once a flip, not once a bit.
func (g *ga) flipBits(genome []byte, stream *random.Stream) {
	for i := 0; ; {
		gap := g.gaps.draw(stream.Float64())
		if i += gap; i >= g.space.Bits {
			return
		}
		if gap < longestGap {
			genome[i>>3] ^= 0x80 >> (i & 7)
			i++
		}
	}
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

// longestGap stands for any gap of that many bits or more. The distribution has no memory, so the
// rest of such a gap is a new draw.
const longestGap = 256

// geometric is the distribution of the number of bits left alone before a flip. It is tabulated
// because a portable logarithm would cost more than all the rest of breeding.
type geometric struct {
	longerThan [longestGap + 1]float64 // the chance that a gap exceeds each length
	atLeast    [1024]uint16            // the shortest gap in each equal slice of [0, 1)
}

func newGeometric(chance float64) *geometric {
	var g geometric
	for gap, unflipped := 0, 1-chance; gap < longestGap; gap++ {
		g.longerThan[gap] = unflipped
		unflipped *= 1 - chance
	}
	for slice := range g.atLeast {
		g.atLeast[slice] = uint16(g.search(0, float64(slice+1)/float64(len(g.atLeast))))
	}
	return &g
}

// draw turns a uniform number in [0, 1) into a gap.
func (g *geometric) draw(u float64) int {
	return g.search(int(g.atLeast[int(u*float64(len(g.atLeast)))]), u)
}

func (g *geometric) search(gap int, u float64) int {
	for u < g.longerThan[gap] {
		gap++
	}
	return gap
}
