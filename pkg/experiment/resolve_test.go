package experiment

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/problem/external"
)

func source(text string, sets ...string) Source {
	return Source{Name: "f.yaml", Text: []byte(text), Sets: sets}
}

func mustResolve(t *testing.T, s Source) *Experiment {
	t.Helper()
	e, err := s.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func wantError(t *testing.T, s Source, want string) {
	t.Helper()
	if _, err := s.Resolve(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.200q %.80q:\n got %v\nwant %s", s.Text, s.Sets, err, want)
	}
}

func preset(name string) string {
	text, _ := PresetFile(name)
	return string(text)
}

func world(name string) string {
	text, _ := arena.WorldFile(name)
	return string(text)
}

// evolution returns a file whose evolution block starts on line 3.
func evolving(lines ...string) string {
	return "name: x\nevolution:\n  " + strings.Join(lines, "\n  ") + "\n"
}

// external returns a file with an evaluator of two reals, whose other keys start on line 5.
func withEvaluator(lines ...string) string {
	return evolving(append([]string{"evaluator: sim", "genome: {reals: 2}"}, lines...)...)
}

func TestDefaultsAreThePapers(t *testing.T) {
	e := mustResolve(t, source("name: x\nevolution:\n"))
	c := e.Conditions[0].evolution()
	want := evolve.Settings{
		Direction: "maximize", Population: 100,
		Method: &evolve.GASettings{Parents: 20, Crossover: 0.2, Cuts: 2, Mutation: 0.05, Sigma: 0.1},
	}
	if diff := cmp.Diff(want, c.Optimizer); diff != "" {
		t.Error(diff)
	}
	if e.Seed != 1 || e.Replications != 10 || c.Generations != 200 || e.Conditions[0].robot().Epochs != 10 || c.Space().Bits != 720 || e.Conditions[0].Label != "default" {
		t.Errorf("got %s", e.File())
	}
	x := mustResolve(t, source(withEvaluator())).Conditions[0].external()
	if diff := cmp.Diff(&external.Problem{Evaluator: "sim", Genome: external.Genome{Reals: 2}, Bounds: [2]float64{-5, 5}, Timeout: time.Hour, Repeats: 1}, x); diff != "" {
		t.Error(diff)
	}
}

// These are the defaults that the reference gives in words.
func TestDerivedDefaultsFollowEachCondition(t *testing.T) {
	for text, want := range map[string]string{
		evolving() + "sweep: {population: [2, 50]}":                         "parents: 1 10",
		evolving() + "sweep: {task: [light-switching, gradient-grey]}":      "cycles: 500 300",
		withEvaluator() + "sweep: {optimizer: [ga, sep-cma-es]}":            "parents: 20 50",
		withEvaluator("elites: 1") + "sweep: {optimizer: [ga, sep-cma-es]}": "sigma: 0.1 0.2",
	} {
		key, _, _ := strings.Cut(want, ":")
		got := key + ":"
		for _, c := range mustResolve(t, source(text)).Conditions {
			got += " " + c.block().Get(key).String()
		}
		if got != want {
			t.Errorf("%s\ngot %s, want %s", text, got, want)
		}
	}
	if n := mustResolve(t, source("{name: x, census: {}}")).Replications; n != 1 {
		t.Errorf("a census has %d replications", n)
	}
}

func TestPresets(t *testing.T) {
	sizes := map[string][2]int{
		"quick": {16, 2}, "static-vs-plastic": {6, 10}, "encodings": {8, 10}, "encodings-equal-flips": {8, 10},
		"maze": {4, 20}, "reversal": {4, 12}, "homing": {4, 10}, "transfer": {4, 10},
		"teams": {4, 10}, "foraging": {4, 8}, "aggregation": {3, 16}, "social-entropy": {2, 10}, "soccer-census": {1, 1}, "evolved-soccer": {9, 10},
		"pursuit": {3, 30},
	}
	if files, _ := presets.ReadDir("presets"); len(files) != len(Presets()) {
		t.Errorf("%d files, but Presets lists %d", len(files), len(Presets()))
	}
	for _, name := range Presets() {
		e := mustResolve(t, source(preset(name)))
		if got := [2]int{len(e.Conditions), e.Replications}; e.Name != name || got != sizes[name] {
			t.Errorf("%s is called %s, with %v conditions and replications", name, e.Name, got)
		}
	}
}

func TestSpellingChangesNothing(t *testing.T) {
	clean := evolving("mutation: 0.05", "population: 1000") + "sweep:\n  noise: [0, 0.1]\n"
	want := mustResolve(t, source(clean))
	for _, text := range []string{
		clean + "description:\n",
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.NewReplacer("0.05", "5e-2", "1000", "1e3", "[0, 0.1]", "[-0.0, .10]").Replace(clean),
		"{\n\t\"name\": \"x\",\n\t\"evolution\": {\"population\":1000,\"parents\":200},\n\t\"sweep\": [{\"evolution.noise\": [0, 1E-1]}]\n}",
	} {
		if diff := cmp.Diff(want, mustResolve(t, source(text)), asStored); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestBadFilesNameLineKeyAndFix(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "f.yaml: line 1: the file is empty",
		"- a":                               "line 1: must be a block of keys",
		"name: x":                           "needs one of the blocks evolution, soccer and census",
		"evolution: {}":                     "line 1: name: is missing",
		"name: x\nevolutoin: {}":            `line 2: evolutoin: unknown key; did you mean "evolution"?`,
		"name: x\nsoccer:\ncensus:":         "line 3: census: an experiment has only one of",
		"name: x\nsoccer:\ngames: 3":        "line 3: games: belongs in the soccer block",
		"name: x\nsoccer: 3":                "line 2: soccer: must be a block of keys",
		"name: x\nreplications: 0\nsoccer:": "line 2: replications: must be from 1 to 10000, not 0",
		"name: x\nsoccer: {reward: both}":   "line 2: soccer.reward: must be one of global, local",
		"name: x\ncensus: {opponent: gm}":   `line 2: census.opponent: "gm" is not a team`,
		"name: x\ncensus: {time_step: 1}":   "line 2: census.time_step: lets the ball",
		"name: <script>\nsoccer:":           `line 1: name: "<script>" is no name`,
		"name: =1+1\nsoccer:":               `line 1: name: "=1+1" is no name`,
		"name: ../x\nsoccer:":               `line 1: name: "../x" is no name`,
		world("t-maze"):                     "this is a world, not an experiment",

		evolving("hiden: 2"):                      `line 3: evolution.hiden: unknown key; did you mean "hidden"?`,
		evolving("hidden: 2", "hidden: 3"):        "line 4: evolution.hidden: duplicate key, first given on line 3",
		evolving("hidden: [0, 2]"):                "line 3: evolution.hidden: takes one value, not a list; to try several, move the key under sweep",
		evolving("seed: 2"):                       "line 3: evolution.seed: belongs at the top level",
		evolving("mutation: 1.5"):                 "line 3: evolution.mutation: must be from 0 to 1, not 1.5",
		evolving("parents: 0"):                    "line 3: evolution.parents: must be from 1 to 100000, not 0",
		evolving("population: 10", "parents: 11"): "line 4: evolution.parents: 11 parents cannot be chosen",
		evolving("task: lightswitching"):          `line 3: evolution.task: "lightswitching" is neither a built-in world nor a file; did you mean "light-switching"?`,
		evolving("task: /etc/passwd.yaml"):        "did not come with the experiment",
		evolving("task:", "  wals: []"):           `line 4: evolution.task.wals: unknown key; did you mean "walls"?`,
		evolving("optimizer: sep-cma-es"):         "line 3: evolution.optimizer: sep-cma-es needs a genome of reals",
		evolving("optimizer: gaa"):                `line 3: evolution.optimizer: unknown value "gaa"; did you mean "ga"?`,
		evolving("sigma: 0.3"):                    "line 3: evolution.sigma: has no effect on a genome of bits",
		evolving("repeats: 3"):                    "line 3: evolution.repeats: applies only to an external evaluator",
		evolving("evaluator: sim"):                "evolution.genome: an evaluator needs either",

		evolving("evaluator: python3 sim.py", "genome: {bits: 8}"):        `line 3: evolution.evaluator: "python3 sim.py" is no name; write a word such as sim here`,
		evolving("evaluator: sim", "genome: {bits: 8}", "bounds: [0, 1]"): "line 5: evolution.bounds: applies only to a genome of reals",

		withEvaluator("slope: 2"): "line 5: evolution.slope: unknown key; values of your own go under parameters",
		withEvaluator("parameters: {slope: 1}") + "sweep: {slope: [2]}": `sweep.slope: unknown key; did you mean "parameters.slope"?`,
		evolving("world: mine.yaml"):                                    `did you mean "task"?`,
		withEvaluator("hidden: 2"):                                      "line 5: evolution.hidden: applies only to the built-in robot",
		withEvaluator("bounds: [1, 1]"):                                 "line 5: evolution.bounds: the lower bound comes first",
		withEvaluator("sigma: 0"):                                       "line 5: evolution.sigma: must be above 0",
		withEvaluator("optimizer: random", "mutation: 1"):               "line 6: evolution.mutation: has no effect on the optimizer random",
		withEvaluator("parameters: {a b: 1}"):                           "a parameter's name has up to 64 letters",

		evolving() + "sweep:\n  hiden: [0, 2]":                                  `line 5: sweep.hiden: unknown key; did you mean "hidden"?`,
		evolving() + "sweep:\n  hidden:\n  - 0\n  - -1":                         "line 7: sweep.hidden[1]: must be from 0 to 200, not -1",
		evolving() + "sweep:\n  hidden: []":                                     "line 5: sweep.hidden: has no values",
		evolving() + "sweep:\n  seed: [1, 2]":                                   "line 5: sweep.seed: only keys of the evolution block can be swept",
		evolving() + "sweep: [hidden]":                                          "line 4: sweep[0]: must be a block of keys with their values",
		evolving() + "sweep:\n  task.cycles: [1]":                               "task can only be replaced as a whole",
		evolving() + "sweep:\n  hidden.x: [1]":                                  "line 5",
		evolving() + "sweep: {mutation: [0.05, 5e-2]}":                          "line 4: sweep: condition mutation=0.05 comes twice",
		evolving() + "sweep: [{hidden: [0]}, {epochs: [10]}]":                   "condition epochs=10,hidden=0 comes twice",
		evolving() + "sweep: {generations: [5, 10]}":                            "differ only in length",
		withEvaluator("parameters: {mass: 1}") + "sweep: {parameters.mas: [2]}": `unknown parameter; did you mean "mass"?`,
	} {
		wantError(t, source(text), want)
	}
}

func TestAParameterThatIsSetByItsBareNameGetsItsPath(t *testing.T) {
	wantError(t, source(withEvaluator("parameters: {slope: 1}"), "slope=2"), `--set: slope: unknown key; did you mean "parameters.slope"?`)
}

func TestLimitsAreRefusedBeforeAllocating(t *testing.T) {
	values := "[" + strings.Repeat("1, ", 99) + "1]"
	bomb := withEvaluator("parameters:", "  a0: &a0 [x, x, x, x, x, x, x, x, x]")
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("    a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for text, want := range map[string]string{
		bomb:                                                        "with its aliases written out, the file is larger than the limit of 1 MiB",
		evolving() + strings.Repeat("#", 1<<20):                     "larger than the limit of 1 MiB",
		"name: " + strings.Repeat("[", 100_000):                     "depth",
		evolving("population: 1000000000"):                          "line 3: evolution.population: must be from 2 to 100000",
		evolving("hidden: 100000"):                                  "line 3: evolution.hidden: must be from 0 to 200",
		evolving("population: 100000", "hidden: 200"):               "the limit is 256 MiB",
		evolving("population: 100000") + "replications: 10000":      "the limit is 2 GiB",
		preset("quick") + "\x00":                                    "save the file as UTF-8",
		strings.Replace(preset("quick"), "ions: 2", "ions: 1e4", 1): "pass the limit of 100000 in all",
		evolving() + fmt.Sprintf("sweep: {hidden: %s, epochs: %[1]s, cycles: %[1]s, cuts: %[1]s}", values): "100000000 conditions are more than the limit of 1000",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		wantError(t, source(text), want)
		runtime.ReadMemStats(&after)
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 128 {
			t.Errorf("refusing with %q allocated %d MiB", want, allocated)
		}
	}
	mustResolve(t, source(evolving("population: 10000", "hidden: 20", "generations: 2000")))
}

// folder writes files, given as names and texts, and returns where.
func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestWorldsTravelWithTheExperiment(t *testing.T) {
	dir := folder(t, map[string]string{"e.yaml": evolving("task: copy.yaml"), "copy.yaml": world("light-switching")})
	s, _, err := Load(filepath.Join(dir, "e.yaml"), nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	builtIn := mustResolve(t, source(evolving())).Conditions[0].Hash()
	inline := evolving("task:", "  "+strings.ReplaceAll(world("light-switching"), "\n", "\n    "))
	for _, s := range []Source{s, source(inline)} {
		if mustResolve(t, s).Conditions[0].Hash() != builtIn {
			t.Errorf("%s differs from the built-in world", s.Name)
		}
	}
	s.Files["copy.yaml"] = []byte(strings.Replace(world("light-switching"), "slide", "slid", 1))
	wantError(t, s, `copy.yaml: line 6: collision: unknown value "slid"; did you mean "slide"?`)
}

func TestFileInSetIsRelativeToWorkingFolder(t *testing.T) {
	t.Chdir(folder(t, map[string]string{"w.yaml": world("t-maze")}))
	elsewhere := folder(t, map[string]string{"e.yaml": evolving(), "w.yaml": world("gradient-grey")})
	s, _, err := Load(filepath.Join(elsewhere, "e.yaml"), []string{"task=w.yaml"})
	if err != nil {
		t.Fatal(err)
	}
	if got := mustResolve(t, s).Conditions[0].robot().Cycles; got != 150 {
		t.Errorf("got %d cycles, want the T-maze's 150", got)
	}
}

func TestSeedsDiffer(t *testing.T) {
	var seeds []uint64
	for _, e := range []*Experiment{{Seed: 1}, {Seed: 2}} {
		for r := range 3 {
			seeds = append(seeds, e.Replication(r).OptimizerSeed(), e.Replication(r).TrainingSeed())
			for i := range 3 {
				seeds = append(seeds, e.Replication(r).TestSeed(i))
				for j := range 3 {
					seeds = append(seeds, e.Replication(r).TrialSeed(i, j), e.Replication(r).CensusSeed(i, j))
				}
			}
		}
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(seeds))); len(distinct) != len(seeds) {
		t.Errorf("%d of %d seeds are distinct", len(distinct), len(seeds))
	}
}

func TestEveryKindHasRules(t *testing.T) {
	for _, kind := range kinds {
		if got := mustResolve(t, source(fmt.Sprintf("{name: x, %s: {}}", kind))).Kind(); got != kind {
			t.Errorf("a %s block gives a condition of the kind %q", kind, got)
		}
	}
}

func TestAKeyAtTheWrongLevelIsShownItsPlace(t *testing.T) {
	wantError(t, source(preset("evolved-soccer"), "opponent=champions"), "set it as soccer.opponent")
	wantError(t, source(preset("evolved-soccer"), "points=[3, 5]"), "set it as soccer.points")
	wantError(t, source(preset("pursuit"), "opponent=3"), `did you mean "opponents"?`)
	wantError(t, source(preset("pursuit"), "groups.prey.population=20"), "groups.prey.population: is the same for both groups")
	wantError(t, source(preset("pursuit"), "groups.prey.mutation=0.1"), "groups.prey.mutation: is the same for both groups")
}
