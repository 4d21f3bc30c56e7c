package netcode

import (
	"slices"

	"github.com/brood/brood/scripts/internal/lanes"
)

// stepLayers is a step of a real-valued network. Each topology is a list of nets.Layers, so all of them share
// this code: dense and learn, each in two layouts, and one curve.
func (n Networks) stepLayers() {
	reading := lanes.NewVar(n.Field("Readings").At(0))
	n.eachInput(func(_ lanes.Ref, input lanes.Float) {
		reading.Get().Store(input)
		advance(reading, 1)
	})
	sharedRows := []string{"NarrowRows", "TileRows"}
	if n.ISA() == lanes.AVX512 {
		sharedRows = []string{"NarrowRows", "WideRows", "WidestRows"}
	}
	n.Comment("layer")
	n.Range(n.Field("Layers"), func(layer lanes.Ref) {
		n.IfElse(present(layer, "SharedWeights"), func() {
			for _, name := range sharedRows {
				n.If(layer.Field("Rows").Scalar().Eq(n.Const(name)), func() {
					weight := lanes.NewVar(layer.Field("SharedWeights").At(0))
					n.dense(layer, weight, weight, n.Const(name))
				})
			}
		}, func() {
			bias, weight := lanes.NewVar(layer.Field("Biases").At(0)), lanes.NewVar(layer.Field("Weights").At(0).At(0))
			n.dense(layer, bias, weight, n.Const("TileRows"))
		})
		n.activateLayer(layer)
		n.If(present(layer, "Rules"), func() { n.learnABCD(layer, "Rules") })
		n.If(present(layer, "SharedRules"), func() { n.learnABCD(layer, "SharedRules") })
		n.withOutputs(layer, "Feedback", func(neuron, output lanes.Ref) { neuron.Store(output.Load()) })
	})
}

// dense is Layer.sum. The receivers of a tile share each load of a sender, and keep enough additions under way
// to hide their latency.
func (n Networks) dense(layer lanes.Ref, bias, weight *lanes.Var[lanes.Ref], rows int) {
	n.Comment("tile of a layer")
	senders, outputs := layer.Field("Senders"), layer.Field("Outputs")
	output := lanes.NewVar(outputs.At(0))
	n.inSteps(outputs.Len(), rows, func() {
		sums := make([]*lanes.Var[lanes.Float], rows)
		for row := range sums {
			sums[row] = lanes.NewVar(bias.Get().Skip(row).Read())
		}
		advance(bias, rows)
		n.Comment("sender to a tile of a layer")
		n.Range(senders, func(sender lanes.Ref) {
			x := sender.Load()
			for row, sum := range sums {
				sum.Set(sum.Get().Add(x.Mul(weight.Get().Skip(row).Read())))
			}
			advance(weight, rows)
		})
		for row, sum := range sums {
			output.Get().Skip(row).Store(sum.Get())
		}
		advance(output, rows)
	})
}

// inSteps runs body once for each step that it takes to cover a count, which is at least 1.
func (n Networks) inSteps(count lanes.Scalar, step int, body func()) {
	left := lanes.NewVar(count)
	n.Loop(func() {
		body()
		left.Set(left.Get().Sub(step))
		n.BreakIf(left.Get().Le(0))
	})
}

// withOutputs runs body for each element of one of a layer's slices, with the output of the same index.
func (n Networks) withOutputs(layer lanes.Ref, field string, body func(element, output lanes.Ref)) {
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
func (n Networks) activateLayer(layer lanes.Ref) {
	n.withOutputs(layer, "Leaks", func(leak, sum lanes.Ref) {
		state := leak.Field("State").Load()
		state = state.Add(sum.Load().Sub(state).Mul(leak.Field("Rate").Load()))
		leak.Field("State").Store(state)
		sum.Store(state.Add(leak.Field("Bias").Load()))
	})
	n.withOutputs(layer, "Inside", func(reading, sum lanes.Ref) { sum.Store(reading.Load().Add(sum.Load())) })
	if narrow := n.Const("NarrowRows"); n.ISA() == lanes.AVX512 {
		n.IfElse(layer.Field("Outputs").Len().Le(narrow),
			func() { n.curve(layer, narrow) }, func() { n.curve(layer, n.Const("WideRows")) })
	} else {
		n.curve(layer, n.Const("TileRows")*n.ISA().Lanes()/n.Width())
	}
	n.withOutputs(layer, "Outside", func(reading, y lanes.Ref) { y.Store(y.Load().Add(reading.Load()).Min(number(n.Ref, "Ceiling"))) })
}

// curve applies the layer's nets.Curve to each sum, as activation.Tanh does. That is one long chain of dependent
// operations, so it works on several neurons together.
func (n Networks) curve(layer lanes.Ref, together int) {
	n.Comment("curve of a layer")
	curve := layer.Field("Curve")
	outputs := layer.Field("Outputs")
	each := func(step func(i int) lanes.Float) []lanes.Float {
		results := make([]lanes.Float, together)
		for i := range results {
			results[i] = step(i)
		}
		return results
	}
	output := lanes.NewVar(outputs.At(0))
	n.inSteps(outputs.Len(), together, func() {
		low, high := number(curve, "Low"), number(curve, "High")
		x := each(func(i int) lanes.Float {
			return low.Max(output.Get().Skip(i).Load()).Min(high)
		})
		q := each(func(i int) lanes.Float { return x[i].Mul(x[i]) })
		horner := func(coefficients lanes.Ref) []lanes.Float {
			sum := slices.Repeat([]lanes.Float{coefficients.At(0).Broadcast()}, together)
			for k := range 4 {
				next := coefficients.At(k + 1).Broadcast()
				sum = each(func(i int) lanes.Float { return sum[i].Mul(q[i]).Add(next) })
			}
			return sum
		}
		numerator, shift := horner(curve.Field("Numerator")), number(curve, "Shift")
		numerator = each(func(i int) lanes.Float { return numerator[i].Mul(x[i]) })
		for i, denominator := range horner(curve.Field("Denominator")) {
			output.Get().Skip(i).Store(numerator[i].Div(denominator).Add(shift))
		}
		advance(output, together)
	})
}

// learnABCD is Layer.learn.
func (n Networks) learnABCD(layer lanes.Ref, rules string) {
	n.Comment("receiver of " + rules)
	rows, senders, rule := n.Const("TileRows"), layer.Field("Senders"), lanes.NewVar(layer.Field(rules).At(0))
	low, high := number(n.Ref, "Low"), number(n.Ref, "High")
	n.Repeat(layer.Field("Outputs").Len(), func(to lanes.Scalar) {
		y, gate := layer.Field("Outputs").At(to).Load(), layer.Field("Gates").At(to).Load()
		row := to.And(rows - 1)
		weight := lanes.NewVar(layer.Field("Weights").At(0).At(0).Skip(to.Sub(row).Mul(senders.Len()).Add(row)))
		n.Comment("synapse of " + rules)
		n.Range(senders, func(x lanes.Ref) {
			r := func(i int) lanes.Float { return rule.Get().At(i).Read() }
			change := y.Mul(r(0)).Add(r(1)).Mul(x.Load()).Add(y.Mul(r(2)).Add(r(3)))
			weight.Get().Store(change.Mul(gate).Add(weight.Get().Load()).Clamp(low, high))
			advance(weight, rows)
			advance(rule, 1)
		})
	})
}
