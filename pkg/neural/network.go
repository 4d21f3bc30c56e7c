package neural

import (
	"slices"

	"github.com/brood/brood/internal/activation"
)

// A Network is a developed genome with its state. It is for one goroutine.
//
// Whatever is listed by synapse follows [Architecture.Connections]. In the paper's network, the synapse from
// neuron j to neuron i is at i·Neurons() + j.
type Network struct {
	architecture Architecture
	layered      *layered // set for a genome of reals, which has no use for the fields from decoded on
	frozen       bool     // it does not learn until the next Reset or Resume

	decoded [1 << GeneBits]Synapse // of each gene
	curve   activation.Polynomial

	synapses []Synapse
	biases   []float32

	sizes                 []float32 // of the weights, without their signs
	activations, previous []float32
}

// New returns a network that waits for Load to give it a genome.
func New(a Architecture) (*Network, error) {
	if err := a.Validate(); err != nil {
		return nil, err
	}
	if a.Genes == RealGenes {
		return &Network{architecture: a, layered: newLayered(a)}, nil
	}
	n := &Network{
		architecture: a,
		curve:        a.Covariance.Coefficients(),
		synapses:     make([]Synapse, a.Synapses()),
		biases:       make([]float32, a.Neurons()),
		sizes:        make([]float32, a.Synapses()),
		activations:  make([]float32, a.Neurons()),
		previous:     make([]float32, a.Neurons()),
	}
	for g := range gene(len(n.decoded)) {
		if a.Controller == Plastic {
			n.decoded[g] = g.plastic()
		} else {
			n.decoded[g] = g.static()
		}
	}
	return n, nil
}

// Reset begins an epoch: activations are 0, and a plastic network draws new weights from the seed.
// A modulated one takes those of its genome.
func (n *Network) Reset(seed uint64) {
	switch n.clearActivations(); {
	case n.layered != nil:
		n.layered.resetWeights(seed)
	case n.architecture.Controller == Plastic:
		DrawWeights(n.sizes, seed)
	default:
		for i, s := range n.synapses {
			n.sizes[i] = s.Strength
		}
	}
}

func (n *Network) clearActivations() {
	n.frozen = false
	if clear(n.activations); n.layered != nil {
		n.layered.clearActivations()
	}
}

// BeginEpoch is Reset for an epoch of an evaluation, counted from 0. Under CarryWeights, each epoch
// after the first keeps the weights that the one before it left.
func (n *Network) BeginEpoch(epoch int, seed uint64) {
	if epoch > 0 && n.architecture.CarryWeights {
		n.clearActivations()
		return
	}
	n.Reset(seed)
}

// Resume begins an epoch from weights that [Network.Weights] returned for the same genome.
func (n *Network) Resume(weights []float32) {
	if n.clearActivations(); n.layered != nil {
		copy(n.layered.weights, weights)
	}
	for i := range n.sizes {
		n.sizes[i] = abs(weights[i])
	}
}

// Freeze is [Network.Resume] for an epoch in which the network does not learn.
func (n *Network) Freeze(weights []float32) {
	n.Resume(weights)
	n.frozen = true
}

// Step runs one cycle on a reading in [0, 1] for each input neuron. It returns the activations of
// the motor neurons: 0 is full speed backwards, ½ standstill and 1 full speed ahead.
func (n *Network) Step(inputs []float32) (left, right float32) {
	if n.layered != nil {
		return n.layered.step(inputs[:n.architecture.Inputs], !n.frozen)
	}
	n.previous, n.activations = n.activations, n.previous
	n.activate(inputs[:n.architecture.Inputs])
	if n.architecture.Controller == Plastic && !n.frozen {
		n.learn()
	}
	motors := n.activations[n.architecture.motors():]
	return motors[0], motors[1]
}

// Signal returns the activation of the signal's neuron after the last step, or 0 if the network has none.
func (n *Network) Signal() float32 {
	if !n.architecture.Signals {
		return 0
	}
	return n.lastOutput()
}

func (n *Network) lastOutput() float32 {
	if n.layered != nil {
		return n.layered.activations[n.architecture.motors()+Motors]
	}
	return n.activations[n.architecture.motors()+Motors]
}

// Select is Step for a network that Selects. It returns which of the three outputs is greatest, or the first of equals.
func (n *Network) Select(inputs []float32) int {
	first, second := n.Step(inputs)
	switch {
	case n.lastOutput() > max(first, second):
		return 2
	case second > first:
		return 1
	}
	return 0
}

// activate gives every neuron its new activation from all the previous ones.
func (n *Network) activate(inputs []float32) {
	neurons, inside := len(n.previous), n.architecture.Input == Inside
	for to, sum := range n.biases {
		synapses, sizes := n.synapses[to*neurons:][:neurons], n.sizes[to*neurons:][:neurons]
		for from, x := range n.previous {
			sum += float32(synapses[from].Signed(sizes[from]) * x)
		}
		switch {
		case to >= len(inputs):
			n.activations[to] = activation.Logistic(sum)
		case inside:
			n.activations[to] = activation.Logistic(sum + inputs[to])
		case n.architecture.ClampOutput:
			n.activations[to] = min(activation.Logistic(sum)+inputs[to], 1)
		default:
			n.activations[to] = activation.Logistic(sum) + inputs[to]
		}
	}
}

// learn changes each weight by its sender's previous and its receiver's new activation.
func (n *Network) learn() {
	neurons, halved := len(n.previous), n.architecture.Halved()
	unit := func(activations []float32, i int) float32 {
		if i < halved {
			return float32(activations[i] * 0.5)
		}
		return min(activations[i], 1)
	}
	senders := n.previous // which nothing reads after this
	for from := range senders {
		senders[from] = unit(senders, from)
	}
	for to := range neurons {
		y := unit(n.activations, to)
		synapses, sizes := n.synapses[to*neurons:][:neurons], n.sizes[to*neurons:][:neurons]
		for from, s := range synapses {
			if s.Rate != 0 {
				sizes[from] = s.learn(sizes[from], senders[from], y, &n.curve)
			}
		}
	}
}

// Halved counts the leading neurons whose activations the learning rules see halved. The rules need
// activations in [0, 1], and a sensory neuron's reaches 2 when its input is added outside the logistic.
func (a Architecture) Halved() int {
	if a.Input == Inside || a.ClipLearning || a.ClampOutput {
		return 0
	}
	return a.Inputs
}

// Architecture returns the architecture that New was given.
func (n *Network) Architecture() Architecture { return n.architecture }

// Layers returns those of a genome of reals, in the order in which a cycle computes them. The slices are the network's own.
func (n *Network) Layers() []Layer {
	if n.layered == nil {
		return nil
	}
	return n.layered.layers
}

// Synapses returns the decoded gene of each connection, for a genome of bits. The slice is the network's own.
func (n *Network) Synapses() []Synapse { return n.synapses }

// Biases returns each neuron's bias, for a genome of bits. It is 0 without bias genes. The slice is the network's own.
func (n *Network) Biases() []float32 { return n.biases }

// Weights returns a copy of the present weights, with their signs.
func (n *Network) Weights() []float32 {
	if n.layered != nil {
		return slices.Clone(n.layered.weights)
	}
	weights := make([]float32, len(n.sizes))
	for i, s := range n.synapses {
		weights[i] = s.Signed(n.sizes[i])
	}
	return weights
}

// Activations returns a copy of the present activations.
func (n *Network) Activations() []float32 {
	if n.layered != nil {
		return slices.Clone(n.layered.activations)
	}
	return slices.Clone(n.activations)
}
