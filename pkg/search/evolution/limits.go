package evolution

import (
	"cmp"
	"math"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/search"
)

// LimitKeys say only when a replication ends.
var LimitKeys = []string{"generations", "target", "evaluations"}

const maxGenerations = 1_000_000

// Limits implements search.Search.
func (s *Search) Limits() search.Limits {
	size := s.generationSize()
	l := search.Limits{Length: s.length(), Budget: uint64(s.Evaluations), Target: s.Target, Population: size, Width: size}
	l.Keys = []search.Limit{{Key: "generations", Value: s.Generations}, {Key: "evaluations", Value: s.Evaluations}}
	if !s.LimitsGenerations() {
		l.Keys = l.Keys[1:] // The generations follow the budget.
	}
	l.MayGrow = l.Budget > 0 && s.Optimizer.MaxGenerationSize(s.Space()) > size
	l.MayReturn = s.Optimizer.Own() != ""
	if s.Target != nil {
		l.Reaches, l.Target = s.Reaches, s.Target
	}
	return l
}

// LimitsGenerations is false if the search has just the generations that its budget pays for.
func (s *Search) LimitsGenerations() bool {
	lifted := *s
	return s.Evaluations == 0 || lifted.liftGenerations() != nil || lifted.Generations != s.Generations
}

// Reaches reports whether a generation's best fitness meets the target. It never does if there is none.
func (s *Search) Reaches(best float64) bool {
	return s.Target != nil && (best == *s.Target || s.Optimizer.Better(best, *s.Target))
}

// budgetedGenerations returns the most generations that the budget of evaluations pays for.
func (s *Search) budgetedGenerations() int {
	if s.Evaluations == 0 {
		return math.MaxInt
	}
	return (s.Evaluations-1)/s.generationSize() + 1
}

func (s *Search) length() int { return min(s.Generations, s.budgetedGenerations()) }

// liftGenerations makes the budget the only limit, for a block that has no key generations.
func (s *Search) liftGenerations() error {
	if s.Evaluations == 0 {
		return nil
	}
	s.Generations = min(s.budgetedGenerations(), maxGenerations)
	if s.Evaluations > maxGenerations*max(s.generationSize(), s.Optimizer.MaxGenerationSize(s.Space())) {
		return setting.Errorf("evaluations", "take more than the limit of %d generations; lower them, or raise population", maxGenerations)
	}
	return nil
}

// ExtendedTo implements search.Search. The generations and the budget come from one of the two, since the larger
// of each could pass both. A file that is shorter drops no target, or the run would go on beyond what either asks for.
func (s *Search) ExtendedTo(other search.Search) search.Search {
	asked, merged := other.(*Search), *s
	budget := func(s *Search) int { return cmp.Or(s.Evaluations, math.MaxInt) }
	if cmp.Or(asked.length()-s.length(), budget(asked)-budget(s), asked.Generations-s.Generations) > 0 {
		merged.Generations, merged.Evaluations = asked.Generations, asked.Evaluations
	}
	shorter := asked.length() < s.length() || asked.length() == s.length() && asked.Limits().MayGrow && budget(asked) < budget(s)
	if asked.Target == nil && !shorter || asked.Target != nil && s.Reaches(*asked.Target) {
		merged.Target = asked.Target
	}
	return &merged
}

// WithLimitsOf implements search.Search.
func (s *Search) WithLimitsOf(other search.Search) search.Search {
	limited, o := *s, other.(*Search)
	limited.Generations, limited.Evaluations, limited.Target = o.Generations, o.Evaluations, o.Target
	return &limited
}

// withoutAbsentLimits removes `target: none` and `evaluations: none`.
func withoutAbsentLimits(block *setting.Node) *setting.Node {
	for _, key := range []string{"target", "evaluations"} {
		if value := block.Get(key); value != nil && setting.Fold(value.Text) == none {
			block = block.Without(key)
		}
	}
	return block
}
