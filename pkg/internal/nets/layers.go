package nets

import (
	"math"
	"unsafe"

	"github.com/brood/brood/internal/activation"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

// layers copies real-valued networks into lanes.
//
// Each lane of a small network has its own copy of the genome's numbers, so lanes can hold any mix of
// genomes. A large network's copies would not fit in the cache. Its lanes then all run epochs of one
// genome, and share its weights or, if it is plastic, its rules.
type layers struct {
	Networks
	source      *neural.Network
	shared      bool
	clone       bool // its twin fills the tables that they share
	kernel      kernel.Kernel
	activations []Vector // of the first layer's senders

	serial int        // counts the genomes so far
	held   [Lanes]int // the serial of each lane's genome
}

// SharingPays reports whether the lanes should share one genome at a time. That leaves lanes idle unless
// the epochs are a multiple of their number, so it must be set against the cache that the copies would need.
func SharingPays(a neural.Architecture, epochs int) bool {
	const level1, level2 = 32 << 10, 1 << 20 // bytes of a core's caches, on most processors
	size := a.Synapses() * int(unsafe.Sizeof(Vector{}))
	if a.Controller == neural.Plastic {
		size += a.Synapses() * int(unsafe.Sizeof(Rule{}))
	}
	busy := float64(epochs) / float64((epochs+Lanes-1)/Lanes*Lanes)
	return size > level1 && busy >= 0.6 || size > level2 && busy >= 0.3
}

func newLayers(k kernel.Kernel, source *neural.Network, shared bool) *layers {
	a := source.Architecture()
	n := &layers{source: source, shared: shared, kernel: k, activations: make([]Vector, source.Layers()[0].Senders)}
	n.Sensory, n.Readings = make([]Neuron, a.Inputs), n.activations[:a.Inputs]
	n.Low, n.High = float32(a.Bounds[0]), float32(a.Bounds[1])
	neurons := map[int][]Vector{0: n.activations} // by the number of the first
	var gates []Vector
	for _, from := range source.Layers() {
		l := n.newLayer(from)
		l.Senders = neurons[from.From]
		switch from.Function {
		case neural.GateUnits:
			gates = l.Outputs
		case neural.SensoryUnits, neural.LeakyUnits:
			l.Feedback = n.activations[from.To:]
		case neural.TanhUnits, neural.LogisticUnits:
			neurons[from.To] = l.Outputs
		}
		if len(from.Rules) > 0 && a.Modulated {
			l.Gates = gates
		}
		n.Layers = append(n.Layers, l)
	}
	last := &n.Layers[len(n.Layers)-1]
	outputs := last.Outputs[len(last.Outputs)-a.Outputs():]
	n.Left, n.Right, n.Signal = &outputs[0], &outputs[1], &outputs[len(outputs)-1]
	if a.Topology == neural.Recurrent {
		n.Readings, n.Ceiling = make([]Vector, a.Inputs), math.MaxFloat32
		if a.ClampOutput {
			n.Ceiling = 1
		}
		if last.Outside = n.Readings; a.Input == neural.Inside {
			last.Inside, last.Outside = n.Readings, nil
		}
	}
	return n
}

// shareWith makes these layers a clone of a twin, if there is one.
func (n *layers) shareWith(twin Loader) *layers {
	if twin, ok := twin.(*layers); ok {
		n.clone = true
		for i, from := range twin.Layers {
			l := &n.Layers[i]
			if l.Rules, l.SharedRules, l.SharedWeights = from.Rules, from.SharedRules, from.SharedWeights; len(from.Gates) == 0 {
				l.Weights = from.Weights
			}
		}
	}
	return n
}

// sharedRows returns how many receivers a tile of shared weights has.
func (n *layers) sharedRows(receivers int) int {
	switch {
	case receivers <= NarrowRows:
		return NarrowRows
	case n.kernel != kernel.AVX512:
		return TileRows
	case (receivers-1)%WidestRows >= WideRows:
		return WidestRows
	}
	return WideRows
}

var (
	sigmoid = scaledTanh(0.5, 0.5, 0.5)
	curves  = map[neural.Function]Curve{
		neural.TanhUnits: scaledTanh(1, 1, 0), neural.GateUnits: scaledTanh(0.5, 1, 0),
		neural.LogisticUnits: sigmoid, neural.SensoryUnits: sigmoid, neural.LeakyUnits: sigmoid,
	}
)

// scaledTanh returns scale·activation.Tanh(gain·x) + shift. Gain and scale must be powers of two, so that
// moving them into the coefficients changes no bit.
func scaledTanh(gain, scale, shift float32) Curve {
	c := Curve{Low: -activation.TanhLimit / gain, High: activation.TanhLimit / gain, Shift: shift}
	c.Numerator[4], c.Denominator[4] = gain*scale, 1
	for i, power := 3, gain*gain; i >= 0; i, power = i-1, power*gain*gain {
		c.Numerator[i], c.Denominator[i] = activation.TanhNumerator[i]*power*gain*scale, activation.TanhDenominator[i]*power
	}
	return c
}

// newLayer allocates a layer's own tables.
func (n *layers) newLayer(from neural.Layer) Layer {
	rows, learns := TileRows, len(from.Rules) > 0
	if n.shared && !learns {
		rows = n.sharedRows(from.Receivers)
	}
	tiles := (from.Receivers + rows - 1) / rows
	l := Layer{
		Outputs: make([]Vector, from.Receivers+WideRows)[:from.Receivers], Leaks: make([]Leak, len(from.Rates)),
		Curve: curves[from.Function], Rows: rows,
	}
	if n.shared && !learns {
		l.SharedWeights = make([]float32, tiles*(1+from.Senders)*rows)
		return l
	}
	l.Weights, l.Biases = make([]Tile, tiles*from.Senders), make([]Vector, tiles*rows)
	if !learns {
		return l
	}
	if l.SharedRules = from.Rules; !n.shared {
		l.SharedRules, l.Rules = nil, make([]Rule, len(from.Rules))
	}
	l.Gates = make([]Vector, from.Receivers)
	for i := range from.Receivers * Lanes {
		l.Gates[i/Lanes][i%Lanes] = 1
	}
	return l
}

func (n *layers) TakeGenome() {
	if n.serial++; n.clone {
		return
	}
	for i, from := range n.source.Layers() {
		shared, rows := n.Layers[i].SharedWeights, n.Layers[i].Rows
		for to := 0; to < from.Receivers && shared != nil; to++ {
			row := shared[to/rows*rows*(1+from.Senders)+to%rows:]
			if from.Function != neural.LeakyUnits {
				row[0] = from.Biases[to]
			}
			for sender, w := range from.Weights[to*from.Senders:][:from.Senders] {
				row[(1+sender)*rows] = w
			}
		}
	}
}

func (n *layers) Reset(lane int, seed uint64) {
	lane %= Lanes // spares the loops their bounds checks
	n.source.Reset(seed)
	another, sources := n.held[lane] != n.serial, n.source.Layers()
	n.held[lane] = n.serial
	for i := range sources {
		from, l := &sources[i], &n.Layers[i]
		if another {
			l.setConstants(lane, from)
		}
		if another && !n.clone {
			l.setRules(lane, from)
		}
		if l.Weights != nil && (another && !n.clone || len(from.Rules) > 0) {
			l.setWeights(lane, from)
		}
	}
	n.ClearActivations(lane)
}

// setConstants gives a lane the biases and the time constants of a genome.
func (l *Layer) setConstants(lane int, from *neural.Layer) {
	for to := range l.Leaks {
		l.Leaks[to].Bias[lane], l.Leaks[to].Rate[lane] = from.Biases[to], from.Rates[to]
	}
	if l.Biases != nil && from.Function != neural.LeakyUnits {
		for to, bias := range from.Biases {
			l.Biases[to][lane] = bias
		}
	}
}

func (l *Layer) setRules(lane int, from *neural.Layer) {
	for i := range l.Rules {
		for k, coefficient := range &from.Rules[i] {
			l.Rules[i][k][lane] = coefficient
		}
	}
}

func (l *Layer) setWeights(lane int, from *neural.Layer) {
	for to := range from.Receivers {
		row := l.Weights[to/TileRows*from.Senders:][:from.Senders]
		for sender, w := range from.Weights[to*from.Senders:][:len(row)] {
			row[sender][uint(to)%TileRows][uint(lane)%Lanes] = w
		}
	}
}

func (n *layers) ClearActivations(lane int) {
	last := &n.Layers[len(n.Layers)-1]
	for i := range last.Feedback {
		last.Feedback[i][lane] = 0
	}
	for i := range last.Leaks {
		last.Leaks[i].State[lane], last.Feedback[i][lane] = 0, activation.Sigmoid(last.Leaks[i].Bias[lane])
	}
}

func (n *layers) Prepare(uint32) *Networks { return &n.Networks }
