package neural

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"
)

func realArchitecture(topology Topology, inputs int, c Controller) Architecture {
	a := architecture(inputs, c, SynapseEncoding)
	a.Genes, a.Topology, a.Bias, a.Bounds = RealGenes, topology, true, [2]float64{-5, 5}
	return a
}

// realArchitectures lists every topology with every kind of learning, and with bounds that learning reaches.
func realArchitectures() (all []Architecture) {
	for _, topology := range []Topology{Recurrent, Feedforward, CTRNN} {
		for kind, c := range []Controller{Static, Plastic, Plastic} {
			a := realArchitecture(topology, 3, c)
			a.Hidden, a.Layers, a.Modulated, a.Bounds = 3, [8]int{5, 4}, kind == 2, [2]float64{-1.5, 2}
			if all = append(all, a); topology == Recurrent {
				a.Input = Inside
				all = append(all, a)
			}
		}
	}
	return all
}

func developReals(t *testing.T, a Architecture, genes ...float64) *Network {
	t.Helper()
	genome, _ := binary.Append(nil, binary.LittleEndian, genes)
	n, err := Develop(a, genome)
	if err != nil {
		t.Fatal(err)
	}
	n.Reset(1)
	return n
}

func closeTo(t *testing.T, what string, got float32, want float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) < 1e-6) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func TestFeedforwardAnswersWithinTheCycle(t *testing.T) {
	a := realArchitecture(Feedforward, 2, Static)
	a.Layers[0] = 1
	left, right := developReals(t, a, 1, -2, 0.5, 3, -1, 0, 0.25).Step([]float32{1, 0.5})
	closeTo(t, "left", left, sigmoid(3*math.Tanh(0.5)))
	closeTo(t, "right", right, sigmoid(0.25-math.Tanh(0.5)))
}

func TestCTRNNApproachesItsInputAtItsTimeConstant(t *testing.T) {
	// Both motors weigh the input by 2. The left has τ = 1 and the right τ = 10, with a bias of −1.
	n := developReals(t, realArchitecture(CTRNN, 1, Static), 2, 0, 0, 2, 0, 0, 0, -1, -5, 0)
	for cycle := 1.0; cycle <= 5; cycle++ {
		left, right := n.Step([]float32{1})
		closeTo(t, "left", left, sigmoid(2))
		closeTo(t, "right", right, sigmoid(2*(1-math.Pow(0.9, cycle))-1))
	}
}

func TestABCDRuleAndItsGate(t *testing.T) {
	// A to D are 1, −0.4, 0.2 and 0.6, and η is 0.05 for the left motor and 0 for the right.
	rules := []float64{5, -2, 1, 3, 2.5, 5, 5, 5, 5, 0}
	change := func(x float64, y float32) float64 { return 0.05 * (x*float64(y) - 0.4*x + 0.2*float64(y) + 0.6) }
	a := realArchitecture(Feedforward, 1, Plastic)
	n := developReals(t, a, append([]float64{0, 0}, rules...)...)
	first := n.Weights()
	left, _ := n.Step([]float32{0.5})
	closeTo(t, "the learned weight", n.Weights()[0], float64(first[0])+change(0.5, left))
	closeTo(t, "the weight without a rate", n.Weights()[1], float64(first[1]))
	for range 200 {
		n.Step([]float32{0.5})
	}
	closeTo(t, "the clipped weight", n.Weights()[0], 5)

	a.Modulated = true
	modulatory, gates, weightsAndBiases := []float64{2, 0, 0, 0}, []float64{-3, 1, 0, 0}, []float64{1.5, 0, 0, 0}
	n = developReals(t, a, slices.Concat(modulatory, gates, weightsAndBiases, rules)...)
	n.Step([]float32{0})
	closeTo(t, "the weight while its gate is shut", n.Weights()[6], 1.5)
	left, _ = n.Step([]float32{0.5})
	closeTo(t, "the gated weight", n.Weights()[6], 1.5+math.Tanh(-3*math.Tanh(1)/2)*change(0.5, left))
	n.Reset(2)
	closeTo(t, "the weight in the next epoch", n.Weights()[6], 1.5)
}

func TestRealNetworksNameEverySynapse(t *testing.T) {
	for _, a := range realArchitectures() {
		n, names, seen := developReals(t, a, a.FirstGenes(1)...), a.Names([]string{"a", "b", "c"}), map[string]bool{}
		for from, to := range a.Connections() {
			seen[names[from]+" "+names[to]] = true
		}
		if len(seen) != len(n.Weights()) || len(names) != len(n.Activations()) {
			t.Errorf("%+v: %d names for %d weights, and %d for %d neurons", a, len(seen), len(n.Weights()), len(names), len(n.Activations()))
		}
		if weights := n.Weights(); a.Controller == Plastic && !a.Modulated {
			if low, high := slices.Min(weights), slices.Max(weights); low < -0.1 || low > -0.08 || high < 0.08 || high > 0.1 {
				t.Errorf("%+v: the first weights span %v to %v", a, low, high)
			}
		}
	}
}

func TestFirstGenesShrinkWithTheFanIn(t *testing.T) {
	a := realArchitecture(Feedforward, 16, Static)
	a.Layers[0] = 100
	for _, l := range developReals(t, a, a.FirstGenes(1)...).Layers() {
		var variance float32
		for _, w := range l.Weights {
			variance += w * w / float32(len(l.Weights))
		}
		if ratio := variance * float32(l.Senders); ratio < 0.75 || ratio > 1.25 || slices.Max(l.Biases) != 0 {
			t.Errorf("%d senders: variance %v, biases %v", l.Senders, variance, l.Biases)
		}
	}
}

func TestLoadRefusesRealsThatDoNotFit(t *testing.T) {
	for _, genes := range [][]float64{{0, 0, 0}, {0, 0, 0, 5.1}, {math.NaN(), 0, 0, 0}} {
		genome, _ := binary.Append(nil, binary.LittleEndian, genes)
		if _, err := Develop(realArchitecture(Feedforward, 1, Static), genome); err == nil {
			t.Errorf("%v was taken", genes)
		}
	}
}
