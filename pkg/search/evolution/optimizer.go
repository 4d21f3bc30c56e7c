package evolution

import (
	"errors"
	"slices"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/search"
)

// newOptimizer returns the optimiser of one replication, at its first generation. A version of 0 is the latest.
func (s *Search) newOptimizer(r search.Replication, version int) (*evolve.Search, error) {
	start := evolve.Start{Genomes: s.InitialOf(r.Number), Mean: s.scorer.FirstGenes(), Version: version}
	return evolve.NewSearch(s.Optimizer, s.Space(), r.OfSide(s.side).OptimizerSeed(), start)
}

// MayBeOutdated reports whether Resume can refuse a stored checkpoint with evolve.ErrOutdated.
func (s *Search) MayBeOutdated() bool {
	return s.Optimizer.Grid() != nil || s.Optimizer.Version(s.Space()) > 1
}

// unusedByOptimizer returns the optimisers' keys that have no effect on this optimiser and genome, each with the reason.
func (s *Search) unusedByOptimizer() map[string]string {
	unused, name := map[string]string{}, s.Optimizer.Name()
	for _, key := range s.Optimizer.UnusedKeys(s.Space()) {
		switch {
		case key == "direction":
			unused[key] = "has no effect with objectives, which each have their own; remove it"
		case slices.Contains(s.Optimizer.UsedKeys(evolve.Space{Reals: 1}), key), key == "start" && s.Space().Bits > 0:
			unused[key] = "has no effect on a genome of bits; remove it"
		case slices.Contains(s.Optimizer.UsedKeys(evolve.Space{Bits: 1}), key):
			unused[key] = "has no effect on a genome of reals with the optimizer " + name + "; remove it"
		case key == "start":
			unused[key] = "has no effect on the optimizer " + name + "; remove it, or add `evaluate_start: true`"
		default:
			unused[key] = "has no effect on the optimizer " + name + "; remove it"
		}
	}
	return unused
}

// resolveOptimizer gives s the keys of the block that its optimiser reads, once the genome is known.
func (s *Search) resolveOptimizer(block *setting.Node) (err error) {
	space := s.Space()
	if s.Optimizer, err = evolve.Choose(block, space); err != nil {
		return err
	}
	if block.Get("objectives") == nil { // which checkSides refuses by their own key
		if err := s.checkCoevolver(); err != nil {
			return err
		}
	}
	if block, err = s.resolveMutation(block); err != nil {
		return err
	}
	wantsReals := s.scorer.Traits().BuiltIn() && !s.Optimizer.Searches(space)
	s.Optimizer, err = evolve.Read(block, space)
	if fault, ok := errors.AsType[*setting.Error](err); ok && wantsReals {
		fault.Message += ", or give the robot `genes: reals`"
	}
	return err
}
