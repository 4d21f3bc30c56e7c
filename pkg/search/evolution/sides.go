package evolution

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/search"
)

// This file holds the settings of a search whose problem is a contest. Each side is then a Search of its own.

const defaultOpponents = 5

func (s *Search) sides() problem.Sides { return problem.SidesOf(s.scorer) }

// A sideScorer is a contest with the genomes of one side.
type sideScorer struct {
	problem.Scorer
	side problem.Side
}

func (p sideScorer) Space() evolve.Space                     { return p.side.Space }
func (p sideScorer) FirstGenes() func(seed uint64) []float64 { return p.side.FirstGenes }

// Side implements search.Coevolver.
func (s *Search) Side(side int) search.Search { return s.ofSide(side) }

// ofSide returns the search of one side's population, which knows nothing of the other.
func (s *Search) ofSide(side int) *Search {
	own := *s
	own.side, own.scorer, own.SecondOptimizer = side, sideScorer{s.scorer, s.sides()[side]}, nil
	if side > 0 && s.SecondOptimizer != nil {
		own.Optimizer = *s.SecondOptimizer
	}
	return &own
}

// populations returns the search of each side, or only s if it has no second.
func (s *Search) populations() []*Search {
	if s.SecondOptimizer == nil {
		return []*Search{s}
	}
	return []*Search{s.ofSide(0), s.ofSide(1)}
}

// generationSize returns the genomes in the first generation, of all sides.
func (s *Search) generationSize() int {
	if s.SecondOptimizer != nil {
		return s.Optimizer.GenerationSize() + s.SecondOptimizer.GenerationSize()
	}
	return s.Optimizer.GenerationSize()
}

// resolveSides reads what a contest adds, once the first side's optimiser is known.
func (s *Search) resolveSides(block *setting.Node, opponents int) error {
	if s.sides() == nil {
		return nil
	}
	if s.Opponents = opponents; len(s.sides()) == 1 {
		return s.checkSides()
	}
	if initial := block.Get("initial"); initial != nil && initial.Kind != setting.Null && initial.Text != none {
		return initial.Errorf("cannot start groups, which each have genomes of their own; remove it")
	}
	second := s.ofSide(1)
	if err := second.resolveOptimizer(block); err != nil {
		return err
	}
	s.SecondOptimizer, s.MutatedGenes = &second.Optimizer, cmp.Or(s.MutatedGenes, second.MutatedGenes)
	return s.checkSides()
}

// checkSides refuses whatever sets a fitness beside one that was earned against other opponents.
func (s *Search) checkSides() error {
	const why = ", and opponents that evolve change what a score means"
	o, sides := s.Optimizer, s.sides()
	switch {
	case (sides != nil) != (s.Opponents > 0) || (len(sides) == 2) != (s.SecondOptimizer != nil):
		return errors.New("its opponents and optimisers do not suit the sides of its task")
	case sides == nil:
		return nil
	case o.Objectives != nil:
		return setting.Errorf("objectives", "keep survivors with their old scores%s; remove them", why)
	case !slices.Contains(coevolvers, o.Name()):
		return s.checkCoevolver()
	case o.MaxGenerationSize(s.Space()) > o.GenerationSize():
		return setting.Errorf("restarts", "begin when the fitness stops rising%s; remove them", why)
	case s.Target != nil:
		return setting.Errorf("target", "is a fitness to reach%s; remove it, and judge with `brood test`", why)
	case s.Bounds != nil && len(sides) == 2:
		return setting.Errorf("bounds", "must be one pair, since each group has genomes of its own")
	case len(sides) == 2:
		return s.SecondOptimizer.Check(sides[1].Space)
	}
	return nil
}

// coevolvers are the optimisers that are known to keep no score from one generation to the next.
var coevolvers = []string{evolve.GA, evolve.CMAES, evolve.SepCMAES, evolve.OpenAIES, evolve.Random}

// checkCoevolver needs only the optimiser's name, so that nobody is asked for the keys of one that cannot serve.
func (s *Search) checkCoevolver() error {
	name := s.Optimizer.Name()
	if s.sides() == nil || slices.Contains(coevolvers, name) {
		return nil
	}
	return setting.Errorf("optimizer", "%s cannot meet opponents that evolve, since they change what its old scores mean; choose from %s",
		name, strings.Join(coevolvers, ", "))
}

// optimizerBlock returns the keys that give each side its optimiser. Those that differ between the sides are
// defaults that follow from the genomes, and are left out.
func (s *Search) optimizerBlock() *setting.Node {
	populations := s.populations()
	block := populations[0].ownOptimizerBlock()
	for _, other := range populations[1:] {
		keys := other.ownOptimizerBlock()
		for i, key := range keys.Keys {
			if first := block.Get(key); first == nil {
				block = block.With(key, keys.Items[i])
			} else if !first.Equal(keys.Items[i]) {
				block = block.Without(key)
			}
		}
	}
	return block
}

// Unused returns the keys that have no effect on any side, each with the reason.
func (s *Search) Unused() map[string]string {
	unused := s.unusedByOptimizer()
	for _, other := range s.populations()[1:] {
		theirs := other.unusedByOptimizer()
		maps.DeleteFunc(unused, func(key, _ string) bool { return theirs[key] == "" })
	}
	if s.Opponents == 0 {
		unused["opponents"] = problem.OnlyWith("`groups`, or with soccer's `opponent: champions`")
	}
	return unused
}

// Describe implements search.Search.
func (s *Search) Describe(generation, individual int) string {
	if s.SecondOptimizer == nil {
		return fmt.Sprintf("individual %d of generation %d", individual, generation)
	}
	side := s.sides()[0]
	if first := s.Optimizer.GenerationSize(); individual >= first {
		side, individual = s.sides()[1], individual-first
	}
	return fmt.Sprintf("individual %d of the group %s in generation %d", individual, side.Name, generation)
}

// boutsSize returns the bytes that a generation's bouts take.
func (s *Search) boutsSize() (size int64) {
	sides := s.sides()
	for i, own := range s.populations()[:len(sides)] {
		opponents := s.Opponents * sides[sides.Facing(i)].Space.Size()
		size += int64(own.Optimizer.GenerationSize()) * int64(sides[i].Space.Size()+opponents)
	}
	return size
}

// hallSize returns the bytes that all past champions come to take.
func (s *Search) hallSize() (size int64) {
	for _, side := range s.sides() {
		size += int64(s.length()) * int64(side.Space.Size()+individualOverhead)
	}
	return size
}
