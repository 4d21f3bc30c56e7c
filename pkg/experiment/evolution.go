package experiment

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brood/brood/internal/base/setting"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/evolve"
)

const (
	defaultTask = "light-switching"
	recordAll   = "all"
)

// evolutionKeys are those keys of the evolution block that no other package owns.
type evolutionKeys struct {
	Generations int           `json:"generations" min:"1" max:"1000000" doc:"Generations in a replication."`
	Record      string        `json:"record" enum:"champions,all" doc:"Whether to keep only each generation's champion, or all genomes with their seeds, fitness and metrics, as the table evaluations."`
	Initial     *setting.Node `json:"initial" default:"none" doc:"Genomes for the first generation: the name of an exported champions or population table, or a block that lists them."`
}

// evolutionBlock holds all that the flat evolution block is decoded into.
type evolutionBlock struct {
	own       evolutionKeys
	optimizer evolve.Settings
	arena     arena.Settings
	external  External
}

func defaultEvolutionBlock() *evolutionBlock {
	return &evolutionBlock{
		own:       evolutionKeys{Generations: 200, Record: "champions"},
		optimizer: evolve.DefaultSettings(),
		arena:     defaultArena(),
		external:  External{Bounds: [2]float64{-5, 5}, Timeout: time.Hour, Repeats: 1},
	}
}

// defaultArena parses the default world only once. A task replaces it whole, and never writes to it.
var defaultArena = sync.OnceValue(arena.DefaultSettings)

func (b *evolutionBlock) parts() []any { return []any{&b.own, &b.optimizer, &b.arena, &b.external} }

type evolutionRules struct{}

func (evolutionRules) has(c Condition) bool   { return c.Evolution != nil }
func (evolutionRules) replications() int      { return 10 }
func (evolutionRules) defaults() []any        { return defaultEvolutionBlock().parts() }
func (evolutionRules) length(c Condition) int { return c.Evolution.Generations }

func (evolutionRules) withLength(c Condition, n int) Condition {
	c.Evolution = new(*c.Evolution)
	c.Evolution.Generations = n
	return c
}

func (evolutionRules) build(block *setting.Node, files *library) (Condition, error) {
	e, err := buildEvolution(block, files)
	return Condition{Evolution: e}, err
}

func buildEvolution(block *setting.Node, files *library) (*Evolution, error) {
	if bounds := block.At("genome.bounds"); bounds != nil {
		return nil, bounds.Errorf("belongs beside genome, not in it")
	}
	known := KindEvolution.keys()
	for i, key := range block.Keys {
		if !slices.Contains(known, key) {
			return nil, unknownKey(KindEvolution, block, key, block.Items[i])
		}
	}
	e := new(Evolution)
	block, err := e.takeMutatedGenes(block)
	if err != nil {
		return nil, err
	}
	b := defaultEvolutionBlock()
	if err := block.Without("task").Decode(b.parts()...); err != nil {
		return nil, err
	}
	b.optimizer.Optimizer = setting.Fold(b.optimizer.Optimizer)
	e.Generations, e.Optimizer, e.RecordAll = b.own.Generations, b.optimizer, b.own.Record == recordAll
	if block.Get("evaluator") != nil {
		e.External, err = resolveExternal(b.external, block)
	} else {
		e.Arena, err = resolveArena(b.arena, block, files)
	}
	if err != nil {
		return nil, err
	}

	if err := e.Optimizer.Suits(e.Space()); err != nil {
		return nil, err
	}
	// Keys that only other optimisers read keep their defaults, and so leave the hash alone.
	used := setting.Encode(b.optimizer).Without(e.unusedKeys()...)
	e.Optimizer = evolve.DefaultSettings()
	if err := used.Decode(&e.Optimizer); err != nil {
		return nil, err
	}
	e.Optimizer = e.Optimizer.Resolve()
	if err := cmp.Or(e.resolveMutation(used.Get("mutation") != nil), e.Optimizer.Validate(), e.checkPopulationSize()); err != nil {
		return nil, err
	}
	return e, e.resolveInitial(b.own.Initial, files)
}

