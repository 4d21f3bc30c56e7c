package nets

import (
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

// networks copies the paper's networks into lanes.
type networks struct {
	Networks
	*genes
	clone bool      // its twin looks after the genes
	sizes []float32 // of a plastic network's first weights, by synapse
}

// genes holds what no epoch changes. Clones have one between them.
type genes struct {
	kernel kernel.Kernel
	source *neural.Network
	table  []Vector   // the Weights of a static network, or the rates of all rules, one after another
	places []int32    // in Weights, by synapse in package neural's order
	rules  *ruleLists // nil for a static network

	// The genome that was taken last.
	serial  int       // counts the genomes so far
	values  []float32 // laid out as table
	waiting Choice    // the lanes that are still to get the values
	signs   []float32 // by synapse

	held [Lanes]int // the serial of each lane's genome
}

func newNetworks(k kernel.Kernel, source *neural.Network, twin *networks) *networks {
	a := source.Architecture()
	count := a.Neurons()
	rows := (count + TileRows - 1) / TileRows * TileRows
	neurons := make([]Neuron, rows)[:count]
	outputs := neurons[count-a.Outputs():]
	n := &networks{clone: twin != nil, Networks: Networks{
		Neurons: neurons, Sensory: neurons[:a.Inputs], Others: neurons[a.Inputs:],
		Left: &outputs[0].Activation, Right: &outputs[1].Activation, Signal: &neurons[count-1].Activation,
		Inside: a.Input == neural.Inside, Clamped: a.ClampOutput, Plastic: a.Controller == neural.Plastic,
		Halving: 1, Curve: a.Covariance.Coefficients(),
	}}
	if a.Halved() > 0 {
		n.Halving = 0.5
	}
	weights := rows*count + 1
	if n.clone {
		n.genes = twin.genes
	} else {
		n.genes = newGenes(k, source, weights)
	}
	if n.Weights = n.table; n.Plastic {
		n.Weights, n.sizes, n.Learning = make([]Vector, weights), make([]float32, len(n.places)), &n.rules.Learning
	}
	return n
}

func newGenes(k kernel.Kernel, source *neural.Network, weights int) *genes {
	a := source.Architecture()
	g, count := &genes{kernel: k, source: source}, a.Neurons()
	for to := range count {
		for from := range count {
			g.places = append(g.places, int32((to/TileRows*count+from)*TileRows+to%TileRows))
		}
	}
	if a.Controller == neural.Plastic {
		g.table, g.signs = make([]Vector, ruleCount*weights), make([]float32, len(g.places))
		g.rules = newRuleLists(k, count, g.places, g.table)
	} else {
		g.table = make([]Vector, weights)
	}
	g.values = make([]float32, len(g.table))
	return g
}

func (n *networks) TakeGenome() {
	if n.clone {
		return
	}
	n.fill()
	n.serial++
	values, places := n.values, n.places
	if !n.Plastic {
		for i, s := range n.source.Synapses() {
			values[places[i]] = s.Signed(s.Strength)
		}
		return
	}
	clear(values)
	for i, s := range n.source.Synapses() {
		values[int(s.Rule)*len(n.Weights)+int(places[i])], n.signs[i] = s.Signed(s.Rate), s.Signed(1)
	}
	n.rules.take(n.source.Synapses())
}

// fill copies the genome into all the lanes that wait for it, which costs no more than one lane would.
func (g *genes) fill() {
	if g.waiting != (Choice{}) {
		fillLanes(g.kernel, g.table, g.values, &g.waiting)
		g.waiting = Choice{}
	}
}

func (n *networks) ClearActivations(lane int) {
	for i := range n.Neurons {
		n.Neurons[i].Activation[lane], n.Neurons[i].Y[lane] = 0, 0
	}
}

func (n *networks) Reset(lane int, seed uint64) {
	lane %= Lanes // spares the loops their bounds checks
	for i, bias := range n.source.Biases() {
		neuron := &n.Neurons[i]
		neuron.Activation[lane], neuron.Y[lane], neuron.Bias[lane] = 0, 0, bias
	}
	if n.held[lane] != n.serial {
		if n.held[lane], n.waiting[lane] = n.serial, 1; n.Plastic {
			n.rules.give(lane)
		}
	}
	neural.DrawWeights(n.sizes, seed)
	weights, places, signs := n.Weights, n.places[:len(n.sizes)], n.signs[:len(n.sizes)]
	for i, size := range n.sizes {
		weights[places[i]][lane] = size * signs[i]
	}
}

func (n *networks) Prepare(live uint32) *Networks {
	if !n.clone {
		if n.fill(); n.Plastic {
			n.rules.list(live)
		}
	}
	return &n.Networks
}
