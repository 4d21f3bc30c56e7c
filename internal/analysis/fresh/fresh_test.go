package fresh

import (
	"math"
	"testing"

	"github.com/brood/brood/internal/base/tabletest"
	"github.com/brood/brood/pkg/experiment"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func TestEveryKindHasTrials(t *testing.T) {
	tabletest.Complete(t, "fresh.kinds", kinds, experiment.Kinds())
}

func TestFreshShareIsOfAllPoints(t *testing.T) {
	games := []*broodv1.Game{{Scored: 9}, {Scored: 3, Conceded: 1}, {}, {Scored: 0, Conceded: 2}}
	test := soccerTrials{}.summarise(&broodv1.EvaluateResponse{Games: games}, 1, 4)
	// 3 of 6 points, in games with the shares 0.75 and 0, and one without a goal.
	if test.GetFitness() != 0.5 || test.GetTrials() != 3 || math.Abs(test.GetDeviation()-0.75/math.Sqrt2) > 1e-15 {
		t.Errorf("got %v", test)
	}
}
