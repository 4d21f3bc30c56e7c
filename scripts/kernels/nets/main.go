// Nets generates the kernels of package nets.
package main

import (
	"github.com/brood/brood/scripts/internal/lanes"
	"github.com/brood/brood/scripts/internal/netcode"
)

func main() {
	everyLane := map[lanes.ISA]int{lanes.AVX512: 1, lanes.AVX2: 2, lanes.NEON: 4}
	lanes.Main(lanes.Package{
		Dir:    "../pkg/internal/nets",
		Layout: "layout.go",
		Functions: []lanes.Function{{
			Name:   "Step",
			Doc:    "Step is neural.Network.Step, with a vector for each input, in as many of the first lanes as one register holds.",
			Params: "networks *Networks, inputs []Vector",
			Body:   step,
		}, {
			Name:    "fillLanes",
			Doc:     "fillLanes gives each vector of a table its value, in the chosen lanes.",
			Params:  "table []Vector, values []float32, chosen *Choice",
			Vectors: everyLane,
			Body:    fillLanes,
		}, {
			Name:    "mergeRules",
			Doc:     "mergeRules finds AnyRule's rates, and the Codes, from the rates of the four Rules.",
			Params:  "learning *Learning",
			Vectors: everyLane,
			Body:    mergeRules,
		}},
	})
}

func step(k *lanes.Kernel) {
	tables := k.Param("networks")
	n := netcode.New(k, tables, func(body func(neuron lanes.Ref, input lanes.Float)) {
		input := lanes.NewVar(k.Param("inputs").At(0))
		k.Range(tables.Field("Sensory"), func(neuron lanes.Ref) {
			body(neuron, input.Get().Load())
			input.Set(input.Get().Skip(1))
		})
	})
	n.FinishSums()
	n.Step()
}

func mergeRules(k *lanes.Kernel) {
	n := k.Param("learning")
	k.Repeat(n.Field("Codes").Len(), func(synapse lanes.Scalar) {
		merged, code := k.Float(0), k.Float(k.Number("PlainHebbCode"))
		for rule, name := range []string{"PlainHebb", "PostSynaptic", "PreSynaptic", "Covariance"} {
			rate := n.Field("Rules").At(rule).Field("Rates").At(synapse).Load()
			merged, code = merged.Add(rate), rate.Ne(0).Select(k.Number(name+"Code"), code) // at most one is not 0
		}
		n.Field("AnyRule").Field("Rates").At(synapse).Store(merged)
		n.Field("Codes").At(synapse).Store(code)
	})
}

func fillLanes(k *lanes.Kernel) {
	chosen, value := k.Param("chosen").LoadInt().Gt(0), lanes.NewVar(k.Param("values").At(0))
	k.Range(k.Param("table"), func(vector lanes.Ref) {
		vector.Store(chosen.Select(value.Get().Broadcast(), vector.Load()))
		value.Set(value.Get().Skip(1))
	})
}
