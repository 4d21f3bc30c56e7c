package netcode

import (
	"github.com/brood/brood/internal/activation"
	"github.com/brood/brood/pkg/neural"
	"github.com/brood/brood/scripts/internal/lanes"
)

func (n Networks) unsummed() lanes.Cond { return n.summed.Get().Lt(n.Field("Neurons").Len()) }

// AdvanceSums sums one more tile, if any is left.
func (n Networks) AdvanceSums() { n.If(n.unsummed(), n.sumTile) }

// FinishSums sums the tiles that are left.
func (n Networks) FinishSums() {
	n.Comment("remaining sums")
	n.While(n.unsummed, n.sumTile)
}

// sumTile gives each of the next neurons its bias + Σ w·x. They share each load of an x,
// and have enough additions under way to hide their latency.
func (n Networks) sumTile() {
	n.Comment("tile of sums")
	neurons, rows := n.Field("Neurons"), n.Const("TileRows")
	tile, weight := neurons.At(n.summed.Get()), lanes.NewVar(n.Field("Weights").At(n.summed.Get().Mul(neurons.Len())))
	sums := make([]*lanes.Var[lanes.Float], rows)
	for row := range sums {
		sums[row] = lanes.NewVar(tile.Skip(row).Field("Bias").Load())
	}
	// Four senders to a round save most of the loop's own instructions.
	sender, left := lanes.NewVar(neurons.At(0)), lanes.NewVar(neurons.Len())
	for _, step := range []int{4, 1} {
		n.Comment("senders to a tile")
		n.While(func() lanes.Cond { return left.Get().Ge(step) }, func() {
			for i := range step {
				x := sender.Get().Skip(i).Field("Activation").Load()
				for row, sum := range sums {
					sum.Set(sum.Get().Add(x.Mul(weight.Get().Skip(i*rows + row).Load())))
				}
			}
			advance(weight, step*rows)
			advance(sender, step)
			left.Set(left.Get().Sub(step))
		})
	}
	for row, sum := range sums {
		tile.Skip(row).Field("Sum").Store(sum.Get())
	}
	n.summed.Set(n.summed.Get().Add(rows))
}

// step is a step of the paper's network. The work on the sensors' noise fills the waits of the logistic's.
func (n Networks) step() {
	sensory := func(output func(sum, input lanes.Float) lanes.Float) func() {
		return func() {
			n.eachInput(func(neuron lanes.Ref, input lanes.Float) {
				neuron.Field("Activation").Store(output(neuron.Field("Sum").Load(), input))
			})
		}
	}
	n.Comment("activate another neuron")
	n.Range(n.Field("Others"), func(neuron lanes.Ref) {
		neuron.Field("Activation").Store(logistic(neuron.Field("Sum").Load()))
	})
	n.IfElse(is(n.Field("Inside")),
		sensory(func(sum, input lanes.Float) lanes.Float { return logistic(sum.Add(input)) }),
		sensory(func(sum, input lanes.Float) lanes.Float { return logistic(sum).Add(input) }))
	n.If(is(n.Field("Clamped")), func() {
		n.Comment("clamp a sensory neuron")
		n.Range(n.Field("Sensory"), func(neuron lanes.Ref) { neuron.Field("Activation").Store(neuron.Field("Activation").Load().Min(1)) })
	})
	n.If(is(n.Field("Plastic")), n.learn)
}

func logistic(x lanes.Float) lanes.Float {
	x = x.Limit(activation.Limit)
	q := x.Mul(x)
	numerator := q.Add(float32(activation.P1)).Mul(q).Add(float32(activation.P0)).Mul(x)
	denominator := q.Mul(float32(activation.Q2)).Add(float32(activation.Q1)).Mul(q).Add(float32(activation.Q0))
	return numerator.Div(denominator).Add(0.5)
}

