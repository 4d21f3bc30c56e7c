package schedule_test

import (
	"testing"
	"time"
)

// On a flat landscape, cma-es starts again and again with twice the population.
const growing = `{name: growing, replications: 12, evolution: {evaluator: sum, genome: {reals: 2}, parameters: {flat: true}, optimizer: cma-es, evaluations: 1000}}`

func TestPopulationsThatGrowStayNearTheWindow(t *testing.T) {
	s := newKnownExperiment(10*time.Millisecond, growing)
	rows := s.rows[s.Conditions[0].Hash][0]
	largest := int(rows[len(rows)-1].GetGeneration().Evaluations - rows[len(rows)-2].GetGeneration().Evaluations)
	const window = 12 * 6 // At first, all the replications fit.
	c := newCluster(t, 1, 0)
	c.setWindow(window)
	c.addNode(1000, "sum")
	c.must(submit(s))
	most := 0
	c.runUntil(time.Hour, func() bool {
		most = max(most, c.coordinator.Snapshot().Experiments[s.Name].Leased)
		return c.ledger.holds(s)
	})
	if 12*largest < 4*window || most > 2*window+2*largest {
		t.Errorf("with populations of up to %d and a window of %d, %d tasks were leased at once", largest, window, most)
	}
}
