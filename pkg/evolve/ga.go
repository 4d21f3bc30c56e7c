package evolve

import (
	"cmp"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/record"
)

// GA names the genetic algorithm.
const GA = "ga"

// GASettings are those of the genetic algorithm.
type GASettings struct {
	Parents   int     `json:"parents" min:"1" max:"100000" default:"a fifth of the population" doc:"How many of the best individuals the next generation comes from."`
	Elites    int     `json:"elites" min:"0" max:"100000" doc:"How many of the best individuals are carried over unchanged."`
	Crossover float64 `json:"crossover" min:"0" max:"1" doc:"The chance that a pair of offspring is crossed."`
	Cuts      int     `json:"cuts" min:"1" max:"100" doc:"Cut points in a crossover."`
	Mutation  float64 `json:"mutation" min:"0" max:"1" doc:"The chance that each bit flips, or each real is perturbed. 3/L means 3 over the genome's length."`
	Sigma     float64 `json:"sigma" above:"0" max:"1" doc:"The standard deviation of a real's perturbation, as a share of the distance between its bounds."`
}

var (
	defaultGA      = GASettings{Crossover: 0.2, Cuts: 2, Mutation: 0.05, Sigma: 0.1}
	gaKeysForReals = []string{"sigma"}
)

func (GASettings) traits() traits {
	return traits{name: GA, version: 1, keysForReals: gaKeysForReals, lastIsResult: true}
}

func (GASettings) defaults(Space) (int, Method) { return usualPopulation, new(defaultGA) }

func (g GASettings) resolve(population int, _ Space) (Method, error) {
	return &g, g.fit(population)
}

// fit gives Parents its default, and checks the numbers that must fit in a population.
func (g *GASettings) fit(population int) error {
	g.Parents = cmp.Or(g.Parents, population/5, 1)
	if err := checkParents(g.Parents, population); err != nil || g.Elites < population {
		return err
	}
	return setting.Errorf("elites", "%d elites leave no room for offspring in a population of %d", g.Elites, population)
}

func checkParents(parents, population int) error {
	if parents > population {
		return setting.Errorf("parents", "%d parents cannot be chosen from a population of %d", parents, population)
	}
	return nil
}

func (GASettings) series() []record.Column { return nil }

func (g GASettings) size(population int, space Space) size {
	return size{state: max(g.Parents, g.Elites) * space.Size(), work: 8 * population}
}

func (g GASettings) newStrategy(s setup) strategy { return newGA(g, s) }

// ga is the genetic algorithm of van Lankveld, de Croon and Tuyls: the best individuals are copied
// equally often, and the copies are shuffled, paired, crossed and mutated.
type ga struct {
	GASettings
	space     Space
	gaps      *geometric
	survivors []byte // the genomes of the parents and elites, best first
	copies    []int  // which survivor each offspring starts as
}

func newGA(s GASettings, from setup) *ga {
	return &ga{
		GASettings: s,
		space:      from.space,
		gaps:       newGeometric(s.Mutation),
		survivors:  make([]byte, max(s.Parents, s.Elites)*from.space.Size()),
		copies:     make([]int, from.Population-s.Elites),
	}
}

func (g *ga) state() []any { return []any{g.survivors} }

func (g *ga) survivor(rank int) []byte {
	size := g.space.Size()
	return g.survivors[rank*size:][:size]
}

func (g *ga) learn(scored *scoredGeneration) { g.keep(scored.genomes, scored.ranking) }

// keep copies the best of a ranking to the survivors.
func (g *ga) keep(genomes [][]byte, ranking []ranked) {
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

	// Mutation's draws follow all of crossover's. Skipping to them lets each pair be finished while it is in the cache.
	offspring, crossing := genomes[g.Elites:], stream
	for range len(offspring) / 2 {
		if stream.Float64() < g.Crossover && g.space.Bits+g.space.Reals > 1 {
			stream.Skip(g.Cuts)
		}
	}
	for first := 0; first < len(offspring); first += 2 {
		pair := offspring[first:min(first+2, len(offspring))]
		for i, child := range pair {
			copy(child, g.survivor(g.copies[first+i]))
		}
		if len(pair) == 2 && crossing.Float64() < g.Crossover {
			crossAtCuts(pair[0], pair[1], g.Cuts, g.space, &crossing)
		}
		for _, child := range pair {
			if g.space.Bits > 0 {
				g.gaps.flipBits(child, g.space.Bits, &stream)
			} else {
				g.perturbReals(child, &stream)
			}
		}
	}
}

// crossAtCuts is multi-point crossover. Each cut falls between two bits or reals, and exchanges all that follows.
func crossAtCuts(a, b []byte, cuts int, space Space, stream *random.Stream) {
	genes, bitsPerGene := space.Bits, 1
	if space.Reals > 0 {
		genes, bitsPerGene = space.Reals, 64
	}
	if genes == 1 {
		return
	}
	for range cuts {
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

// perturbReals is Gaussian mutation.
func (g *ga) perturbReals(genome []byte, stream *random.Stream) {
	reals := g.space.Reals
	for i := stream.Misses(g.Mutation, reals); i < reals; i += 1 + stream.Misses(g.Mutation, reals-i-1) {
		bounds := g.space.interval(i)
		setReal(genome, i, bounds.reflect(realAt(genome, i)+float64(g.Sigma*bounds.width()*stream.Normal())))
	}
}