func (n Networks) learn() {
	n.Comment("activations for learning")
	shift := func(neurons string, unit func(lanes.Float) lanes.Float) {
		n.Range(n.Field(neurons), func(neuron lanes.Ref) {
			neuron.Field("X").Store(neuron.Field("Y").Load())
			neuron.Field("Y").Store(unit(neuron.Field("Activation").Load()))
		})
	}
	halving := number(n.Ref, "Halving")
	shift("Sensory", func(y lanes.Float) lanes.Float { return y.Mul(halving).Min(1) })
	shift("Others", func(y lanes.Float) lanes.Float { return y })

	learning := n.Field("Learning")
	n.IfElse(present(learning.Field("AnyRule"), "Updates"), func() {
		n.Comment("update by any rule")
		codes := learning.Field("Codes").At(0)
		n.update(learning.Field("AnyRule"), func(synapse lanes.Scalar, x, y lanes.Float, curve polynomial) (_, _ lanes.Float) {
			return n.pullByCode(codes.Offset(synapse).Load(), x, y, curve)
		})
	}, func() {
		for rule := range neural.Covariance + 1 {
			n.Comment(rule.String() + " update")
			n.update(learning.Field("Rules").At(int(rule)), func(_ lanes.Scalar, x, y lanes.Float, curve polynomial) (_, _ lanes.Float) {
				return n.pull(rule, x, y, curve)
			})
		}
	})
}

// A puller returns the strength and the target of a synapse's rule.
type puller func(synapse lanes.Scalar, x, y lanes.Float, curve polynomial) (strength, target lanes.Float)

// update is Synapse.learn for each of some nets.WeightUpdates.
func (n Networks) update(updates lanes.Ref, pull puller) {
	neurons, weights, rates := n.Field("Neurons").At(0), n.Field("Weights").At(0), updates.Field("Rates").At(0)
	var curve polynomial
	for i := range curve {
		curve[i] = n.Field("Curve").At(i).Broadcast()
	}
	n.inGroups(updates.Field("Updates"), func(update lanes.Ref) {
		synapse, from, to := update.Field("Weight").Scalar(), update.Field("From").Scalar(), update.Field("To").Scalar()
		strength, target := pull(synapse, neurons.Offset(from).Field("X").Load(), neurons.Offset(to).Field("Y").Load(), curve)
		// The rate has the weight's sign, so this is the same on either side of 0. Subtracting
		// w − target, rather than adding target − w, lets the target stay in memory.
		weight := weights.Offset(synapse)
		w := weight.Load()
		weight.Store(w.Sub(strength.Mul(rates.Offset(synapse).Load()).Mul(w.Abs().Sub(target))))
	})
}

func (n Networks) pull(rule neural.Rule, x, y lanes.Float, curve polynomial) (strength, target lanes.Float) {
	switch rule {
	case neural.PlainHebb:
		return x.Mul(y), n.Float(1)
	case neural.PostSynaptic:
		return y, x
	case neural.PreSynaptic:
		return x, y
	}
	return n.covary(n.Float(0), x, y, curve)
}

// covary is the covariance rule, whose target is 1 where the likeness of x and y exceeds a threshold.
func (n Networks) covary(threshold, x, y lanes.Float, curve polynomial) (strength, target lanes.Float) {
	likeness := n.Float(0.5).Sub(x.Sub(y).Abs())
	return curve.at(likeness.Abs()), likeness.Gt(threshold).Select(1, float32(neural.WeightFloor))
}

// pullByCode is pull with each lane's own rule.
func (n Networks) pullByCode(code, x, y lanes.Float, curve polynomial) (strength, target lanes.Float) {
	is := func(rule string) lanes.Mask { return code.Eq(n.Number(rule + "Code")) }
	post, pre := is("PostSynaptic"), is("PreSynaptic")
	hebbian := post.Select(y, pre.Select(x, x.Mul(y)))
	strength, target = n.covary(code, x, y, curve)
	return is("Covariance").Select(strength, hebbian), post.Select(x, pre.Select(y, target))
}

type polynomial [len(activation.Polynomial{})]lanes.Float

func (p polynomial) at(t lanes.Float) lanes.Float {
	sum := p[len(p)-1].Mul(t)
	for i := len(p) - 2; i >= 0; i-- {
		sum = sum.Add(p[i]).Mul(t)
	}
	return sum
}
