package controller

import (
	"strings"
	"testing"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func TestTheCFileDescribesTheInputsOfEveryTask(t *testing.T) {
	e := must(experiment.Source{Text: []byte(`
name: two
evolution:
  robots: 2
  tasks:
    - {name: near, sensors: {neighbours: 2, neighbour_range: 100}, variables: [{name: age, each_cycle: 0.01, sensed: true}],
       walls: &walls [{points: [[0, 0], [400, 0], [0, 400], [0, 0]]}], zones: [{fitness: [age]}]}
    - {name: far, sensors: {neighbours: 2, neighbour_range: 300}, variables: [{name: age, start: 0.5, sensed: true}],
       walls: *walls, zones: [{fitness: [age]}]}`)}.Resolve())
	genome := must(e.Conditions[0].Search.Resume(search.Replication{}, search.Checkpoint{})).Ask(1).Inputs[0]
	file := string(must(must(New(results.New(e), champion.Champion{Generation: &broodv1.Generation{Champion: genome}})).C()))
	for _, want := range []string{
		`In "near", a sector reads the nearness of the nearest robot or object in it: 1 - gap / 100 mm`,
		`In "far", a sector reads the nearness of the nearest robot or object in it: 1 - gap / 300 mm`,
		`In "near", your program keeps age, from 0 to 1, for BROOD_SENSED_AGE. It starts at 0, and each cycle adds 0.01.`,
		`In "far", your program keeps age, from 0 to 1, for BROOD_SENSED_AGE. It starts at 0.5.`,
	} {
		if !strings.Contains(file, want) {
			head, _, _ := strings.Cut(file, "#define")
			t.Errorf("no %q in:\n%s", want, head)
		}
	}
}
