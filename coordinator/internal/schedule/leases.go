package schedule

import (
	"fmt"
	"slices"
	"time"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

const (
	// suspectLosses is how often a task may be lost before it is suspected of killing workers.
	suspectLosses  = 3
	longestBackOff = time.Minute
)

// A batch is tasks of one pool that travel together. Several workers may hold it; the first answer wins.
type batch struct {
	pool  *pool
	tasks []task
	// leases are the live ones, the first holder's first.
	leases []*lease
	// charged is what its experiment's fair share has paid for it.
	charged time.Duration
	// audit is set if the batch only checks an earlier answer.
	audit *audit
	// probe is set if the batch only checks its worker.
	probe *check
}

// isCheck says that no step waits for the batch.
func (b *batch) isCheck() bool { return b.audit != nil || b.probe != nil }

func (b *batch) isRecheck() bool { return b.audit != nil && b.audit.thread > 0 }

// size is the number of evaluations by which the batch's time is estimated.
func (b *batch) size() int {
	if span := b.tasks[0].step.span; span != nil {
		return span.evaluations
	}
	return len(b.tasks)
}

// A lease is one worker's hold on a batch.
type lease struct {
	id     uint64
	batch  *batch
	worker *worker
	since  time.Time
	// behind is how long the batches ahead of it should take.
	behind time.Duration
	// thread is the one that answered it.
	thread uint32
	// revoked says that its answer no longer matters.
	revoked bool
}

// An ending is how a lease ends without outputs.
type ending int

const (
	returned ending = iota
	lost
	errored
)

func (s *Scheduler) lease(w *worker, b *batch) {
	s.serial++
	l := &lease{id: s.serial, batch: b, worker: w, since: s.now}
	if !w.idle() {
		for _, ahead := range w.leases {
			l.behind += ahead.batch.pool.pace.of(ahead.batch.size()) / time.Duration(w.threads)
		}
	}
	w.leases, b.leases = append(w.leases, l), append(b.leases, l)
	s.watchForStraggling(l)

	message := &broodv1.Batch{
		Id: l.id, Spans: b.pool.hasSpans(), Shared: sharedFor(w, b), Ticket: ticketFor(w, b),
		Inputs: make([][]byte, len(b.tasks)), Seeds: make([]uint64, len(b.tasks)),
	}
	for i, t := range b.tasks {
		message.Inputs[i], message.Seeds[i] = t.step.Inputs[t.index], t.step.Seeds[t.index]
	}
	if c := b.probe; c != nil {
		message.Thread, message.Restart = c.thread, c.restart
	} else if b.audit != nil {
		message.Thread = b.audit.thread
	}
	if parts := b.tasks[0].step.Parts; message.Shared != nil && parts == nil {
		message.Inputs = nil
	} else if message.Shared != nil {
		for i, t := range b.tasks {
			message.Inputs[i] = parts[t.index]
		}
	}
	if message.ConditionHash = b.pool.Hash; !w.conditions[b.pool.Hash] {
		w.conditions[b.pool.Hash], message.Condition = true, b.pool.Wire
	}
	s.send(w, &broodv1.WorkResponse{Message: &broodv1.WorkResponse_Batch{Batch: message}})
}

// withdrawBatch takes a batch off the workers: it was answered by winner, or is not needed if that is nil.
func (s *Scheduler) withdrawBatch(b *batch, winner *lease) {
	for _, l := range b.leases {
		if l != winner {
			l.revoked = true
			s.send(l.worker, &broodv1.WorkResponse{Message: &broodv1.WorkResponse_Revoke{Revoke: &broodv1.Revoke{BatchId: l.id}}})
		}
	}
	b.leases = nil
	switch {
	case b.probe != nil:
		b.probe.batch = nil
	case b.audit == nil:
		b.pool.leased -= len(b.tasks)
	}
}

// cancelBatches revokes the leased batches, and drops the waiting audits, that match.
func (s *Scheduler) cancelBatches(match func(*batch) bool) {
	for _, w := range s.workers {
		for _, l := range w.leases {
			if b := l.batch; !l.revoked && match(b) {
				s.withdrawBatch(b, nil)
				if b.audit != nil {
					s.closeAudit(b)
				}
			}
		}
	}
	s.audits = slices.DeleteFunc(s.audits, func(b *batch) bool {
		if match(b) {
			s.closeAudit(b)
			return true
		}
		return false
	})
}

// abandon ends a lease that gave no outputs. Its tasks wait again, unless another worker holds them.
func (s *Scheduler) abandon(l *lease, how ending) {
	if l.revoked {
		return
	}
	switch how {
	case lost:
		s.counts.LeasesLost++
	case returned:
		s.counts.LeasesReturned++
	case errored:
	}
	b := l.batch
	b.leases = slices.DeleteFunc(b.leases, func(other *lease) bool { return other == l })
	if len(b.leases) > 0 {
		s.watchForStraggling(b.leases[len(b.leases)-1])
		return
	}
	s.withdrawBatch(b, nil)
	switch {
	case b.probe != nil:
		s.continueCheck(b.probe)
	case b.audit == nil && b.pool.hasSpans():
		s.splitSpan(b.tasks[0].step)
	case b.audit == nil:
		s.requeue(b, how)
	case how == returned:
		s.audits = append(s.audits, b)
	default: // an audit is not worth the retries that real work gets
		s.endAudit(b)
	}
}

// requeue has a batch's tasks wait again. Those that may have caused trouble are leased one by one.
func (s *Scheduler) requeue(b *batch, how ending) {
	pl := b.pool
	s.contest(pl)
	for _, t := range b.tasks {
		if t.closed() {
			continue
		}
		met := t.trouble()
		if how == lost {
			met.losses++
			t.setTrouble(met)
		}
		switch {
		case how != errored && met.losses >= suspectLosses:
			backOff := min(longestBackOff, time.Second<<min(met.losses-suspectLosses, 10))
			pl.addRetry(retry{task: t, notBefore: s.now.Add(backOff)})
		case len(met.failures) > 0:
			pl.addRetry(retry{task: t})
		default:
			pl.requeued = append(pl.requeued, t)
		}
	}
}

func (t task) describe() string {
	r := t.step.replication
	if r == nil {
		return fmt.Sprintf("evaluation %d", t.index)
	}
	return fmt.Sprintf("%s (%s)", r.pool.Describe(r.progress.Rows, t.index), r)
}
