package experiment_test

import (
	"testing"

	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/experiment"
)

// expectRoundTrips checks that an experiment that was accepted can be stored, and written as a file, with the same meaning.
func expectRoundTrips(t *testing.T, e *experiment.Experiment) {
	t.Helper()
	data, err := e.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	stored, err := experiment.Unmarshal(data)
	if err != nil {
		t.Fatal(err)
	}
	rewritten, err := experiment.Source{Name: "again.yaml", Text: stored.File()}.Resolve()
	if err != nil || len(rewritten.Conditions) != len(e.Conditions) {
		t.Fatalf("%v, in the file\n%s", err, stored.File())
	}
	for i, c := range e.Conditions {
		if stored.Conditions[i].Hash() != c.Hash() || rewritten.Conditions[i].Hash() != c.Hash() {
			t.Fatalf("condition %s changes when it is stored, or written as\n%s", c.Label, stored.File())
		}
	}
}

func FuzzExperiment(f *testing.F) {
	for _, name := range experiment.Presets() {
		text, _ := experiment.PresetFile(name)
		f.Add(text, "seed=2", []byte(nil))
	}
	f.Add([]byte("%YAML 1.2\n---\nname: a\nevolution:\n  evaluator: e\n  genome: {reals: 2}\n  parameters: &p {gain: 1.0, list: [x, ~]}\n"+
		"sweep: [{parameters.more: [*p]}, {optimizer: random}]\n"), "initial=first.csv", []byte("genome\n\"[0.5,1]\"\n"))
	f.Add([]byte(`{"name": "a", "description": "\/", "evolution": {"evaluator": "e", "genome": {"bits": 3}}}`), "repeats=[1,2]", []byte(nil))
	for _, keys := range []string{
		"genome: {named: {m: {bounds: [0.1, 10], scale: log}, n: {bounds: [2, 8], integer: true}, g: {choices: [a, 1]}}}, mutation: 1/L",
		"genome: {reals: 2}, optimizer: cma-es, bounds: [[0, 1], [-2, 2]], start: [0.5, 1], target: 0, evaluations: 100",
		"genome: {reals: 2}, optimizer: map-elites, descriptor: [x, y], archive: {cells: [3, 3], ranges: [[0, 1], [0, 1]]}",
	} {
		f.Add([]byte("{name: a, evolution: {evaluator: e, "+keys+"}}"), "population=[4,6]", []byte(nil))
	}
	f.Fuzz(func(t *testing.T, text []byte, set string, genomes []byte) {
		source := experiment.Source{Name: "a.yaml", Text: text, Sets: []string{set}, Files: map[string][]byte{"first.csv": genomes}}
		if e, err := source.Resolve(); err == nil {
			expectRoundTrips(t, e)
		}
	})
}

func FuzzWorld(f *testing.F) {
	for _, name := range arena.Worlds() {
		text, _ := arena.WorldFile(name)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		source := experiment.Source{
			Name: "a.yaml", Text: []byte("{name: a, evolution: {task: world.yaml}}"), Files: map[string][]byte{"world.yaml": text},
		}
		if e, err := source.Resolve(); err == nil {
			expectRoundTrips(t, e)
		}
	})
}
