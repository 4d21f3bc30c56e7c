package schedule

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// longestError is as much of a worker's error as is kept.
const longestError = 8 << 10

func (s *Scheduler) receiveResult(w *worker, result *broodv1.Result) {
	at := slices.IndexFunc(w.leases, func(l *lease) bool { return l.id == result.BatchId })
	if at < 0 {
		// Never leased, or answered before: either way there is nothing to give back.
		s.counts.ResultsRejected++
		s.Logger.Warn("rejected a result for work that the worker does not hold", "worker", w.hello.Name, "batch", result.BatchId)
		return
	}
	l := w.leases[at]
	if err := checkResult(l, result); err != nil {
		s.counts.ResultsRejected++
		s.Logger.Error("rejected a malformed result, and dropped its worker", "worker", w.hello.Name, "result", err)
		s.drop(w, lost, status.Errorf(codes.FailedPrecondition, "this worker sent a malformed result: %v", err))
		return
	}
	w.leases = slices.Delete(w.leases, at, at+1)
	switch {
	case l.revoked:
		if len(result.Outputs) > 0 {
			s.counts.ResultsLate++
		}
	case result.Returned:
		s.abandon(l, returned)
	case result.Error != "":
		s.receiveError(l, result.Error)
	default:
		if err := l.batch.pool.CheckDescriptors(result.Outputs); err != nil {
			s.receiveError(l, err.Error())
		} else if err := s.pinVersion(l.batch.pool, result); err != nil {
			s.receiveError(l, err.Error())
		} else {
			s.accept(l, result)
		}
	}
}

func checkResult(l *lease, result *broodv1.Result) error {
	if l.revoked || result.Returned || result.Error != "" {
		return nil
	}
	b := l.batch
	if len(result.Outputs) != len(b.tasks) {
		return fmt.Errorf("%d outputs for %d inputs", len(result.Outputs), len(b.tasks))
	}
	const year = 365 * 24 * 3600
	if !(result.Seconds >= 0 && result.Seconds < year) {
		return fmt.Errorf("a time of %v seconds", result.Seconds)
	}
	for i, t := range b.tasks {
		if err := b.pool.Check(t.step.Inputs[t.index], result.Outputs[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scheduler) receiveError(l *lease, message string) {
	pl := l.batch.pool
	if s.now.Sub(pl.lastErrorTime) > time.Second {
		s.Logger.Warn("a batch failed", "experiment", pl.experiment.Name, "worker", l.worker.hello.Name, "error", message)
	}
	pl.lastError, pl.lastErrorTime = fmt.Sprintf("worker %s: %.*s", l.worker.hello.Name, longestError, message), s.now
	s.abandon(l, errored)
}

// pinVersion holds an external evaluator to the first version that it reported.
func (s *Scheduler) pinVersion(pl *pool, result *broodv1.Result) error {
	e, reported := pl.experiment, result.EvaluatorVersion
	pinned := e.EvaluatorVersions[pl.Evaluator]
	switch {
	case pl.BuiltIn() || reported == pinned:
	case pinned == "":
		versions := map[string]string{pl.Evaluator: reported}
		maps.Copy(versions, e.EvaluatorVersions)
		e.EvaluatorVersions = versions
		s.saveExperiment(e)
	case reported != "" || slices.ContainsFunc(result.Outputs, pl.Answered):
		return fmt.Errorf("evaluator %s reports version %q, but the experiment is pinned to version %q: "+
			"put that version back and restart its workers, or start anew with --set name=…", pl.Evaluator, reported, pinned)
	}
	return nil
}

func (s *Scheduler) accept(l *lease, result *broodv1.Result) {
	w, b := l.worker, l.batch
	took := time.Duration(result.Seconds * float64(time.Second))
	b.pool.observe(w, took, len(b.tasks))
	w.evaluations, w.busy = w.evaluations+uint64(len(b.tasks)), w.busy+took
	if delay := max(0, s.now.Sub(l.since)-took); l.behind == 0 && (w.delay == 0 || delay < w.delay) {
		w.delay = delay // the least, since the rest is the worker's own slowness
	}
	s.penalizeOutrun(l)
	s.withdrawBatch(b, l)
	if b.audit != nil {
		s.compare(b, answer{w, result.Outputs})
		return
	}
	b.pool.experiment.served += took - b.charged
	s.maybeAudit(b, answer{w, result.Outputs})
	for i, t := range b.tasks {
		if !t.closed() {
			s.record(b.pool, t, result.Outputs[i], w.machine, took/time.Duration(len(b.tasks)))
		}
	}
}
