// Package netcode writes the vector code of a network's step, for the kernels of every simulator. Each function
// has a namesake in package neural, and does the same operations in the same order.
package netcode

import "github.com/brood/brood/scripts/internal/lanes"

// Networks writes the code for a nets.Networks.
type Networks struct {
	*lanes.Kernel
	lanes.Ref
	eachInput Inputs
	summed    *lanes.Var[lanes.Scalar] // how many neurons have their sum for the coming activation
}

// Inputs runs body for each sensory neuron in turn, with its input.
type Inputs func(body func(neuron lanes.Ref, input lanes.Float))

// New returns networks that have summed nothing yet.
func New(k *lanes.Kernel, networks lanes.Ref, inputs Inputs) Networks {
	return Networks{k, networks, inputs, lanes.NewVar(k.Scalar(0))}
}

// Step is neural.Network.Step. FinishSums must come before it.
func (n Networks) Step() { n.IfElse(present(n.Ref, "Layers"), n.stepLayers, n.step) }

// BeginSums lets the next step's sums begin.
func (n Networks) BeginSums() { n.summed.Set(n.Kernel.Scalar(0)) }

// inGroups is Range for a list whose length is a multiple of TileRows. It works on that many registers side by side.
func (n Networks) inGroups(list lanes.Ref, body func(element lanes.Ref)) {
	together := n.Const("TileRows") * n.ISA().Lanes() / n.Width()
	first, left := lanes.NewVar(list.At(0)), lanes.NewVar(list.Len())
	n.While(func() lanes.Cond { return left.Get().Gt(0) }, func() {
		n.Interleave(together, func(i int) { body(first.Get().Skip(i)) })
		advance(first, together)
		left.Set(left.Get().Sub(together))
	})
}

// present holds if a slice is not empty.
func present(table lanes.Ref, field string) lanes.Cond { return table.Field(field).Len().Ne(0) }

func is(flag lanes.Ref) lanes.Cond { return flag.Scalar().Ne(0) }

func number(table lanes.Ref, field string) lanes.Float { return table.Field(field).Broadcast() }

func advance(cursor *lanes.Var[lanes.Ref], by int) { cursor.Set(cursor.Get().Skip(by)) }
