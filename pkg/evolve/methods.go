package evolve

import (
	"slices"

	"github.com/brood/brood/internal/base/random"
)

// methods is the table of optimisers. The values of the key optimizer, the checks of the other keys,
// the reference and the schema all follow from it.
var methods = []method{
	gaMethod,
	sepCMAESMethod,
	randomMethod,
}

// A method is an optimiser's entry in the table.
type method struct {
	name string
	// onBits and onReals list the keys of Settings that it reads on each kind of genome, apart from
	// optimizer and direction. It cannot search a kind of genome whose list is empty.
	onBits, onReals []string
	// sigma is its default for that key, and the default for parents is population/offspringPerParent.
	// Zero leaves the default of the ga.
	sigma              float64
	offspringPerParent int
	// lastIsResult says that its last generation is what it has found. Otherwise its best genome
	// may come from any generation.
	lastIsResult bool
	// newStrategy gets settings that are resolved and valid.
	newStrategy func(Settings, Space) strategy
}

// A strategy is the state of one run of an optimiser. Its first generation is drawn for it.
type strategy interface {
	// breed fills in a generation from the state, and does not change the state. A checkpoint
	// therefore needs only the state, which is much smaller than the genomes.
	breed(genomes [][]byte, stream random.Stream)
	// learn updates the state from a generation and its ranking, best first.
	learn(generation uint64, genomes [][]byte, ranking []ranked)
	// state returns the fixed-size data that learn changes, in a form that encoding/binary takes.
	state() any
}

// Optimizers returns the values of Settings.Optimizer.
func Optimizers() []string {
	names := make([]string, len(methods))
	for i, m := range methods {
		names[i] = m.name
	}
	return names
}

// method returns the entry of s.Optimizer. For an unknown name, which Validate refuses, it is empty.
func (s Settings) method() method {
	if i := slices.IndexFunc(methods, func(m method) bool { return m.name == s.Optimizer }); i >= 0 {
		return methods[i]
	}
	return method{}
}

// keys returns the keys that m reads on a space.
func (m method) keys(space Space) []string {
	if space.Reals > 0 {
		return m.onReals
	}
	return m.onBits
}
