package report

import (
	"strings"
	"testing"

	"github.com/brood/brood/cli/internal/analysis/results/resultstest"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

const twoFloors = "{name: a, replications: 5, evolution: {" + evaluator + "}, sweep: {parameters.floor: [pavé, sand]}}"

func captionOf(t *testing.T, s *resultstest.Store, series ...string) string {
	t.Helper()
	_, caption, err := Figure(t.Context(), s.Open(), FigureOptions{Conditions: []int{0, 1}, Series: series})
	if err != nil {
		t.Fatal(err)
	}
	return caption
}

func TestACaptionCountsTheReplicationsThatItShows(t *testing.T) {
	for begun, want := range map[[2]int]string{
		{1, 1}: "With one replication there is no spread to show. The experiment is unfinished. Each condition shows 1 of its 5 replications.",
		{3, 2}: meansCaption + " The experiment is unfinished. Each condition shows from 2 to 3 of its 5 replications.",
		{5, 5}: meansCaption + " The experiment is unfinished. Each condition has 5 replications.",
	} {
		s := resultstest.New(t, twoFloors)
		s.Status.State = broodv1.State_STATE_PAUSED
		for condition, n := range begun {
			for replication := range n {
				s.Evolve(condition, replication, 1, 2)
			}
		}
		if got := captionOf(t, s); got != want {
			t.Errorf("with %v begun, the caption is %q", begun, got)
		}
	}
}

func TestACaptionSaysWhichBarsBelongToWhichSeries(t *testing.T) {
	s := resultstest.New(t, twoFloors)
	for i := range 10 {
		// The best spans many powers of ten, and so gets medians. The mean and the worst stay 0.
		s.Evolve(i%2, i/2, 1e-9, 1e-6, 1e-3, 1, 1e3)
	}
	want := "Best fitness: " + mediansCaption + " Mean fitness and Worst fitness: " + meansCaption
	if got := captionOf(t, s, "mean", "worst"); !strings.HasPrefix(got, meansCaption) {
		t.Errorf("two series alike have the caption %q", got)
	}
	if got := captionOf(t, s, "best", "mean", "worst"); !strings.HasPrefix(got, want) {
		t.Errorf("the caption is %q, want %q", got, want)
	}
}
