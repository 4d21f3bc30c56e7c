package evolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brood/brood/internal/base/setting"
)

// The values of Settings.Optimizer.
const (
	GA       = "ga"
	SepCMAES = "sep-cma-es"
	Random   = "random"
)

// The values of Settings.Direction.
const (
	Maximize = "maximize"
	Minimize = "minimize"
)

// Settings choose and tune an optimiser. Each optimiser ignores the keys of the others.
type Settings struct {
	Optimizer  string  `json:"optimizer" doc:"The search method."`
	Direction  string  `json:"direction" enum:"maximize,minimize" doc:"Whether higher or lower fitness is better."`
	Population int     `json:"population" min:"2" max:"100000" doc:"Individuals in a generation."`
	Parents    int     `json:"parents" min:"1" max:"100000" default:"a fifth of the population; half for sep-cma-es" doc:"How many of the best individuals the next generation comes from."`
	Elites     int     `json:"elites" min:"0" max:"100000" doc:"How many of the best individuals the ga carries over unchanged."`
	Crossover  float64 `json:"crossover" min:"0" max:"1" doc:"The chance that the ga crosses a pair of offspring."`
	Cuts       int     `json:"cuts" min:"1" max:"100" doc:"Cut points in a crossover."`
	Mutation   float64 `json:"mutation" min:"0" max:"1" doc:"The chance that each bit flips, or each real is perturbed. 3/L means 3 over the genome's length."`
	Sigma      float64 `json:"sigma" above:"0" max:"1" default:"the optimiser's own" doc:"Standard deviation of the ga's perturbation of a real, or of the first steps of sep-cma-es, as a share of the distance between the bounds."`
}

// DefaultSettings returns the genetic algorithm of van Lankveld, de Croon and Tuyls.
func DefaultSettings() Settings {
	return Settings{Optimizer: GA, Direction: Maximize, Population: 100, Crossover: 0.2, Cuts: 2, Mutation: 0.05}
}

// Resolve fills in Parents and Sigma where they are zero.
func (s Settings) Resolve() Settings {
	m := s.method()
	s.Parents = cmp.Or(s.Parents, s.Population/cmp.Or(m.offspringPerParent, 5), 1)
	s.Sigma = cmp.Or(s.Sigma, m.sigma, 0.1)
	return s
}

// Validate reports the first setting that is out of range or at odds with another.
func (s Settings) Validate() error {
	if err := cmp.Or(s.checkName(), setting.Check(s)); err != nil {
		return err
	}
	if s.Parents > s.Population {
		return setting.Errorf("parents", "%d parents cannot be chosen from a population of %d", s.Parents, s.Population)
	}
	if s.Elites >= s.Population {
		return setting.Errorf("elites", "%d elites leave no room for offspring in a population of %d", s.Elites, s.Population)
	}
	return nil
}

func (s Settings) checkName() error {
	if s.method().name == "" {
		return setting.Errorf("optimizer", "unknown value %s; %s", setting.Quote(s.Optimizer), setting.Suggest(s.Optimizer, Optimizers()))
	}
	return nil
}

// Suits reports an error if the optimiser cannot search the space.
func (s Settings) Suits(space Space) error {
	if err := s.checkName(); err != nil || s.method().keys(space) != nil {
		return cmp.Or(err, space.validate())
	}
	others := slices.DeleteFunc(Optimizers(), func(name string) bool { return Settings{Optimizer: name}.method().keys(space) == nil })
	needs, has := "reals", "bits"
	if space.Reals > 0 {
		needs, has = has, needs
	}
	return setting.Errorf("optimizer", "%s needs a genome of %s; for %s choose from %s", s.Optimizer, needs, has, strings.Join(others, ", "))
}

// UnusedKeys returns the keys of Settings that the optimiser does not read on a space.
func (s Settings) UnusedKeys(space Space) []string {
	used := append([]string{"optimizer", "direction"}, s.method().keys(space)...)
	return slices.DeleteFunc(setting.Keys(s), func(key string) bool { return slices.Contains(used, key) })
}

// LastGenerationIsResult reports whether the optimiser's last generation holds what it has found.
// If not, as with random search, its best genome may come from any generation.
func (s Settings) LastGenerationIsResult() bool { return s.method().lastIsResult }

// Better reports whether fitness a is better than b.
func (s Settings) Better(a, b float64) bool {
	if s.Direction == Minimize {
		return a < b
	}
	return a > b
}
