package schedule

import (
	"fmt"
	"slices"
)

// This file decides when a task is to blame for its failures. A worker whose evaluator lacks a library or a licence
// fails every task, so a failure counts only once its worker has gone on to answer something else. health.go deals
// with the workers that never do.

const (
	// mostErrors is how often a task may give an error before its experiment fails.
	mostErrors = 3
	// witnessesNeeded is how many workers must fail a task, if so many can try it.
	witnessesNeeded = 2
)

// trouble records what went wrong with a task.
type trouble struct {
	losses   int
	failures []*failure
	// rankedLast says that the task's output is a failure, and that no other answer matters.
	rankedLast bool
}

// A failure is one worker's failed attempt at a task.
type failure struct {
	pool *pool
	task task
	// worker is a name, so that a worker that reconnects is not taken for a second one.
	worker string
	// output is what stands for the task if it ranks last. It is nil after an error.
	output []byte
	// shared says that the error was that of a whole batch, in which another task may have caused it.
	shared bool
	cause  string
	// serial is the scheduler's at the time. An answer to any later lease confirms the failure.
	serial    uint64
	confirmed bool
}

func (t task) trouble() trouble { return t.step.trouble[t.index] }

func (t task) setTrouble(met trouble) {
	if t.step.trouble == nil {
		t.step.trouble = map[int]trouble{}
	}
	t.step.trouble[t.index] = met
}

// addFailure records that a worker failed a task of a lease.
func (s *Scheduler) addFailure(l *lease, t task, output []byte, cause string) *failure {
	f := &failure{
		pool: l.batch.pool, task: t, worker: l.worker.hello.Name, output: output,
		shared: output == nil && len(l.batch.tasks) > 1, cause: cause, serial: s.serial,
	}
	met := t.trouble()
	met.failures = append(met.failures, f)
	t.setTrouble(met)
	return f
}

// discard takes back a failure that can never be confirmed.
func (f *failure) discard() {
	if met := f.task.trouble(); len(met.failures) > 0 {
		met.failures = slices.DeleteFunc(met.failures, func(other *failure) bool { return other == f })
		f.task.setTrouble(met)
	}
}

// attempts counts a worker's failures of the task, and says whether it has failed the task for certain.
func (t task) attempts(w *worker) (count int, tried bool) {
	for _, f := range t.trouble().failures {
		switch {
		case f.worker != w.hello.Name:
		case f.output != nil: // The worker has already made all its tries.
			return mostErrors, true
		default:
			count, tried = count+1, tried || !f.shared
		}
	}
	return count, tried
}

// hasUntriedWorker says whether some worker that could take the task has yet to try it.
func (s *Scheduler) hasUntriedWorker(pl *pool, t task) bool {
	return slices.ContainsFunc(s.workers, func(w *worker) bool {
		_, tried := t.attempts(w)
		return !tried && w.accepts(pl)
	})
}

// mayRetry says whether a worker may take a task that is waiting. Workers that have not tried it go first.
func (s *Scheduler) mayRetry(w *worker, pl *pool, t task) bool {
	count, tried := t.attempts(w)
	return count < mostErrors && (!tried || !pl.hasAnswer() || !s.hasUntriedWorker(pl, t))
}

// judge ranks a task last, or fails its experiment, if enough confirmed failures show that the task is at fault.
func (s *Scheduler) judge(pl *pool, t task) {
	if t.closed() {
		return
	}
	var ranked, errors []*failure
	for _, f := range t.trouble().failures {
		switch {
		case !f.confirmed:
		case f.output != nil:
			ranked = append(ranked, f)
		default:
			errors = append(errors, f)
		}
	}
	agree := func(failures []*failure) bool {
		witnesses := map[string]bool{}
		for _, f := range failures {
			if !f.shared {
				witnesses[f.worker] = true
			}
		}
		return len(witnesses) >= witnessesNeeded || len(witnesses) > 0 && !s.hasUntriedWorker(pl, t)
	}
	switch {
	case agree(ranked):
		s.rankLast(pl, t, ranked[0].output)
	case len(errors) >= mostErrors && agree(errors):
		s.fail(pl.experiment, describeFailures(t.describe(), len(errors), errors[len(errors)-1].cause))
	}
}

func describeFailures(what string, count int, lastCause string) string {
	if count == 1 {
		return fmt.Sprintf("%s failed on %s", what, lastCause)
	}
	return fmt.Sprintf("%s failed %d times, last on %s", what, count, lastCause)
}

func (s *Scheduler) rankLast(pl *pool, t task, output []byte) {
	s.counts.TasksRankedLast++
	s.record(pl, t, output, nil, 0)
	t.setTrouble(trouble{rankedLast: true})
	if at := slices.IndexFunc(pl.retries, func(r retry) bool { return r.task == t }); at >= 0 {
		pl.retries = slices.Delete(pl.retries, at, at+1)
		return
	}
	s.cancelBatches(func(b *batch) bool {
		return b.pool == pl && !b.isCheck() && !slices.ContainsFunc(b.tasks, func(t task) bool { return !t.closed() })
	})
}
