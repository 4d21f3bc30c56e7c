package coordinator_test

import (
	"context"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/brood/brood/coordinator"
	broodv1 "github.com/brood/brood/proto/brood/v1"
	"github.com/brood/brood/worker"
)

// bowl is a sphere without noise. Its first gene is its behaviour.
func bowl(_ context.Context, r worker.Request) (worker.Answer, error) {
	x, y := r.Genome[0], r.Genome[1]
	return worker.Answer{Fitness: float64(x*x) + float64(y*y), Metrics: map[string]float64{"first": x}}, nil
}

// extended runs an experiment with each of the overrides in turn. It checks that it ends as one does that is given
// only the last, and returns its status and generations after each, by replication.
func (l *lab) extended(name, search string, sets ...string) (statuses []*broodv1.ExperimentStatus, histories [][2][]*broodv1.Generation) {
	text := "{replications: 2, evolution: {evaluator: sphere, genome: {reals: 2}, direction: minimize, " + search + "}}"
	l.submit(text, "name="+name+"-direct", sets[len(sets)-1])
	for _, set := range sets {
		l.submit(text, "name="+name, set)
		l.finish(name)
		var history [2][]*broodv1.Generation
		for _, row := range l.rows(name, broodv1.Table_TABLE_HISTORY) {
			history[row.Replication] = append(history[row.Replication], row.GetGeneration())
		}
		e := l.status(name).Experiments[0]
		if rows := uint64(len(history[0]) + len(history[1])); e.Done != rows || e.Total != rows || e.Conditions[0].FinishedReplications != 2 {
			l.t.Errorf("with %d rows, the status is %v", rows, e)
		}
		statuses, histories = append(statuses, e), append(histories, history)
	}
	if got, want := l.finish(name), l.finish(name+"-direct"); got != want {
		l.t.Errorf("%s has the digest %s when it is extended, and else %s", name, got, want)
	}
	if diff := cmp.Diff(l.rows(name+"-direct", broodv1.Table_TABLE_ARCHIVE), l.rows(name, broodv1.Table_TABLE_ARCHIVE), protocmp.Transform()); diff != "" {
		l.t.Errorf("the archive of %s (-direct +extended):\n%s", name, diff)
	}
	return statuses, histories
}

func bowlLab(t *testing.T) *lab {
	t.Parallel()
	l := newLab(t).start(coordinator.Config{})
	l.offer(bowl)
	return l
}

func TestAHarderTargetExtendsARun(t *testing.T) {
	statuses, histories := bowlLab(t).extended("target", "optimizer: cma-es", "evolution.target=0.01", "evolution.target=1e-6")
	for i, target := range []float64{0.01, 1e-6} {
		if e := statuses[i]; !e.MayEndEarly || e.Conditions[0].GetReachedTarget() != 2 {
			t.Errorf("at the target %v, the status is %v", target, e)
		}
		for _, rows := range histories[i] {
			if first := slices.IndexFunc(rows, func(g *broodv1.Generation) bool { return g.Best <= target }); first != len(rows)-1 {
				t.Errorf("generation %d of %d is the first to reach %v", first, len(rows), target)
			}
		}
	}
}

func TestALargerBudgetExtendsARunWhosePopulationGrows(t *testing.T) {
	_, histories := bowlLab(t).extended("budget", "optimizer: cma-es", "evolution.evaluations=100", "evolution.evaluations=1500")
	for _, rows := range histories[0] {
		if len(rows) != 17 { // The population is 4 + ⌊3 ln 2⌋ = 6, and 17 × 6 is the first multiple from 100.
			t.Errorf("100 evaluations gave %d generations", len(rows))
		}
	}
	for _, rows := range histories[1] {
		last, before := rows[len(rows)-1].Evaluations, rows[len(rows)-2].Evaluations
		if before >= 1500 || last < 1500 || last-before < 12 {
			t.Errorf("the last two generations end at %d and %d evaluations", before, last)
		}
	}
}

func TestAnArchiveComesBackFromTheStore(t *testing.T) {
	l := bowlLab(t)
	l.extended("novelty", "optimizer: novelty, population: 20, parents: 5, descriptor: [first]", "evolution.generations=3", "evolution.generations=6")
	statuses, _ := l.extended("grid", "optimizer: map-elites, population: 10, descriptor: [first], archive: {cells: [50], ranges: [[-5, 5]]}",
		"evolution.generations=3", "evolution.generations=6")
	cells, coverage := len(l.rows("grid", broodv1.Table_TABLE_ARCHIVE)), statuses[1].Conditions[0].Series[0]
	if coverage.Name != "coverage" || cells == 0 || int(100*coverage.Value+0.5) != cells {
		t.Errorf("%d of 100 cells are stored, and the status has %v", cells, coverage)
	}
}
