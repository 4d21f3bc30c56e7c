// Package neural has the controllers of "Static versus Plastic Controllers in Evolutionary Robotics"
// (van Lankveld, de Croon and Tuyls): fully recurrent, discrete-time networks whose weights are
// either fixed by the genome, or learned afresh in each epoch by rules that the genome chooses.
//
// Neurons are numbered inputs first, then hidden neurons, then the left and the right motor.
// Every operation is a float32 one in a fixed order, so a network gives the same bits everywhere.
package neural

import (
	"fmt"
	"slices"
)

// A Controller says what a gene determines.
type Controller string

// The controllers.
const (
	Static  Controller = "static"  // a gene is a weight
	Plastic Controller = "plastic" // a gene is a sign, a learning rate and a rule
)

// An Encoding says how many synapses share a gene.
type Encoding string

// The encodings.
const (
	SynapseEncoding Encoding = "synapse" // a gene a synapse
	NodeEncoding    Encoding = "node"    // a gene a neuron: its incoming synapses, and the sign of its output
)

// An Input says where a sensor's reading enters its neuron.
type Input string

// The places of the input.
const (
	Outside Input = "outside" // y = logistic(Σ w·x) + input
	Inside  Input = "inside"  // y = logistic(Σ w·x + input)
)

// A Curve is the squashing function of the covariance rule.
type Curve string

// The curves. The paper prints the first.
const (
	Arctan Curve = "arctan"
	Tanh   Curve = "tanh"
)

const (
	// Motors is the number of output neurons.
	Motors = 2
	// GeneBits is the length of a gene, for either controller.
	GeneBits = 5

	maxNeurons = 1024
)

// An Architecture holds the settings of a network, which its genome does not change.
type Architecture struct {
	Inputs, Hidden int
	Controller     Controller
	Encoding       Encoding
	Bias           bool // a static network has one more gene a neuron; a plastic one never has
	Input          Input
	Covariance     Curve

	CarryWeights bool // learned weights last through all epochs of an evaluation; see [Network.BeginEpoch]
	ClipLearning bool // the learning rules see a sensory neuron's activation clipped to 1, and not halved
	ClampOutput  bool // a sensory neuron's activation is at most 1
}

// Neurons counts the input, hidden and motor neurons.
func (a Architecture) Neurons() int { return a.Inputs + a.Hidden + Motors }

// Synapses counts the connections: from every neuron to every neuron, itself included.
func (a Architecture) Synapses() int { return a.Neurons() * a.Neurons() }

// Bits returns the length of a genome.
func (a Architecture) Bits() int {
	if a.biased() {
		return GeneBits * (a.synapseGenes() + a.Neurons())
	}
	return GeneBits * a.synapseGenes()
}

func (a Architecture) biased() bool { return a.Bias && a.Controller == Static }

func (a Architecture) synapseGenes() int {
	if a.Encoding == NodeEncoding {
		return a.Neurons()
	}
	return a.Synapses()
}

func (a Architecture) check() error {
	if min(a.Inputs, a.Hidden) < 0 || max(a.Inputs, a.Hidden, a.Neurons()) > maxNeurons {
		return fmt.Errorf("a network cannot have %d inputs and %d hidden neurons; the most in all is %d",
			a.Inputs, a.Hidden, maxNeurons)
	}
	for _, err := range []error{
		oneOf("controller", a.Controller, Static, Plastic),
		oneOf("encoding", a.Encoding, SynapseEncoding, NodeEncoding),
		oneOf("input", a.Input, Outside, Inside),
		oneOf("covariance", a.Covariance, Arctan, Tanh),
	} {
		if err != nil {
			return err
		}
	}
	return nil
}

func oneOf[T ~string](name string, value T, choices ...T) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("the %s must be one of %q, not %q", name, choices, value)
}
