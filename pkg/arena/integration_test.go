//go:build integration

package arena

import (
	"testing"

	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/kernel"
)

// meanBest returns the mean over three replications of the last generation's best fitness.
func meanBest(t *testing.T, s Settings, optimizer string, generations int) (mean float64) {
	t.Helper()
	for seed := range uint64(3) {
		mean += newEvolution(t, s, kernel.Best(), optimizer, seed).run(t, generations) / 3
	}
	return mean
}

func TestIntegrationLightSwitchingEvolves(t *testing.T) {
	for _, controller := range controllers {
		if best := meanBest(t, task("light-switching", controller), evolve.GA, 60); best <= 0.45 {
			t.Errorf("%s reaches %.3f, want over 0.45", controller, best)
		}
	}
}

func TestIntegrationMazesEvolveWellAboveRandomSearch(t *testing.T) {
	for _, name := range []string{"looping-maze", "t-maze"} {
		for _, controller := range controllers {
			s := task(name, controller)
			// Every generation of random search is like its first.
			if evolved, chance := meanBest(t, s, evolve.GA, 25), meanBest(t, s, evolve.Random, 1); evolved < 1.5*chance {
				t.Errorf("%s, %s: evolution reaches %.3f, and random search %.3f", name, controller, evolved, chance)
			}
		}
	}
}
