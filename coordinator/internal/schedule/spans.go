package schedule

import (
	"time"

	"github.com/brood/brood/coordinator/internal/store"
)

// This file lets a worker take a span: several whole generations of a replication, which it breeds itself. A span is a
// step of one task, which waits in a pool of its own, so leases, stragglers and audits treat it like any other task.

const (
	// usualSpan is the time of a span while its experiment has the fleet to itself. One that is submitted waits for it.
	usualSpan = 500 * time.Millisecond
	// longestSpan bounds the work that a thread loses with its worker or its coordinator, which is half a span on average.
	longestSpan = 1500 * time.Millisecond
	// spanPerThread lengthens the spans of a large fleet, so that its coordinator gets no more answers than it can take.
	spanPerThread = 200 * time.Microsecond
	// mostGenerations bounds the size of a span's answer.
	mostGenerations = 50
	// taskBytes is about the memory that a task takes, by which a span counts in the window.
	taskBytes = 300
)

// A span is a replication's checkpoint, while it waits for a worker or a worker holds it.
type span struct {
	from store.Checkpoint
	// evaluations is the work that it was leased for or, once it is answered, the work that it took.
	evaluations int
}

// hasSpans says that the pool's tasks are spans.
func (pl *pool) hasSpans() bool { return pl.split != nil }

// mostGenerations is more for a span that carries an archive: its rows may be as many as the cells.
func (pl *pool) mostGenerations() int { return max(mostGenerations, pl.Cells) }

// spanTime is how long a span of a pool should take, if a batch may take so long.
func (s *Scheduler) spanTime(pl *pool, batchTime time.Duration) time.Duration {
	return min(longestSpan, max(batchTime, time.Duration(s.threadsFor(pl))*spanPerThread))
}

// suitsSpans says that a pool's replications could be spans, if their generations are short enough.
func (s *Scheduler) suitsSpans(pl *pool) bool {
	// Each thread needs one replication to work on, and one to hold ahead.
	return pl.AllowsSpans(pl.stateSize) && s.threadsFor(pl) > 0 && pl.experiment.unfinished >= 2*s.threadsFor(pl)-1
}

// awaitsTiming says that a pool's other replications should wait until the one in memory has shown how long an
// evaluation takes. Splitting all their first generations would keep the coordinator of a large fleet busy for long.
func (s *Scheduler) awaitsTiming(pl *pool) bool {
	return !pl.pace.known() && pl.loaded > 0 && s.suitsSpans(pl)
}

// takesSpan decides whether a replication's next step is a span, or a generation that is split among the workers.
func (s *Scheduler) takesSpan(r *replication) bool {
	pl, batchTime := r.pool, longestBatch
	if !pl.pace.known() || !s.suitsSpans(pl) {
		return false
	}
	if s.competing {
		batchTime = sharedBatch
	}
	// An archive travels there and back, which must take fewer genomes than splitting the span would.
	if 3*pl.spanned.Cells > min(int(s.spanTime(pl.spanned, batchTime)/pl.pace.of(1)), pl.spanned.mostGenerations()*r.width()) {
		return false
	}
	return pl.pace.of(r.width()) <= s.spanTime(pl.spanned, batchTime)
}

// openSpan makes a span the replication's step. It gets its length, and so its input, when it is leased.
func (s *Scheduler) openSpan(r *replication, from store.Checkpoint) {
	s.serial++
	st := &step{replication: r, serial: s.serial, span: &span{from: from}, outputs: make([][]byte, 1), missing: 1}
	r.setStep(st)
	r.pool.spanned.queue = append(r.pool.spanned.queue, task{step: st})
}

// sizeSpan gives a span that is about to be leased its number of generations.
func (s *Scheduler) sizeSpan(w *worker, pl *pool, st *step, round *round) {
	r := st.replication
	// Spans shorten towards an experiment's end, so that the threads finish together.
	share := pl.pace.of(pl.experiment.workLeft) / time.Duration(2*s.threadsFor(pl))
	longest := usualSpan
	if s.threadsFor(pl) == 1 {
		share = longestSpan
	}
	if round.competitors > 1 {
		longest = round.longestBatch(w)
	}
	target := s.spanTime(pl, min(share, longest))
	generations := max(1, min(int(target/pl.paceOn(w).of(r.width())), pl.mostGenerations(), r.rowsLeft()))
	st.Tasks, st.span.evaluations = pl.Span(r.key.Replication, st.span.from, generations), generations*r.width()
}

// splitSpan has the coordinator breed the next generation of a span that no worker holds. It is the answer to any
// trouble with a span, since only single evaluations can show whether a genome or a worker is at fault.
func (s *Scheduler) splitSpan(st *step) {
	if st.closed {
		return
	}
	s.counts.SpansSplit++
	r, from := st.replication, st.span.from
	r.setStep(&step{replication: r})
	s.resume(r, false, func(store.Ledger) (store.Checkpoint, error) { return from, nil })
}
