package nets

import (
	"math/bits"
	"unsafe"

	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

const ruleCount = len(Learning{}.Rules)

// ruleLists keeps the lists of weight updates current, as genomes come and go.
type ruleLists struct {
	Learning
	kernel  kernel.Kernel
	updates []WeightUpdate // by synapse, and padded
	spare   WeightUpdate   // of the spare weight, whose rates are 0

	taken  ruleSets // of the genome that was taken last
	lanes  [Lanes]ruleSets
	needed ruleSets // by the live lanes
	stale  bool     // a lane has had another genome since the lists were made
}

// ruleSets has, for each 64 synapses and each rule, a bit for those that follow it at a rate above 0.
type ruleSets [][ruleCount]uint64

// newRuleLists takes the place of each synapse among the weights, and room for the rates of all rules.
func newRuleLists(k kernel.Kernel, neurons int, places []int32, rates []Vector) *ruleLists {
	const vectorSize, neuronSize = int(unsafe.Sizeof(Vector{})), int(unsafe.Sizeof(Neuron{}))
	weights, words := len(rates)/ruleCount, (len(places)+63)/64
	r := &ruleLists{
		kernel: k, spare: WeightUpdate{Weight: uint32((weights - 1) * vectorSize)},
		taken: make(ruleSets, words), needed: make(ruleSets, words),
	}
	for i, place := range places {
		r.updates = append(r.updates, WeightUpdate{
			Weight: uint32(int(place) * vectorSize), From: uint32(i % neurons * neuronSize), To: uint32(i / neurons * neuronSize),
		})
	}
	r.updates = r.padded(r.updates)
	for rule := range r.Rules {
		r.Rules[rule].Rates = rates[rule*weights:][:weights]
	}
	r.AnyRule.Rates, r.Codes = make([]Vector, weights), make([]Vector, weights)
	for lane := range r.lanes {
		r.lanes[lane] = make(ruleSets, words)
	}
	return r
}

// padded fills up a list's last group.
func (r *ruleLists) padded(updates []WeightUpdate) []WeightUpdate {
	for len(updates)%TileRows != 0 {
		updates = append(updates, r.spare)
	}
	return updates
}

func (r *ruleLists) take(synapses []neural.Synapse) {
	clear(r.taken)
	for i, s := range synapses {
		var learns uint64
		if s.Rate != 0 {
			learns = 1
		}
		r.taken[i/64][s.Rule] |= learns << (i % 64)
	}
}

// give puts the genome that was taken last in a lane.
func (r *ruleLists) give(lane int) {
	copy(r.lanes[lane], r.taken)
	r.stale = true
}

// list finds the updates for the live lanes, if a genome has come in since the last time.
// Until then, the updates of a genome that has left stay in the lists, and change no live lane.
func (r *ruleLists) list(live uint32) {
	if !r.stale {
		return
	}
	r.stale = false
	clear(r.needed)
	for ; live != 0; live &= live - 1 {
		for word, sets := range r.lanes[bits.TrailingZeros32(live)] {
			for rule, set := range sets {
				r.needed[word][rule] |= set
			}
		}
	}
	if r.onePassPays() {
		r.AnyRule.Updates = r.updates
		mergeRules(r.kernel, &r.Learning)
		return
	}
	r.AnyRule.Updates = nil
	for rule := range r.Rules {
		updates := r.Rules[rule].Updates[:0]
		for word := range r.needed {
			for set := r.needed[word][rule]; set != 0; set &= set - 1 {
				updates = append(updates, r.updates[64*word+bits.TrailingZeros64(set)])
			}
		}
		r.Rules[rule].Updates = r.padded(updates)
	}
}

// onePassPays reports whether AnyRule would be faster than the four lists. The costs are about those of an update
// in the processor's cycles. AnyRule chooses between values often, which mask registers make cheap.
func (r *ruleLists) onePassPays() bool {
	costs := [ruleCount]int{neural.PlainHebb: 3, neural.PostSynaptic: 3, neural.PreSynaptic: 3, neural.Covariance: 7}
	anyRule, total := 13, 0
	if r.kernel == kernel.AVX512 {
		anyRule = 10
	}
	for _, sets := range r.needed {
		for rule, set := range sets {
			total += costs[rule] * bits.OnesCount64(set)
		}
	}
	return total > anyRule*len(r.updates)
}