// unknownKey returns the error for a key that block cannot have, at the place of at.
func unknownKey(kind Kind, block *setting.Node, key string, at *setting.Node) error {
	_, misspelt := setting.Nearest(key, kind.keys())
	switch {
	case block.Get("parameters").Get(key) != nil:
		return at.Errorf("unknown key; did you mean %q?", "parameters."+key)
	case kind == KindEvolution && key == "world":
		return at.Errorf(`unknown key; did you mean "task"?`)
	case block.Get("evaluator") != nil && !misspelt && at.Kind != setting.Null && parameterName.MatchString(key):
		return at.Errorf("unknown key; values of your own go under parameters, and are swept as parameters.NAME")
	}
	return at.UnknownKey(key, kind.keys())
}

// unusedKeys lists the optimisers' keys that have no effect on this optimiser and genome.
func (e Evolution) unusedKeys() []string { return e.Optimizer.UnusedKeys(e.Space()) }

// refuse reports the first of the keys that the block has.
func refuse(block *setting.Node, keys []string, reason string) error {
	for _, key := range keys {
		if value := block.Get(key); value != nil {
			return value.Errorf("%s", reason)
		}
	}
	return nil
}

func resolveArena(s arena.Settings, block *setting.Node, files *library) (*arena.Settings, error) {
	err := refuse(block, setting.Keys(External{}), "applies only to an external evaluator; remove it, or add `evaluator: NAME`")
	if err != nil {
		return nil, err
	}
	if s.World, err = files.world(cmp.Or(block.Get("task"), setting.Encode(defaultTask))); err != nil {
		return nil, err
	}
	s = s.Resolve()
	return &s, s.Validate()
}

var parameterName = regexp.MustCompile(`^[A-Za-z_][\w-]{0,63}$`)

func resolveExternal(x External, block *setting.Node) (*External, error) {
	if strings.ContainsAny(x.Evaluator, " /") {
		return nil, setting.Errorf("evaluator", "%s is no name; write a word such as sim here, and give the command with --evaluator sim='COMMAND'", setting.Quote(x.Evaluator))
	}
	err := cmp.Or(
		refuse(block, setting.Keys(arena.Settings{}), "applies only to the built-in robot, not to an evaluator; remove it, or move it under parameters"),
		checkName("evaluator", x.Evaluator))
	if err != nil {
		return nil, err
	}
	if (x.Genome.Reals > 0) == (x.Genome.Bits > 0) {
		return nil, setting.Errorf("genome", "an evaluator needs either `genome: {reals: N}` or `genome: {bits: N}`")
	}
	for _, name := range slices.Sorted(maps.Keys(x.Parameters)) {
		if !parameterName.MatchString(name) {
			return nil, block.Get("parameters").Get(name).Errorf("a parameter's name has up to 64 letters, digits, '_' and '-', and starts with a letter or '_'")
		}
	}
	if len(x.Parameters) == 0 {
		x.Parameters = nil
	}
	x.Floats = block.Get("parameters").WholeFloats()
	if x.Genome.Bits > 0 {
		x.Bounds = [2]float64{}
		return &x, refuse(block, []string{"bounds"}, "applies only to a genome of reals; remove it")
	}
	if x.Bounds[0] >= x.Bounds[1] {
		return nil, setting.Errorf("bounds", "the lower bound comes first, and must be below the upper")
	}
	return &x, nil
}

func (evolutionRules) block(c Condition) *setting.Node {
	e := c.Evolution
	own := defaultEvolutionBlock().own
	if own.Generations = e.Generations; e.RecordAll {
		own.Record = recordAll
	}
	problem := setting.Encode(e.Arena)
	if x := e.External; x != nil {
		problem = setting.Encode(x).With("parameters", setting.Encode(setting.WithFloats(x.Parameters, x.Floats)))
		if x.Genome.Bits > 0 {
			problem = problem.Without("bounds")
		}
	}
	return setting.Merge(problem, e.withMutatedGenes(setting.Encode(e.Optimizer)).Without(e.unusedKeys()...), setting.Encode(own))
}

// fullBlock returns a block that builds c again, with no other file.
func (c Condition) fullBlock() *setting.Node {
	if c.Evolution == nil {
		return c.block()
	}
	return c.block().With("initial", c.Evolution.initialNode())
}
