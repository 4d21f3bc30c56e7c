package live

import (
	"slices"
	"testing"
	"testing/synctest"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/results/resultstest"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func TestASweptOrIdleLimitIsNotOffered(t *testing.T) {
	for text, want := range map[string][]limit{
		"{name: a, replications: 2, soccer: {games: 7}}":                                                                       {{"Replications", search.Limit{Key: "replications", Value: 2}}, {"Games", search.Limit{Key: "soccer.games", Value: 7}}},
		"{name: a, replications: 2, evolution: {}, sweep: [{generations: [1], hidden: [0]}, {generations: [2], hidden: [1]}]}": {{"Replications", search.Limit{Key: "replications", Value: 2}}},
		"{name: a, replications: 2, evolution: {evaluations: 500}}": {
			{"Replications", search.Limit{Key: "replications", Value: 2}}, {"Evaluations", search.Limit{Key: "evolution.evaluations", Value: 500}},
		},
	} {
		e, err := experiment.Source{Name: "test", Text: []byte(text)}.Resolve()
		if err != nil {
			t.Fatal(err)
		}
		if got := limits(results.New(e)); !slices.Equal(got, want) {
			t.Errorf("%s has the limits %v, want %v", text, got, want)
		}
	}
}

func TestAFigurePlaysNoTournamentForEachNewRow(t *testing.T) {
	tab := views[slices.IndexFunc(views, func(v view) bool { return v.Name == "figure" })]
	for keys, follows := range map[string]bool{"": true, "task: pursuit, groups: {predator: {}, prey: {}}": false} {
		synctest.Test(t, func(t *testing.T) { // The clock stands still.
			s := resultstest.New(t, "{name: a, evolution: {"+keys+"}}")
			s.Status.State = broodv1.State_STATE_RUNNING
			s.Evolve(0, 0, 1)
			before := tab.version(s.Open())
			s.Evolve(0, 1, 1)
			if got := tab.version(s.Open()) != before; got != follows {
				t.Errorf("{%s}: a new row redraws the figure: %t, want %t", keys, got, follows)
			}
		})
	}
}
