package sim

import (
	"slices"
	"unsafe"

	"github.com/brood/brood/pkg/neural"
)

// networks copies the paper's networks into lanes, and keeps each rule's list of weight updates current.
type networks struct {
	Networks
	source *neural.Network
	rates  []Vector // those of all rules, one after another

	// By synapse, in package neural's order.
	places  []int32 // in Weights
	updates []WeightUpdate
	sizes   []float32 // of a plastic network's first weights

	// The genome that source holds, by synapse.
	serial int       // counts the genomes so far
	values []float32 // a static network's weights, or a plastic one's signed rates
	signs  []float32
	slots  []int32 // in rates; the spare one where the rate is 0

	lanes [Lanes]struct {
		serial int
		slots  []int32
	}
	listed int    // the serial when the updates were last listed
	needed []bool // by slot, while listing them
}

func newNetworks(source *neural.Network) *networks {
	a := source.Architecture()
	count, synapses := a.Neurons(), a.Synapses()
	rows := (count + TileRows - 1) / TileRows * TileRows
	neurons := make([]Neuron, rows)[:count]
	n := &networks{source: source, values: make([]float32, synapses), Networks: Networks{
		Neurons: neurons, Sensory: neurons[:a.Inputs], Others: neurons[a.Inputs:],
		Left: &neurons[count-2].Activation, Right: &neurons[count-1].Activation,
		Weights: make([]Vector, rows*count),
		Inside:  a.Input == neural.Inside, Clamped: a.ClampOutput, Plastic: a.Controller == neural.Plastic,
		Halving: 1, Curve: a.Covariance.Coefficients(),
	}}
	if a.Halved() > 0 {
		n.Halving = 0.5
	}
	for to := range count {
		for from := range count {
			n.places = append(n.places, int32((to/TileRows*count+from)*TileRows+to%TileRows))
		}
	}
	if n.Plastic {
		n.prepareLearning()
	}
	return n
}

func (n *networks) prepareLearning() {
	const vectorSize, neuronSize = int(unsafe.Sizeof(Vector{})), int(unsafe.Sizeof(Neuron{}))
	count, synapses, size := len(n.Neurons), len(n.places), len(n.Weights)
	for i, place := range n.places {
		n.updates = append(n.updates, WeightUpdate{
			Weight: uint32(int(place) * vectorSize), From: uint32(i % count * neuronSize), To: uint32(i / count * neuronSize),
		})
	}
	n.rates = make([]Vector, len(n.Rules)*size+1)
	n.needed = make([]bool, len(n.rates))
	for rule := range n.Rules {
		n.Rules[rule] = WeightUpdates{Rates: n.rates[rule*size:][:size], Updates: make([]WeightUpdate, 0, synapses)}
	}
	n.sizes, n.signs, n.slots = make([]float32, synapses), make([]float32, synapses), make([]int32, synapses)
	for lane := range n.lanes {
		n.lanes[lane].slots = slices.Repeat([]int32{n.spare()}, synapses)
	}
}

// shareWith makes a clone use the tables of its twin that no epoch changes, so that a team needs less cache.
// Both write the same numbers to them.
func (n *networks) shareWith(twin laneNetworks) *networks {
	switch twin, ok := twin.(*networks); {
	case ok && n.Plastic:
		n.rates, n.Rules = twin.rates, twin.Rules
	case ok:
		n.Weights = twin.Weights
	}
	return n
}

// spare is the slot of rates that no update reads.
func (n *networks) spare() int32 { return int32(len(n.rates) - 1) }

func (n *networks) takeGenome() {
	n.serial++
	if !n.Plastic {
		for i, s := range n.source.Synapses() {
			n.values[i] = s.Signed(s.Strength)
		}
		return
	}
	for i, s := range n.source.Synapses() {
		slot := int32(int(s.Rule)*len(n.Weights)) + n.places[i]
		if s.Rate == 0 {
			slot = n.spare()
		}
		n.values[i], n.signs[i], n.slots[i] = s.Signed(s.Rate), s.Signed(1), slot
	}
}

func (n *networks) clearActivations(lane int) {
	for i := range n.Neurons {
		n.Neurons[i].Activation[lane], n.Neurons[i].Y[lane] = 0, 0
	}
}

func (n *networks) reset(lane int, seed uint64) {
	lane %= Lanes // spares the loops their bounds checks
	for i, bias := range n.source.Biases() {
		neuron := &n.Neurons[i]
		neuron.Activation[lane], neuron.Y[lane], neuron.Bias[lane] = 0, 0, bias
	}
	weights, rates, values, held := n.Weights, n.rates, n.values, &n.lanes[lane]
	switch {
	case held.serial == n.serial:
	case n.Plastic:
		for i, slot := range n.slots {
			rates[held.slots[i]][lane] = 0
			rates[slot][lane] = values[i]
		}
		copy(held.slots, n.slots)
	default:
		for i, place := range n.places {
			weights[place][lane] = values[i]
		}
	}
	held.serial = n.serial
	neural.DrawWeights(n.sizes, seed)
	for i, size := range n.sizes {
		weights[n.places[i]][lane] = size * n.signs[i]
	}
}

func (n *networks) prepare(live uint32) *Networks {
	n.listUpdates(live)
	return &n.Networks
}

// listUpdates lists each rule's updates for the live lanes, if a genome has come in since the last time.
// Until then, the updates of a genome that has left stay in the list, and change no live lane.
func (n *networks) listUpdates(live uint32) {
	if !n.Plastic || n.listed == n.serial {
		return
	}
	n.listed = n.serial
	clear(n.needed)
	last := 0
	for lane := range n.lanes {
		if held := &n.lanes[lane]; live>>lane&1 != 0 && held.serial != last {
			last = held.serial
			for _, slot := range held.slots {
				n.needed[slot] = true
			}
		}
	}
	for rule := range n.Rules {
		needed, updates, count := n.needed[rule*len(n.Weights):], n.Rules[rule].Updates[:len(n.updates)], 0
		for i, place := range n.places {
			updates[count] = n.updates[i] // and overwritten unless needed, which takes no branch
			if needed[place] {
				count++
			}
		}
		n.Rules[rule].Updates = updates[:count]
	}
}
