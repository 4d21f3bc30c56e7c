package evolve

import (
	"cmp"
	"math"
	"slices"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/record"
)

// Novelty names novelty search.
const Novelty = "novelty"

// NoveltySettings are those of novelty search.
type NoveltySettings struct {
	GASettings
	Behaviour
}

func (n NoveltySettings) traits() traits {
	return traits{name: Novelty, version: 1, keysForReals: gaKeysForReals, descriptors: n.Descriptor}
}

func (NoveltySettings) defaults(Space) (int, Method) {
	return usualPopulation, &NoveltySettings{GASettings: defaultGA}
}

func (n NoveltySettings) resolve(population int, _ Space) (Method, error) {
	return &n, cmp.Or(n.fit(population), n.checkDescriptor(Novelty))
}

func (NoveltySettings) series() []record.Column { return nil }

func (n NoveltySettings) size(population int, space Space) size {
	size := n.GASettings.size(population, space)
	size.state += 8
	size.archive = noveltyArchiveSize(space)
	return size
}

const (
	neighbours            = 15
	archivedPerGeneration = 6
)

// noveltyArchiveSize bounds the time of a generation, and the archive's genomes to 64 MiB.
func noveltyArchiveSize(space Space) int { return min(10_000, 64<<20/space.Size()) }

// novelty is the search of Lehman and Stanley, "Abandoning Objectives: Evolution Through the Search
// for Novelty Alone" (2011). It is the ga, selecting on an individual's mean distance from its
// nearest neighbours in the generation and the archive.
//
// Where they archive whatever passes a threshold, a fixed number drawn at random join here, which
// needs no tuning. In a full archive they replace the oldest.
type novelty struct {
	*ga
	archive
	seed     uint64
	archived uint64 // how many have ever joined
}

func (n NoveltySettings) newStrategy(s setup) strategy {
	return &novelty{ga: newGA(n.GASettings, s), archive: newArchive(noveltyArchiveSize(s.space)), seed: s.seed}
}

func (n *novelty) state() []any { return append(n.ga.state(), &n.archived) }

func (n *novelty) learn(g *scoredGeneration) {
	// points holds the descriptors end to end: first of the individuals in scored, then of the archive.
	var scored []int
	var points []float64
	for i, descriptor := range g.descriptors {
		if descriptor != nil {
			scored, points = append(scored, i), append(points, descriptor...)
		}
	}
	for _, e := range n.filled {
		points = append(points, e.Descriptor...)
	}
	byNovelty := slices.Clone(g.ranking)
	if len(scored) > 0 {
		novelty := make([]float64, len(g.descriptors))
		for place, value := range sparseness(points, len(g.descriptors[scored[0]]), len(scored)) {
			novelty[scored[place]] = value
		}
		for i, r := range byNovelty {
			if g.descriptors[r.index] != nil {
				byNovelty[i].cost = -novelty[r.index]
			}
		}
	}
	sortRanking(byNovelty)
	n.keep(g.genomes, byNovelty)

	stream := random.New(n.seed, archiving, g.number)
	random.Shuffle(&stream, scored)
	for _, i := range scored[:min(len(scored), archivedPerGeneration, len(n.cells))] {
		g.Archived = append(g.Archived, g.entry(int(n.archived%uint64(len(n.cells))), i))
		n.archived++
	}
	n.put(g.Archived)
}

// sparseness is their ρ for each of the first n points: the mean Euclidean distance to the nearest others.
func sparseness(points []float64, dimensions, n int) []float64 {
	tree, all := newPointTree(points, dimensions), make([]float64, n)
	for at, number := range tree.numbers { // In this order, one search warms the cache for the next.
		if number >= n {
			continue
		}
		nearest, sum := tree.nearestTo(at), 0.0
		for _, squared := range nearest {
			sum += math.Sqrt(squared)
		}
		all[number] = sum / float64(max(len(nearest), 1))
	}
	return all
}
