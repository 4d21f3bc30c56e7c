package live

import (
	"slices"
	"testing"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/search"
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
