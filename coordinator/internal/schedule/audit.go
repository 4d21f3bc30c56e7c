package schedule

import (
	"fmt"
	"slices"
	"time"

	"github.com/brood/brood/coordinator/internal/store"
)

// auditPatience is how long an audit waits for a free auditor, beyond the time of its own work. Without
// a limit, an auditor that is small or busy for hours would hold up an experiment that is otherwise done.
const auditPatience = 5 * time.Second

// An answer is one worker's outputs for a batch.
type answer struct {
	worker  *worker
	outputs [][]byte
}

// An audit holds the answer that was used, while another worker does the batch again.
type audit struct {
	answer
	// deadline is when it is given up, unless it has been leased.
	deadline time.Time
}

// maybeAudit has every so-manieth batch done again. Built-in work is sampled by worker, since a
// machine may be at fault; external work by condition, since the evaluator may be.
func (s *Scheduler) maybeAudit(b *batch, used answer) {
	pl := b.pool
	if s.Audit == 0 || pl.experiment.request != nil {
		return
	}
	credit := &used.worker.auditCredit
	if !pl.BuiltIn() {
		if slices.Contains(pl.experiment.Warnings, notAFunction(pl.Evaluator)) {
			return
		}
		credit = &pl.auditCredit
	}
	deadline := s.now.Add(auditPatience + 2*pl.pace.of(len(b.tasks)))
	again := &batch{pool: pl, tasks: b.tasks, audit: &audit{used, deadline}}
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
	author := b.audit.worker
	for _, suits := range []func(*worker) bool{
		func(w *worker) bool { return w.machine != author.machine },
		func(w *worker) bool { return w != author },
		func(*worker) bool { return !b.pool.BuiltIn() },
	} {
		if found := slices.DeleteFunc(slices.Clone(s.workers), func(w *worker) bool { return !b.pool.MetBy(w.offer) || !suits(w) }); len(found) > 0 {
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
	// Hundreds wait when a fleet joins at once, so each call looks at a few, and they take turns.
	const considered = 4
	before, n := len(s.audits), min(considered, len(s.audits))
	turn := s.audits[:n]
	s.audits = s.audits[n:]
	var unchecked []*batch
	for _, b := range turn {
		auditors := s.auditors(b)
		at := slices.IndexFunc(auditors, func(w *worker) bool { return w.idle() || b.pool.quick() && w.mayHoldAhead() })
		switch {
		case at >= 0:
			s.lease(auditors[at], b)
		case len(auditors) == 0 || s.now.After(b.audit.deadline):
			unchecked = append(unchecked, b)
		default:
			s.audits = append(s.audits, b)
		}
	}
	for _, b := range unchecked {
		s.endAudit(b)
	}
	if len(s.audits) > 0 && len(s.audits) < before {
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
	pl, first := b.pool, b.audit.answer
	at := 0
	for at < len(b.tasks) && pl.Same(first.outputs[at], second.outputs[at]) {
		at++
	}
	if at == len(b.tasks) {
		s.endAudit(b)
		return
	}
	s.counts.Disagreements++
	if !pl.BuiltIn() {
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
			s.drop(w, returned, m.refusal())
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
		s.warn(e, fmt.Sprintf("the faulty machine %s had a part in %d of its replications, which this build cannot compute again", name, touched))
	default:
		s.warn(e, fmt.Sprintf("%d of its replications started again, because they held results of the faulty machine %s", touched, name))
		e.forecast = forecast{}
		s.reopen(e)
	}
}
