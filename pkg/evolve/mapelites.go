package evolve

import (
	"slices"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/record"
)

// MAPElites names MAP-Elites.
const MAPElites = "map-elites"

// MAPElitesSettings are those of MAP-Elites.
type MAPElitesSettings struct {
	Mutation float64 `json:"mutation" min:"0" max:"1" doc:"The chance that each bit flips. 3/L means 3 over the genome's length."`
	Sigma    float64 `json:"sigma" above:"0" max:"1" doc:"The standard deviation of a step in each real, as a share of the distance between its bounds."`
	Behaviour
	Archive   *Grid   `json:"archive,omitempty" doc:"The grid in which the elites are kept."`
	LineSigma float64 `json:"line_sigma,omitempty" min:"0" max:"10" doc:"The standard deviation of the step along the line between two elites, as a share of their distance."`
}

var mapElitesTraits = traits{
	name: MAPElites, version: 1, usesStart: true, keysForBits: []string{"mutation"}, keysForReals: []string{"sigma", "line_sigma"},
}

func (m MAPElitesSettings) traits() traits {
	t := mapElitesTraits
	t.descriptors, t.grid = m.Descriptor, m.Archive
	return t
}

func (MAPElitesSettings) defaults(Space) (int, Method) {
	return usualPopulation, &MAPElitesSettings{Mutation: 0.05, Sigma: 0.01, LineSigma: 0.2}
}

func (m MAPElitesSettings) resolve(int, Space) (Method, error) { return &m, checkGrid(m.traits()) }

func (m MAPElitesSettings) series() []record.Column { return qualitySeries(m.traits()) }

func (m MAPElitesSettings) size(int, Space) size { return size{archive: m.Archive.Size()} }

// mapElites is the algorithm of Mouret and Clune, "Illuminating Search Spaces by Mapping Elites"
// (2015). It keeps the fittest individual of each cell of a grid, and breeds from elites drawn uniformly.
// Reals vary by the iso and line operator of Vassiliades and Mouret (2018), and bits by flipping.
type mapElites struct {
	MAPElitesSettings
	setup
	elites
	gaps    *geometric
	nearest *nearest
}

func (m MAPElitesSettings) newStrategy(s setup) strategy {
	return &mapElites{MAPElitesSettings: m, setup: s, elites: newElites(s.Settings), gaps: newGeometric(m.Mutation), nearest: newNearest(s)}
}

func (m *mapElites) state() []any { return m.nearest.state() }

func (m *mapElites) breed(genomes [][]byte, stream random.Stream) {
	switch {
	case len(m.filled) > 0:
		m.breedFrom(m.draw, genomes, stream)
	case m.nearest.found():
		m.breedRound(m.nearest.genome, genomes, stream)
	default: // every individual so far ranks last
		randomSearch{m.space}.breed(genomes, stream)
	}
}

func (m *mapElites) breedRound(parent []byte, genomes [][]byte, stream random.Stream) {
	m.breedFrom(func(*random.Stream) []byte { return parent }, genomes, stream)
}

func (m *mapElites) breedFrom(elite func(*random.Stream) []byte, genomes [][]byte, stream random.Stream) {
	normals, bounds, steps := make([]float64, m.space.Reals+1), make([]interval, m.space.Reals), make([]float64, m.space.Reals)
	for i := range bounds {
		bounds[i] = m.space.interval(i)
		steps[i] = m.Sigma * bounds[i].width()
	}
	for _, child := range genomes {
		if m.space.Bits > 0 {
			copy(child, elite(&stream))
			m.gaps.flipBits(child, m.space.Bits, &stream)
			continue
		}
		parent, other := elite(&stream), elite(&stream)
		stream.Normals(normals)
		vary(child, parent, other, bounds, steps, normals, m.LineSigma*normals[m.space.Reals])
	}
}

// vary makes child of its parent, moved by noise in each gene and along the line to another genome.
func vary(child, parent, other []byte, bounds []interval, steps, normals []float64, along float64) {
	steps, normals = steps[:len(bounds)], normals[:len(bounds)]
	parent, other = parent[:len(child):len(child)], other[:len(child):len(child)]
	child = slices.Clip(child) // With one capacity, the three share their checks of bounds.
	for i, within := range bounds {
		x := realAt(parent, i)
		iso, line := float64(steps[i]*normals[i]), float64(along*(realAt(other, i)-x))
		setReal(child, i, within.clip(x+iso+line))
	}
}

func (m *mapElites) learn(g *scoredGeneration) {
	m.nearest.learn(g)
	m.offer(g, m.place(g))
}
