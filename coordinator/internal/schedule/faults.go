package schedule

import (
	"fmt"
	"slices"

	"github.com/brood/brood/coordinator/internal/store"
)

// This file deals with a machine that an audit has shown to compute wrongly. The replications that hold its results
// are computed again in memory, and each replaces its stored rows in one commit once it has caught up with them.
// Until then the store shows which they are, so a coordinator that starts finds them again.

// A replacement is a replication's new results, while they are fewer than the stored ones.
type replacement struct {
	stored store.Progress
	update store.Update
}

// shutOut drops a faulty machine's workers, and has the built-in work that they had a part in done again.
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
		restarted, kept := s.restartTouched(e, number)
		if restarted > 0 {
			s.warn(e, fmt.Sprintf("%d of its replications started again, because they held results of the faulty machine %s", restarted, m.Name))
		}
		if kept > 0 && e.checkModel() != nil {
			s.warn(e, fmt.Sprintf("the faulty machine %s had a part in %d of its replications, which this build cannot compute again", m.Name, kept))
		} else if kept > 0 {
			s.warn(e, fmt.Sprintf("the faulty machine %s had a part in %d of its replications. They are kept, since the fault showed "+
				"in a built-in simulator: to be sure, run the file again with --set name=… and compare the digests", m.Name, kept))
		}
	}
	s.cancelBatches(func(b *batch) bool { return b.audit != nil && b.audit.worker.machine == m })
	for _, e := range s.experiments {
		s.finishIfDone(e) // It may have waited only for one of those audits.
	}
	s.urgent = true
}

// restartTouched restarts the replications that hold results of a machine. It keeps those of external evaluators,
// which the audit did not judge and which no worker may offer any more, and those of another version of the model.
func (s *Scheduler) restartTouched(e *experiment, machine int) (restarted, kept int) {
	for _, pl := range e.pools {
		for _, r := range pl.replications {
			switch {
			case !r.progress.TouchedBy(machine):
			case pl.BuiltIn() && e.checkModel() == nil:
				s.restart(r)
				restarted++
			default:
				kept++
			}
		}
		pl.purge()
	}
	if restarted > 0 {
		e.forecast = forecast{}
		s.reopen(e)
	}
	return restarted, kept
}

func (s *Scheduler) restart(r *replication) {
	s.counts.ReplicationsRestarted++
	r.unload()
	r.startReplacement()
	s.saveResults(r, store.Update{})
}

// startReplacement sends a replication back to its start in memory, and leaves the store as it is.
func (r *replication) startReplacement() {
	r.replacement = &replacement{stored: r.storedProgress(), update: store.Update{Reset: true}}
	r.setProgress(store.Progress{})
}

// storedProgress is the progress that goes with the updates that have been saved.
func (r *replication) storedProgress() store.Progress {
	if r.replacement != nil {
		return r.replacement.stored
	}
	return r.progress
}

// heldBack is what a replacement counts for in the window, since it keeps up to a record for each evaluation in memory.
func (r *replication) heldBack() int {
	if r.replacement == nil {
		return 0
	}
	return int(r.replacement.stored.Evaluations)
}

// saveResults saves what a replication has gained, unless that is still less than what it replaces.
func (s *Scheduler) saveResults(r *replication, update store.Update) {
	if next := r.replacement; next != nil {
		if next.update = merge(next.update, update); r.progress.Rows < next.stored.Rows && r.rowsLeft() > 0 {
			return
		}
		update, r.replacement = next.update, nil
		s.free(int(next.stored.Evaluations))
	}
	s.saveUpdate(r, update)
}

func (e *experiment) isBeingReplaced() bool {
	return slices.ContainsFunc(e.pools, func(pl *pool) bool {
		return slices.ContainsFunc(pl.replications, func(r *replication) bool { return r.replacement != nil })
	})
}
