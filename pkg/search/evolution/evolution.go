// Package evolution is the search that breeds genomes with an optimiser. The coordinator and the workers both run this
// code, so the rows are the same bits whichever of them breeds.
package evolution

import (
	"cmp"
	"errors"
	"slices"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/search"
)

// A Search has steps of one generation, and trials of one genome.
type Search struct {
	Generations int
	Optimizer   evolve.Settings
	// SecondOptimizer is that of the second side, if the problem has two. Its defaults follow that side's genomes.
	SecondOptimizer *evolve.Settings
	Options
	scorer problem.Scorer
	// side is the one whose population it breeds.
	side int
}

var _ interface {
	search.Breeder
	search.Coevolver
	search.Selector
	search.Sharer
	search.Spanner
} = (*Search)(nil)

// Options are the settings whose zero value means that they are not used. They are stored as they stand.
type Options struct {
	// RecordAll keeps every evaluation, and not only each generation's champion.
	RecordAll bool `json:"record_all,omitempty"`
	// Initial holds genomes for the first generation, no more than the population for each replication.
	Initial [][]byte `json:"initial,omitempty"`
	// InitialName says where Initial came from, for display.
	InitialName string `json:"initial_name,omitempty"`
	// MutatedGenes is the 3 of `mutation: 3/L`, for display. The optimiser holds the resolved rate.
	MutatedGenes float64 `json:"mutated_genes,omitempty"`
	// InitialReplications, if not nil, gives the one replication that starts from each genome of Initial.
	InitialReplications []int `json:"initial_replications,omitempty"`
	// Bounds, if not nil, has a pair for each real. The problem's own pair then encloses them all.
	Bounds [][2]float64 `json:"bounds,omitempty"`
	// Evaluations, if not 0, ends a replication with the generation that uses up so many.
	Evaluations int `json:"evaluations,omitempty" min:"0"`
	// Target, if not nil, ends a replication with the first generation that Reaches it.
	Target *float64 `json:"target,omitempty"`
	// Opponents is how many each individual meets, if the problem has sides.
	Opponents int `json:"opponents,omitempty" min:"0" max:"100"`
}

const (
	recordAll = "all"
	// none spells out that there is no target, budget or initial genome, so that a sweep can have that as a value.
	none = "none"
)

// keys are those of the search that the optimiser does not own.
type keys struct {
	Generations   int           `json:"generations" min:"1" max:"1000000" doc:"The most generations in a replication. If evaluations is given, the default is as many as those pay for."`
	Evaluations   int           `json:"evaluations" min:"1" max:"100000000000" default:"none" doc:"A budget. A replication ends with the generation that uses it up. Each genome counts once, whatever its epochs or repeats."`
	Target        *float64      `json:"target" default:"none" doc:"A replication ends with the first generation whose best fitness is this good."`
	Record        string        `json:"record" enum:"champions,all" doc:"Whether to keep only each generation's champion, or all genomes with their seeds, fitness and metrics, as the table evaluations."`
	Initial       *setting.Node `json:"initial" default:"none" doc:"Genomes for the first generation: the name of an exported champions or population table, or a block that lists them."`
	ByReplication bool          `json:"initial_by_replication" doc:"Whether each replication starts from the initial genomes of the replication with its number. Otherwise all start from all of them."`
	Opponents     int           `json:"opponents" min:"1" max:"100" doc:"With groups, or soccer's opponent champions: how many past champions of the other side each individual meets. They are the latest, and uniform draws from all. A generation shares them, and generation 0 meets random genomes."`
}

func (s *Search) ownBlock() *setting.Node {
	own := defaultKeys()
	own.Generations, own.Evaluations, own.Target, own.ByReplication = s.Generations, s.Evaluations, s.Target, s.InitialReplications != nil
	if s.RecordAll {
		own.Record = recordAll
	}
	own.Opponents = s.Opponents
	block := setting.Encode(own)
	if s.Opponents == 0 {
		block = block.Without("opponents")
	}
	for _, key := range []string{"evaluations", "target"} {
		block = block.With(key, cmp.Or(block.Get(key), setting.Encode(none)))
	}
	if len(s.Initial) == 0 {
		block = block.Without("initial_by_replication")
	}
	return block
}

