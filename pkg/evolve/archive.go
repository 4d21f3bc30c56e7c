package evolve

import (
	"slices"
	"strings"

	"github.com/brood/brood/internal/setting"
)

// Behaviour is the key of an optimiser that tells individuals apart by what they do.
type Behaviour struct {
	Descriptor []string `json:"descriptor,omitempty" max:"100" doc:"The metrics that describe an individual's behaviour."`
}

func (b Behaviour) checkDescriptor(optimizer string) error {
	if len(b.Descriptor) == 0 {
		return setting.Errorf("descriptor", "is missing; %s needs the names of the metrics that describe behaviour, such as `descriptor: [x, y]`", optimizer)
	}
	return checkNames("descriptor", b.Descriptor)
}

// withDescriptorList lets a single descriptor be written without brackets.
func withDescriptorList(block *setting.Node) *setting.Node {
	name := block.Get("descriptor")
	if name == nil || name.Kind != setting.Scalar || strings.Contains(name.Text, ",") {
		return block
	}
	return block.With("descriptor", name.ListOf(name))
}

// An Entry is an individual in an archive. Its slices never change.
type Entry struct {
	// Cell is its place in the Grid or, under novelty, in the archive.
	Cell int
	// Individual is its index in the generation that it came from.
	Individual int
	Fitness    float64
	Descriptor []float64
	Genome     []byte
}

// An archive holds at most one entry in each cell. A strategy that has one embeds it.
type archive struct {
	cells  []*Entry
	filled []*Entry // by cell, so that the order does not depend on when the search was resumed
}

func newArchive(cells int) archive { return archive{cells: make([]*Entry, cells)} }

func (a *archive) self() *archive { return a }

// put adds or replaces entries.
func (a *archive) put(entries []Entry) {
	grown := false
	for _, e := range entries {
		if occupant := a.cells[e.Cell]; occupant != nil {
			*occupant = e
		} else {
			a.cells[e.Cell], grown = new(e), true
		}
	}
	if !grown {
		return
	}
	a.filled = a.filled[:0]
	for _, e := range a.cells {
		if e != nil {
			a.filled = append(a.filled, e)
		}
	}
}

// archive returns the strategy's archive, or nil.
func (o *Search) archive() *archive {
	if a, ok := o.strategy.(interface{ self() *archive }); ok {
		return a.self()
	}
	return nil
}

// Archive returns the entries of the archive in the order of their cells, or nil if there is none.
func (o *Search) Archive() (entries []Entry) {
	if a := o.archive(); a != nil {
		for _, e := range a.filled {
			entries = append(entries, *e)
		}
	}
	return entries
}

// entry returns an individual as an entry. It copies the genome and the descriptor, which would otherwise keep
// their whole generation in memory.
func (g *scoredGeneration) entry(cell, individual int) Entry {
	return Entry{cell, individual, g.scores[individual].Fitness, slices.Clone(g.descriptors[individual]), slices.Clone(g.genomes[individual])}
}
