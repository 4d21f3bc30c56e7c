package schedule

import (
	"fmt"
	"slices"

	"github.com/brood/brood/coordinator/internal/store"
)

// An answer is one worker's outputs for a batch.
type answer struct {
	worker  *worker
	outputs [][]byte
}

// An audit holds the answer that was used, while another worker does the batch again.
type audit = answer

// maybeAudit has every so-manieth batch done again. Built-in work is sampled by worker, since a
// machine may be at fault; external work by condition, since the evaluator may be.
func (s *Scheduler) maybeAudit(b *batch, used answer) {
	pl := b.pool
	if s.Audit == 0 || pl.experiment.errand != nil {
		return
	}
	credit := &used.worker.unaudited
	if pl.Evaluator != builtIn {
		if slices.Contains(pl.experiment.Warnings, notAFunction(pl.Evaluator)) {
			return
		}
		credit = &pl.unaudited
	}
	again := &batch{pool: pl, tasks: b.tasks, audit: &used}
	if *credit = min(1, *credit+s.Audit); *credit < 1 || len(s.auditors(again)) == 0 {
		return
	}
	*credit = 0
	pl.experiment.audits++
	s.audits = append(s.audits, again)
}

// auditors returns the workers whose second answer would say most: those on other machines, or else
// other processes. An external evaluator's randomness shows on a lone worker too.
func (s *Scheduler) auditors(b *batch) []*worker {
	author, evaluator := b.audit.worker, b.pool.Evaluator
	for _, suits := range []func(*worker) bool{
		func(w *worker) bool { return w.machine != author.machine },
		func(w *worker) bool { return w != author },
		func(*worker) bool { return evaluator != builtIn },
	} {
		if found := slices.DeleteFunc(slices.Clone(s.workers), func(w *worker) bool { return !w.offers(evaluator) || !suits(w) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// leaseAudits hands out audits before other work, so that a fault is found before it spreads.
func (s *Scheduler) leaseAudits() {
	if len(s.audits) == 0 {
		return
	}
	waiting := s.audits
	s.audits = nil
	var unchecked []*batch
	for i, b := range waiting {
		const considered = 4 // in one call; hundreds wait when a fleet joins at once
		if i >= considered {
			s.audits = append(s.audits, waiting[i:]...)
			break
		}
		auditors := s.auditors(b)
		depth := 1
		if b.pool.quick() {
			depth = 2
		}
		at := slices.IndexFunc(auditors, func(w *worker) bool { return len(w.leases) < depth*w.threads })
		switch {
		case len(auditors) == 0:
			unchecked = append(unchecked, b)
		case at < 0:
			s.audits = append(s.audits, b)
		default:
			s.lease(auditors[at], b)
		}
	}
	for _, b := range unchecked {
		s.endAudit(b)
	}
	if len(s.audits) > 0 && len(s.audits) < len(waiting) {
		s.wakeBy(s.now)
	}
}

func (s *Scheduler) endAudit(b *batch) {
	b.pool.experiment.audits--
	s.finishIfDone(b.pool.experiment)
}

// compare sets an audit's answer beside the one that was used. If they differ, the coordinator
// evaluates the task a third time, with the plain model.
func (s *Scheduler) compare(b *batch, second answer) {
	s.counts.Audits++
	pl, first := b.pool, *b.audit
	at := 0
	for at < len(b.tasks) && pl.Same(first.outputs[at], second.outputs[at]) {
		at++
	}
	if at == len(b.tasks) {
		s.endAudit(b)
		return
	}
	s.counts.Disagreements++
	if pl.Evaluator != builtIn {
		s.warn(pl.experiment, notAFunction(pl.Evaluator))
		s.endAudit(b)
		return
	}
	condition, t := pl.Condition, b.tasks[at]
	var reference []byte
	s.spawn(func(store.Ledger) (err error) {
		reference, err = condition.Reference(t.step.Seeds[t.index], t.step.Inputs[t.index])
		return err
	}, func(err error) {
		defer s.endAudit(b)
		if err != nil {
			s.fail(pl.experiment, fmt.Sprintf("workers %s and %s disagree, and a third evaluation failed: %v",
				first.worker.hello.Name, second.worker.hello.Name, err))
			return
		}
		for _, a := range []answer{first, second} {
			if !condition.Same(a.outputs[at], reference) {
				s.shutOut(a.worker.machine, fmt.Sprintf("its worker %s (kernel %s) gave a wrong result for experiment %s",
					a.worker.hello.Name, a.worker.hello.Kernel, pl.experiment.Name))
			}
		}
	})
}

func notAFunction(evaluator string) string {
	return "not reproducible: evaluator " + evaluator + " is not a function of its input. " +
		"It gave two results for one genome and seed; draw all its randomness from the seed"
}

// shutOut drops a faulty machine's workers, and restarts every replication that used their results.
// This is the one case in which committed results change.
func (s *Scheduler) shutOut(m *machine, fault string) {
	if known := s.machines[m.Name]; known != nil {
		m = known // its workers may have left and come back
	}
	if m.Fault != "" {
		return
	}
	number := s.number(m)
	m.Fault = fault
	s.saveMachine(m)
	s.Logger.Error(m.shutOutNotice())
	for _, w := range slices.Clone(s.workers) {
		if w.machine == m {
			s.drop(w, handedBack, m.refusal())
		}
	}
	for _, e := range s.experiments {
		s.restartTouched(e, m.Name, number)
	}
	s.cancelBatches(func(b *batch) bool { return b.audit != nil && b.audit.worker.machine == m })
	s.urgent = true
}

func (s *Scheduler) restartTouched(e *experiment, name string, machine int) {
	touched := 0
	for _, pl := range e.pools {
		for _, r := range pl.replications {
			if !r.touchedBy(machine) {
				continue
			}
			if touched++; e.checkModel() == nil {
				s.restart(r)
			}
		}
		pl.purge()
	}
	switch {
	case touched == 0:
	case e.checkModel() != nil:
		s.warn(e, fmt.Sprintf("%d replications hold results of the faulty machine %s, and this build cannot compute them again", touched, name))
	default:
		s.warn(e, fmt.Sprintf("%d replications started again, because they held results of the faulty machine %s", touched, name))
		e.forecast = forecast{}
		s.reopen(e)
	}
}
