package schedule

import (
	"bytes"
	"testing"

	"github.com/brood/brood/coordinator/internal/plan"
	"github.com/brood/brood/pkg/problem"
)

func TestABatchIsRoundedToWholeRequests(t *testing.T) {
	pl := &pool{Condition: &plan.Condition{Traits: problem.Traits{Evaluator: "sim", GenomeSize: 1}}}
	w := &worker{fullRequests: map[string]int{pl.RequestKey: 4}}
	for _, c := range []struct {
		inputs  string // a byte of genome, and its parameters
		n, want int
	}{
		{"0 1 2 3 4 5 6 7 8", 1, 4}, {"0 1 2 3 4 5 6 7 8", 7, 4}, {"0 1 2 3 4 5 6 7 8", 8, 8}, {"0 1", 1, 2},
		{"0a 1b 2c 3d 4e", 1, 1}, {"0a 1b 2c 3d 4e", 3, 3}, {"0a 1a 2b 3b 4b", 1, 2}, {"0a 1a 2b 3b 4b", 5, 5},
	} {
		st := &step{Tasks: plan.Tasks{Inputs: bytes.Fields([]byte(c.inputs))}}
		var waiting []task
		for i := range st.Inputs {
			waiting = append(waiting, task{step: st, index: i})
		}
		if got := w.inFullRequests(pl, waiting, c.n, 2); got != c.want {
			t.Errorf("%d of %s become %d, want %d", c.n, c.inputs, got, c.want)
		}
	}
}
