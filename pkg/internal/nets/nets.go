// Package nets puts the networks of package neural in the lanes of vector kernels, for every simulator.
// A simulator either generates their step into its own kernel, from scripts/internal/netcode, or calls [Step].
package nets

import (
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

// A Loader copies the genome that its source holds into lanes.
type Loader interface {
	// TakeGenome is called when the source has loaded another genome.
	TakeGenome()
	// Reset is neural.Network.Reset for one lane, with the genome that was taken last.
	Reset(lane int, seed uint64)
	// ClearActivations begins an epoch in one lane, with the weights that it has.
	ClearActivations(lane int)
	// Prepare returns the tables for a call of a kernel with these lanes live.
	Prepare(live uint32) *Networks
}

// New returns a loader for the genomes that are developed in source. If shared is set, all lanes must hold one
// genome of reals at a time.
//
// A twin, which may be nil, is a loader of the same source that is always called first. Its clones use the tables
// that no epoch changes, which saves filling them again, and cache.
func New(k kernel.Kernel, source *neural.Network, shared bool, twin Loader) Loader {
	if source.Architecture().Genes == neural.RealGenes {
		return newLayers(k, source, shared).shareWith(twin)
	}
	first, _ := twin.(*networks)
	return newNetworks(k, source, first)
}
