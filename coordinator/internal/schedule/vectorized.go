package schedule

import (
	"bytes"

	"github.com/brood/brood/internal/join"
)

// A vectorised evaluator takes as long for one genome as for a full request. Timing alone would make its tasks seem
// slow and keep its batches small, so each worker says how many tasks fill a request.

func (w *worker) noteFullRequest(pl *pool, tasks int) {
	// A worker reports 1 while its evaluator starts again after a crash.
	if tasks > 1 && !pl.BuiltIn() {
		w.fullRequests[pl.RequestKey] = tasks
	}
}

// leastBatch returns the number of tasks below which a batch takes the worker no less time.
func (w *worker) leastBatch(pl *pool) int {
	if pl.BuiltIn() {
		return pl.LeastBatch(w.lanes)
	}
	return max(1, w.fullRequests[pl.RequestKey])
}

// noteOutputs learns how large an evaluator's answers are, which arrays can make far larger than its genomes.
func (pl *pool) noteOutputs(outputs [][]byte) {
	for i := 0; !pl.BuiltIn() && i < len(outputs); i++ {
		pl.outputSize = max(pl.outputSize, len(outputs[i]))
	}
}

// inFullRequests rounds a batch of the first n waiting tasks to whole requests, as far as one message holds them.
// A request ends early where the tasks' own parameters change.
func (w *worker) inFullRequests(pl *pool, waiting []task, n, inputSize int) int {
	if pl.BuiltIn() {
		return min(n, len(waiting))
	}
	parameters := func(at int) []byte {
		input := waiting[at].step.Inputs[waiting[at].index]
		return input[min(pl.GenomeSize, len(input)):]
	}
	full, end := w.leastBatch(pl), 0
	for end < len(waiting) {
		next := end + 1
		for next < min(end+full, len(waiting)) && bytes.Equal(parameters(next), parameters(end)) {
			next++
		}
		if end > 0 && next > n {
			break
		}
		end = next
	}
	return min(end, join.MaxMessage*3/4/(max(inputSize, pl.outputSize)+16))
}