func defaultKeys() keys {
	return keys{Generations: 200, Record: "champions", Opponents: defaultOpponents}
}

// Defaults returns the structs that share the keys of the search, holding their defaults.
func Defaults() []any {
	return append([]any{new(defaultKeys()), evolve.GoalKeys{}}, evolve.Blocks()...)
}

// Read resolves the search's keys of a block. readProblem resolves the problem's, on whose genomes they depend.
func Read(block *setting.Node, files *setting.Files, readProblem func(*setting.Node) (problem.Scorer, error)) (*Search, problem.Scorer, error) {
	s := new(Search)
	err := s.read(block, files, readProblem)
	return s, s.scorer, err
}

func (s *Search) read(block *setting.Node, files *setting.Files, readProblem func(*setting.Node) (problem.Scorer, error)) error {
	block, bounds, err := splitBounds(withoutAbsentLimits(block))
	if err != nil {
		return err
	}
	own := defaultKeys()
	if err := block.Only(setting.Keys(own)...).Decode(&own); err != nil {
		return err
	}
	s.Generations, s.Evaluations, s.Target, s.RecordAll = own.Generations, own.Evaluations, own.Target, own.Record == recordAll
	if s.scorer, err = readProblem(block); err != nil {
		return err
	}
	if err := s.resolveBounds(bounds); err != nil {
		return err
	}
	if s.sides() != nil && block.Get("restarts") == nil { // checkSides says why there can be none
		block = block.With("restarts", setting.Encode(0))
	}
	if err := s.resolveOptimizer(block); err != nil {
		return err
	}
	if err := s.resolveSides(block, own.Opponents); err != nil {
		return err
	}
	if err := s.measure(block); err != nil {
		return err
	}
	if block.Get("generations") == nil {
		err = s.liftGenerations()
	}
	if err := cmp.Or(err, s.checkMemory()); err != nil {
		return err
	}
	return s.resolveInitial(own.Initial, own.ByReplication, files)
}

// measure has the problem give the metrics that the optimiser reads.
func (s *Search) measure(block *setting.Node) error {
	o := s.Optimizer
	withoutFitness := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == evolve.Fitness })
	}
	keys := []string{"descriptor", "objectives", "constraints"}
	for i, metrics := range [][]string{o.Descriptors(), withoutFitness(o.ObjectiveNames()), withoutFitness(o.Constraints)} {
		if len(metrics) == 0 {
			continue
		}
		if err := s.scorer.Measure(metrics); err != nil {
			return block.Get(keys[i]).Errorf("%v", err)
		}
	}
	s.scorer.Pursue(o.Goals)
	return nil
}

// On returns settings that were resolved before as a search of a problem's genomes.
func (s Search) On(p problem.Scorer) (*Search, error) {
	s.scorer = p
	p.Pursue(s.Optimizer.Goals)
	if s.InitialReplications != nil && len(s.InitialReplications) != len(s.Initial) {
		return nil, errors.New("it needs a replication for each initial genome")
	}
	if err := cmp.Or(s.Optimizer.Check(s.Space()), s.checkSides()); err != nil {
		return nil, err
	}
	return &s, s.checkMemory()
}

// Block implements setting.Owner. It has bounds only where they replace the problem's.
func (s *Search) Block(form setting.Form) *setting.Node {
	block := setting.Merge(s.optimizerBlock(), s.ownBlock()).With("initial", s.initialNode(form))
	if s.Bounds != nil {
		block = block.With("bounds", setting.Encode(s.Bounds))
	}
	return block
}

// Breeding implements search.Breeder.
func (s *Search) Breeding() (*evolve.Settings, int) { return &s.Optimizer, len(s.Initial) }

// Reads implements search.Search.
func (s *Search) Reads() []string { return s.Optimizer.Reads() }
