package main

import (
	"github.com/brood/brood/internal/base/activation"
	"github.com/brood/brood/scripts/internal/lanes"
)

// stepLayers is a step of a real-valued network. Each topology is a list of sim.Layers, so all of them share
// this code: dense and learn, each in two layouts, and one curve.
func (n networks) stepLayers() {
	reading := lanes.NewVar(n.Field("Readings").At(0))
	n.eachInput(func(_ lanes.Ref, input lanes.Float) {
		reading.Get().Store(input)
		advance(reading, 1)
	})
	n.Comment("layer")
	n.Range(n.Field("Layers"), func(layer lanes.Ref) {
		n.IfElse(present(layer, "SharedWeights"),
			func() { n.dense(layer, "SharedWeights", lanes.Ref.Broadcast) },
			func() { n.dense(layer, "Weights", lanes.Ref.Load) })
		n.activateLayer(layer)
		n.If(present(layer, "Rules"), func() { n.learnABCD(layer, "Rules", lanes.Ref.Load) })
		n.If(present(layer, "SharedRules"), func() { n.learnABCD(layer, "SharedRules", lanes.Ref.Broadcast) })
		n.withOutputs(layer, "Feedback", func(neuron, output lanes.Ref) { neuron.Store(output.Load()) })
	})
}

// present holds if a slice is not empty.
func present(table lanes.Ref, field string) lanes.Cond { return table.Field(field).Len().Ne(0) }

func advance(cursor *lanes.Var[lanes.Ref], by int) { cursor.Set(cursor.Get().Skip(by)) }

// A reader loads a number of the genome: each lane's own, or one that all share.
type reader func(lanes.Ref) lanes.Float

// dense is Layer.sum. The receivers of a tile share each load of a sender, and keep enough additions under way
// to hide their latency.
func (n networks) dense(layer lanes.Ref, weights string, read reader) {
	n.Comment("tile of " + weights)
	rows, senders := n.Const("TileRows"), layer.Field("Senders")
	weight, output := lanes.NewVar(layer.Field(weights).At(0)), lanes.NewVar(layer.Field("Outputs").At(0))
	n.Range(layer.Field("Biases"), func(biases lanes.Ref) {
		sums := make([]*lanes.Var[lanes.Float], rows)
		for row := range sums {
			sums[row] = lanes.NewVar(biases.At(row).Load())
		}
		n.Comment("sender to a tile of " + weights)
		n.Range(senders, func(sender lanes.Ref) {
			x := sender.Load()
			for row, sum := range sums {
				sum.Set(sum.Get().Add(x.Mul(read(weight.Get().At(row)))))
			}
			advance(weight, 1)
		})
		for row, sum := range sums {
			output.Get().Skip(row).Store(sum.Get())
		}
		advance(output, rows)
	})
}

// withOutputs runs body for each element of one of a layer's slices, with the output of the same index.
func (n networks) withOutputs(layer lanes.Ref, field string, body func(element, output lanes.Ref)) {
	n.Comment(field + " of a layer")
	n.If(present(layer, field), func() {
		output := lanes.NewVar(layer.Field("Outputs").At(0))
		n.Range(layer.Field(field), func(element lanes.Ref) {
			body(element, output.Get())
			advance(output, 1)
		})
	})
}

// activateLayer turns the sums in a layer's Outputs into activations.
func (n networks) activateLayer(layer lanes.Ref) {
	n.withOutputs(layer, "Leaks", func(leak, sum lanes.Ref) {
		state := leak.Field("State").Load()
		state = state.Add(sum.Load().Sub(state).Mul(leak.Field("Rate").Load()))
		leak.Field("State").Store(state)
		sum.Store(state.Add(leak.Field("Bias").Load()))
	})
	n.withOutputs(layer, "Inside", func(reading, sum lanes.Ref) { accumulate(sum, reading.Load()) })
	n.Comment("curve of a layer")
	gain, scale, shift := number(layer, "Gain"), number(layer, "Scale"), number(layer, "Shift")
	n.Range(layer.Field("Outputs"), func(sum lanes.Ref) { sum.Store(tanh(sum.Load().Mul(gain)).Mul(scale).Add(shift)) })
	n.withOutputs(layer, "Outside", func(reading, y lanes.Ref) { y.Store(y.Load().Add(reading.Load()).Min(number(n.Ref, "Ceiling"))) })
}

func tanh(x lanes.Float) lanes.Float {
	x = x.Clamp(-activation.TanhLimit, activation.TanhLimit)
	q := x.Mul(x)
	horner := func(c [4]float32) lanes.Float {
		return q.Mul(c[0]).Add(c[1]).Mul(q).Add(c[2]).Mul(q).Add(c[3]).Mul(q).Add(1)
	}
	return x.Mul(horner(activation.TanhNumerator)).Div(horner(activation.TanhDenominator))
}

// learnABCD is Layer.learn.
func (n networks) learnABCD(layer lanes.Ref, rules string, read reader) {
	n.Comment("receiver of " + rules)
	rows, senders, rule := n.Const("TileRows"), layer.Field("Senders"), lanes.NewVar(layer.Field(rules).At(0))
	low, high := number(n.Ref, "Low"), number(n.Ref, "High")
	n.Repeat(layer.Field("Outputs").Len(), func(to lanes.Scalar) {
		y, gate := layer.Field("Outputs").At(to).Load(), layer.Field("Gates").At(to).Load()
		row := to.And(rows - 1)
		weight := lanes.NewVar(layer.Field("Weights").At(0).At(0).Skip(to.Sub(row).Mul(senders.Len()).Add(row)))
		n.Comment("synapse of " + rules)
		n.Range(senders, func(x lanes.Ref) {
			r := func(i int) lanes.Float { return read(rule.Get().At(i)) }
			change := y.Mul(r(0)).Add(r(1)).Mul(x.Load()).Add(y.Mul(r(2)).Add(r(3)))
			weight.Get().Store(change.Mul(gate).Add(weight.Get().Load()).Clamp(low, high))
			advance(weight, rows)
			advance(rule, 1)
		})
	})
}
