package arena_test

import (
	"context"
	"fmt"
	"log"

	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

// A genome of zeros has no weights, so its robot stands still: here halfway to the rim of the zone.
func ExampleEvaluator() {
	world, err := arena.ParseWorld("box.yaml", []byte(`
walls:
  - points: [[-200, -200], [200, -200], [200, 200], [-200, 200], [-200, -200]]
zones:
  - {at: [0, 0], radius: 128, fitness: [nearness]}
starts:
  - {at: [64, 0]}
`))
	if err != nil {
		log.Fatal(err)
	}
	s := arena.DefaultSettings()
	s.World, s.Controller = world, neural.Static
	evaluator, err := arena.NewEvaluator(s, kernel.Best())
	if err != nil {
		log.Fatal(err)
	}
	genome := make([]byte, (s.Network().Bits()+7)/8)
	fitness, cycles, err := evaluator.Evaluate(context.Background(), [][]byte{genome}, []uint64{1})
	fmt.Println(fitness, cycles, err)
	// Output: [0.5] 5000 <nil>
}

func ExampleParseWorld() {
	_, err := arena.ParseWorld("open.yaml", []byte(`walls:
  - points: [[0, 0], [400, 0], [400, 400], [0, 400]]
`))
	fmt.Println(err)
	// Output: open.yaml: line 2: walls[0]: the arena is open: no wall goes on from [0, 400]; the walls must come round to [0, 0], and inner walls belong under obstacles
}

func ExampleReplay() {
	s := arena.DefaultSettings()
	s.Controller = neural.Static
	genome := make([]byte, (s.Network().Bits()+7)/8)
	trace, err := arena.Replay(s, genome, 1, 0, &arena.Pose{X: 250, Y: 0, Heading: 0})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(trace.Cycles), "cycles; lamp on:", trace.Lit.Has(0), "then", trace.Cycles[0].Lit.Has(0))
	// Output: 500 cycles; lamp on: false then true
}

func ExampleWorlds() {
	for _, name := range arena.Worlds() {
		text, _ := arena.WorldFile(name)
		world, err := arena.ParseWorld(name, text)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(name, "has", len(world.Inputs()), "inputs")
	}
	// Output:
	// aggregation has 8 inputs
	// driving has 8 inputs
	// foraging has 15 inputs
	// gathering has 1 inputs
	// gradient-grey has 9 inputs
	// hard-maze has 11 inputs
	// homing has 9 inputs
	// homing-uncharged has 9 inputs
	// homing-unsensed has 8 inputs
	// light-switching has 10 inputs
	// looping-maze has 8 inputs
	// maze has 8 inputs
	// penalty-maze has 6 inputs
	// pursuit has 8 inputs
	// reversal has 6 inputs
	// t-maze has 7 inputs
	// teams has 10 inputs
}
