package neural

import (
	"math"
	"strconv"

	"github.com/brood/brood/internal/activation"
	"github.com/brood/brood/internal/random"
)

// A Rule is one of the four learning rules, numbered in the paper's order.
type Rule uint8

// The learning rules, for a weight w from a neuron with activation x to one with activation y.
const (
	PlainHebb    Rule = iota // Δw = (1 − w)xy
	PostSynaptic             // Δw = w(x − 1)y + (1 − w)xy
	PreSynaptic              // Δw = wx(y − 1) + (1 − w)xy
	Covariance               // Δw = (1 − w)F if F > 0, else wF, with F = arctan(4(1 − |x − y|) − 2)
)

func (r Rule) String() string {
	if r > Covariance {
		return "rule " + strconv.Itoa(int(r))
	}
	return [...]string{"plain Hebb", "post-synaptic", "pre-synaptic", "covariance"}[r]
}

const (
	// WeightFloor is the least size of a plastic weight. Without it a decaying weight would
	// reach the denormal numbers, which some processors handle a hundred times more slowly.
	WeightFloor = 1e-9
	// InitialWeight is the greatest size of a plastic weight at the start of an epoch.
	InitialWeight = 0.1
)

// change returns Δw. The first three rules multiply out to xy − w·B, with B as xy, y and x.
func (r Rule) change(w, x, y float32, curve *activation.Odd) float32 {
	xy := float32(x * y)
	switch r {
	case PlainHebb:
		return xy - float32(w*xy)
	case PostSynaptic:
		return xy - float32(w*y)
	case PreSynaptic:
		return xy - float32(w*x)
	default:
		f := curve.At(0.5 - float32(math.Abs(float64(x-y))))
		if f > 0 {
			return float32((1 - w) * f)
		}
		return float32(w * f)
	}
}

// learn returns the size of a weight after one cycle: w + ηΔw.
func (s Synapse) learn(w, x, y float32, curve *activation.Odd) float32 {
	return max(w+float32(s.Rate*s.Rule.change(w, x, y, curve)), WeightFloor)
}

// Coefficients returns the odd polynomial in z = ½ − |x − y|, lowest power first, that stands
// for the covariance rule's F(x, y).
func (c Curve) Coefficients() [5]float32 {
	if c == Tanh {
		return activation.Tanh4
	}
	return activation.Arctan4
}

// DrawWeights fills sizes with the weights from which a plastic network starts after Reset(seed).
func DrawWeights(sizes []float32, seed uint64) {
	stream := random.Stream(seed)
	for i := range sizes {
		if sizes[i] = float32(stream.Float32() * InitialWeight); sizes[i] < WeightFloor {
			sizes[i] = WeightFloor
		}
	}
}
