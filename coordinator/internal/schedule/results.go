package schedule

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/pkg/probe"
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
	w.leases, l.thread = slices.Delete(w.leases, at, at+1), result.Thread
	if result.Seconds > 0 { // A claimed batch began before its lease.
		w.busy += time.Duration(min(result.Seconds, s.now.Sub(l.since).Seconds()) * float64(time.Second))
	}
	switch {
	case l.revoked:
		if len(result.Outputs) > 0 {
			s.counts.ResultsLate++
		}
	case result.Oversize > 0:
		// No task is at fault. They go out again, in batches whose results fit.
		pl := l.batch.pool
		pl.outputSize = max(pl.outputSize, int(min(result.Oversize, math.MaxInt32))/len(l.batch.tasks))
		s.abandon(l, errored)
	case result.Returned:
		s.abandon(l, returned)
	case result.Error != "":
		s.receiveError(l, result.Error)
	default:
		if !l.batch.pool.BuiltIn() {
			s.noteProcess(l, result)
		}
		s.receiveOutputs(l, result)
	}
}

// receiveOutputs takes a well-formed result when it arrives, and again after it has been held.
func (s *Scheduler) receiveOutputs(l *lease, result *broodv1.Result) {
	pl := l.batch.pool
	err := pl.CheckMetrics(result.Outputs)
	if err == nil {
		err = pl.checkVersion(result)
		pl.evaluator().outdated = err != nil
	}
	if err != nil {
		s.receiveError(l, err.Error())
	} else if !s.hold(l, result) {
		s.accept(l, result)
	}
}

