package arena

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
	"github.com/brood/brood/pkg/problem"
)

func TestGroupsInheritWhatTheyDoNotSet(t *testing.T) {
	p := read(`task: pursuit, speed: 100, layers: [3], team: mixed, vary: {noise: [0, 0.2]},
  groups: {prey: {network: feedforward, robots: 2}, predator: {speed: 50, noise: 0, sensors: {camera: 2}}}`)
	predator, prey := p.InGroup(0), p.InGroup(1)
	if predator.Speed != 50 || predator.Vary.Noise != nil || predator.Controller != neural.Plastic || len(predator.Inputs()) != 10 {
		t.Errorf("the predator has %+v", predator)
	}
	if prey.Speed != 100 || prey.Vary.Noise == nil || prey.Controller != neural.Static || prey.Controllers() != 2 {
		t.Errorf("the prey has %+v", prey)
	}
	// 12 neurons have 144 synapses, and 8 inputs, 3 hidden neurons and 2 motors have 30 weights and 5 biases.
	if sides := p.Sides(); sides[0].Name != "predator" || sides[0].Space.Bits != 144*5 || sides[1].Space.Reals != 2*35 {
		t.Errorf("the sides are %+v", sides)
	}
}

func TestEqualGroupsAreStoredAlike(t *testing.T) {
	want := read("task: pursuit, groups: {predator: {controller: static, bias: false, sensors: {floor: true}}, prey: {}}")
	var stored Problem
	if err := json.Unmarshal(must(json.Marshal(want)), &stored); err != nil {
		t.Fatal(err)
	}
	for _, got := range []*Problem{
		read("task: pursuit, groups: {prey: , predator: {sensors: {floor: Yes}, bias: off, controller: Static}}"),
		must(Read(want.Block(setting.InFull), new(setting.Files))), &stored,
	} {
		if !bytes.Equal(setting.Canonical(got), setting.Canonical(want)) {
			t.Errorf("got %v, want %v", got.Block(setting.ByName), want.Block(setting.ByName))
		}
	}
}

func TestGroupsOfDifferentGenesAreReadBackFromTheirBlock(t *testing.T) {
	groups := []string{
		"{}", "{network: feedforward}", "{network: ctrnn, hidden: 2, robots: 2}", "{genes: reals, bounds: [-1, 1]}",
		"{genes: reals, controller: plastic, modulated: true}", "{network: recurrent, genes: bits, encoding: node}",
	}
	for _, shared := range []string{"", "genes: reals, ", "network: feedforward, ", "genes: reals, controller: plastic, "} {
		for _, predator := range groups {
			for _, prey := range groups {
				keys := "task: pursuit, " + shared + "groups: {predator: " + predator + ", prey: " + prey + "}"
				want := read(keys)
				got, err := Read(want.Block(setting.InFull), new(setting.Files))
				if err != nil || !bytes.Equal(setting.Canonical(got), setting.Canonical(want)) {
					t.Errorf("%s is read back as %v (%v)", keys, got, err)
				}
			}
		}
	}
}

func TestBadGroupsAreRefused(t *testing.T) {
	const (
		pursuit = "task: pursuit, "
		room    = "groups: {a: {}, b: {}}, task: {walls: [{points: [[0, 0], [400, 0], [0, 400], [0, 0]]}], "
	)
	for keys, want := range map[string]string{
		"task: pursuit":                                                                     `no group is called "predator"; give the experiment two groups`,
		pursuit + "groups: {predator: {}}":                                                  "groups: needs two groups",
		"groups: {a: {}, B c: {}}":                                                          "groups: a name must be up to 32 small letters",
		pursuit + "groups: {predator: {}, pray: {}}":                                        `no group is called "prey"; did you mean "pray"?`,
		"groups: {a: {sped: 1}, b: {}}":                                                     `groups.a.sped: unknown key; did you mean "speed"?`,
		"groups: {a: {camera: 1}, b: {}}":                                                   "groups.a.camera: belongs under sensors",
		"groups: {a: {epochs: 1}, b: {}}":                                                   "groups.a.epochs: is the same for both groups",
		"groups: {a: {sensors: {camera: 17}}, b: {}}":                                       "groups.a.sensors.camera: must be from 0 to 16",
		"groups: {a: {sensors: {neighbours: {c: 1}}}, b: {}}":                               `groups.a.sensors.neighbours.c: no group is called "c"`,
		"groups: {a: {speed: 900}, b: {}}":                                                  "groups.a.speed: is too high",
		"groups: {a: {wheel_base: 10}, b: {}}":                                              "speed: for the group a, must be at most",
		"groups: {a: {robots: 20}, b: {robots: 20}}":                                        "40 robots are more than the limit of 32",
		"groups: {a: {}, b: {robots: 20, diameter: 150}}":                                   "groups.b.robots: the world",
		"groups: {a: {network: ctrnn, genes: bits}, b: {}}":                                 "groups.a.genes: must be reals",
		pursuit + "groups: {predator: {}, prey: {sensors: {infrared: none}}}":               "groups.prey.sensors: nothing feeds the network",
		room + "zones: [{for: a, fitness: [speed]}]}":                                       "nothing earns fitness for the group b",
		room + "zones: [{for: a, fitness: [speed]}, {for: b, crowd: 2, fitness: [speed]}]}": "groups.b.robots: nothing earns fitness",
		room + "zones: [{fitness: [speed]}], objects: [{name: a, radius: 20}]}":             "groups.a: objects of the world",
	} {
		block := must(setting.Parse("test", []byte("{"+keys+"}")))
		if _, err := Read(block, new(setting.Files)); err == nil || !strings.Contains(block.Locate(err).Error(), want) {
			t.Errorf("%s gives the error %v, want one with %q", keys, err, want)
		}
	}
}

func TestABoutScoresItsOwnSideOverAllOpponents(t *testing.T) {
	p := read("task: pursuit, epochs: 2, measures: [final_x], groups: {predator: {sensors: {camera: 1}}, prey: {}}")
	sides, simulator := p.Sides(), must(arena.NewEvaluator(p.Settings, kernel.Portable))
	genome := func(side int, fill byte) []byte { return bytes.Repeat([]byte{fill}, sides[side].Space.Size()) }
	bout := problem.Bout{Side: 1, Genome: genome(1, 0x5a), Opponents: [][]byte{genome(0, 0x33), genome(0, 0xc7)}}
	var fitness, x float64
	for _, pairing := range bout.Pairings(7) {
		if _, _, err := simulator.Evaluate(t.Context(), [][]byte{slices.Concat(pairing.Genomes[:]...)}, []uint64{pairing.Seed}); err != nil {
			t.Fatal(err)
		}
		fitness += simulator.Fitness(0, 1) / 2
		for _, value := range simulator.GroupMeasures(0, 1) {
			x += value / 2
		}
	}
	evaluate := must(p.NewEvaluator(problem.Tools{Kernel: kernel.Best()}))
	score := problem.ScoreOf(must(evaluate(t.Context(), [][]byte{bout.Input()}, []uint64{7})).Outputs[0])
	if score.GetFitness() != fitness || fitness == 0 || score.GetMetrics()[0].GetValue() != x {
		t.Errorf("got %v, want the fitness %v and final_x %v", score, fitness, x)
	}
}
