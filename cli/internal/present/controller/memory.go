package controller

import (
	"github.com/brood/brood/internal/activation"
	"github.com/brood/brood/pkg/neural"
)

// memory is the size in bytes of what a C file declares static.
type memory struct{ Variables, Tables int }

const floatSize = 4

// memory follows the declarations of paper.c.tmpl and layers.c.tmpl.
func (n *network) memory() memory {
	neurons := len(n.Neurons)
	switch synapses := neurons * neurons; {
	case n.Layers != nil:
		return n.layersMemory()
	case n.Controller == neural.Plastic:
		const signAndRule = 2
		curve := len(n.Covariance.Coefficients())
		return memory{floatSize * (neurons + synapses), floatSize*(synapses+curve) + signAndRule*synapses}
	default:
		return memory{floatSize * neurons, floatSize * (synapses + neurons)}
	}
}

func (n *network) layersMemory() memory {
	variables := 2 * len(n.Neurons) // the activations, and the next ones
	if n.Modulated {
		variables += len(n.Neurons)
	}
	constants := len(activation.TanhNumerator) + len(activation.TanhDenominator)
	for _, l := range n.Layers {
		learned := len(l.Rules) * l.Senders
		variables += len(l.Rates) + learned
		constants += len(l.Weights)*l.Senders + len(l.Biases) + len(l.Rates) + 4*learned
	}
	return memory{floatSize * variables, floatSize * constants}
}