func checkResult(l *lease, result *broodv1.Result) error {
	if l.revoked || result.Returned || result.Oversize > 0 || result.Error != "" {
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
	s.counts.Errors++
	pl, cause := l.batch.pool, l.describe(message)
	if !l.batch.isCheck() {
		if s.now.Sub(pl.lastErrorTime) > time.Second {
			s.Logger.Warn("a batch failed", "experiment", pl.experiment.Name, "worker", l.worker.hello.Name, "error", message)
		}
		pl.lastError, pl.lastErrorWorker, pl.lastErrorTime = cause, l.worker.id, s.now
	}
	s.receiveFailures(l, make([][]byte, len(l.batch.tasks)), cause)
}

// describe joins a worker's name to what it said of a lease.
func (l *lease) describe(message string) string {
	return fmt.Sprintf("worker %s: %.*s", l.worker.hello.Name, longestError, message)
}

// receiveFailures ends a lease in which no task was answered. Whoever else holds the batch goes on with it.
func (s *Scheduler) receiveFailures(l *lease, outputs [][]byte, cause string) {
	switch b := l.batch; {
	case b.probe != nil:
		s.checkFailed(l, cause)
	case b.audit != nil || b.pool.hasSpans():
		s.trackHealth(l.worker, b.pool).recheck = b.pool.evaluator().latest
	default:
		var failures []*failure
		for i, t := range b.tasks {
			if !t.closed() {
				failures = append(failures, s.addFailure(l, t, outputs[i], cause))
			}
		}
		s.noteFailures(l, failures)
	}
	s.abandon(l, errored)
}

// checkVersion holds an external evaluator to the first version that it reported. Probes see only where they land.
func (pl *pool) checkVersion(result *broodv1.Result) error {
	e, reported := pl.experiment, result.EvaluatorVersion
	pinned := e.EvaluatorVersions[pl.Evaluator]
	if pinned == "" || reported == pinned || probe.GivesWay(pinned, reported) ||
		reported == "" && !slices.ContainsFunc(result.Outputs, pl.Answered) { // The program crashed.
		return nil
	}
	what := "the experiment"
	if e.request != nil && e.request.source == nil {
		what = "this series of calls"
	}
	return fmt.Errorf("evaluator %s reports version %q, but %s is pinned to version %q: put that version back and restart its workers, or %s",
		pl.Evaluator, reported, what, pinned, e.howToStartAnew())
}

// pinVersion keeps the version of a result that is believed.
func (s *Scheduler) pinVersion(pl *pool, result *broodv1.Result) {
	for e := pl.experiment; e != nil && result.EvaluatorVersion != ""; e = e.source() {
		if pinned := e.EvaluatorVersions[pl.Evaluator]; pinned == "" || probe.GivesWay(pinned, result.EvaluatorVersion) {
			versions := map[string]string{}
			maps.Copy(versions, e.EvaluatorVersions)
			versions[pl.Evaluator], e.EvaluatorVersions = result.EvaluatorVersion, versions
			s.saveExperiment(e)
		}
	}
}

func (s *Scheduler) accept(l *lease, result *broodv1.Result) {
	w, b, pl := l.worker, l.batch, l.batch.pool
	lastAnswer := len(b.tasks) - 1
	for lastAnswer >= 0 && !pl.Answered(result.Outputs[lastAnswer]) {
		lastAnswer--
	}
	if lastAnswer < 0 {
		s.receiveFailures(l, result.Outputs, l.describeFailure(result))
		return
	}
	took := time.Duration(result.Seconds * float64(time.Second))
	if pl.hasSpans() {
		b.tasks[0].step.span.evaluations = max(1, int(result.Evaluations))
	}
	pl.observe(w, took, b.size())
	s.unstarted, pl.heldUp = s.unstarted || pl.heldUp, false
	w.noteFullRequest(pl, int(result.EvaluatorBatch))
	pl.noteOutputs(result.Outputs)
	w.evaluations += uint64(b.size())
	if delay := max(0, s.now.Sub(l.since)-took); l.behind == 0 && (w.delay == 0 || delay < w.delay) {
		w.delay = delay // the least, since the rest is the worker's own slowness
	}
	s.penalizeOutrun(l)
	s.withdrawBatch(b, l)
	switch {
	case b.probe != nil:
		s.checkAnswered(l, result)
	case b.audit != nil:
		s.compare(b, answer{w, result.Outputs, result})
	default:
		if pl.hasSpans() {
			s.counts.Spans++
		}
		pl.experiment.served += took - b.charged
		s.pinVersion(pl, result)
		s.learn(l, result, lastAnswer)
		s.maybeAudit(b, answer{w, result.Outputs, result})
		s.recordOutputs(l, result, lastAnswer, took/time.Duration(len(b.tasks)))
		if h := w.healthFor(pl); h != nil && h.failedProbes == 0 {
			s.confirm(h, l.id, result.Thread)
		}
	}
}

// recordOutputs keeps the answers of a batch, and has its failures judged.
func (s *Scheduler) recordOutputs(l *lease, result *broodv1.Result, lastAnswer int, tookEach time.Duration) {
	pl, mayFail := l.batch.pool, l.batch.pool.MayFail
	var unconfirmed []*failure
	for i, t := range l.batch.tasks {
		switch output := result.Outputs[i]; {
		case t.closed():
		case !mayFail || pl.Answered(output):
			s.settleLeftovers(pl, t, output)
			s.recheckFailures(pl, t, l.worker)
			s.record(pl, t, output, l.worker.machine, tookEach)
		default:
			f := s.addFailure(l, t, output, l.describeFailure(result))
			pl.addRetry(retry{task: t})
			// A worker evaluates a batch in order, so a later answer in it confirms a failure.
			if f.confirmed = i < lastAnswer; f.confirmed {
				s.trackHealth(l.worker, pl)
				s.judge(pl, t)
			} else {
				unconfirmed = append(unconfirmed, f)
			}
		}
	}
	s.noteFailures(l, unconfirmed)
}

// describeFailure gives the cause of a result's failed outputs.
func (l *lease) describeFailure(result *broodv1.Result) string {
	return l.describe(result.Failure)
}
