package schedule

import (
	"slices"
	"time"
)

const (
	// longestBatch keeps messages few and lanes full. More would lose more to a pre-emption.
	longestBatch = 200 * time.Millisecond
	// sharedBatch takes its place while experiments compete, since each step of a small one waits
	// for the batches that are ahead of it.
	sharedBatch = 25 * time.Millisecond
	// shortestBatch is the least work that is worth a message.
	shortestBatch = 2 * time.Millisecond
	// slowTask is the time from which a round trip no longer matters, while a task that is held ahead
	// may leave another thread idle for long.
	slowTask = time.Second
	// The most that one batch may hold, well within gRPC's limit in both directions.
	mostTasks = 2048
	mostBytes = 2 << 20
)

// A round is what one call of dispatch knows about the work at hand.
type round struct {
	// pools are those with waiting tasks.
	pools []*pool
	// breeding are those of quick tasks that will have more in a moment.
	breeding []*pool
	// load is the estimated time of all tasks, waiting or leased, by evaluator.
	load map[string]time.Duration
	// competitors counts the experiments with any work.
	competitors int
}

// longestBatch is the most time that a batch for a worker should take.
func (r *round) longestBatch(w *worker) time.Duration {
	if r.competitors > 1 {
		return min(longestBatch, max(sharedBatch, 2*w.delay))
	}
	return longestBatch
}

// dispatch fills idle threads first, then gives each thread a batch to hold while it computes.
// Threads that stay idle repeat overdue batches.
func (s *Scheduler) dispatch() {
	s.reviewFailures()
	s.leaseProbes()
	s.leaseAudits()
	// Most events free no thread, and a look at a thousand conditions costs more than they do.
	if !slices.ContainsFunc(s.workers, func(w *worker) bool { return w.idle() || w.mayHoldAhead() }) {
		return
	}
	if r := s.newRound(); len(r.pools) > 0 {
		for _, depth := range []int{1, 2} {
			for more := true; more; {
				more = false
				for _, w := range s.workers {
					if len(w.leases) < depth*w.threads && len(r.pools) > 0 && s.serve(w, r) {
						more = true
					}
				}
			}
		}
	}
	s.repeatStragglers()
}

func (s *Scheduler) newRound() *round {
	r := &round{load: map[string]time.Duration{}}
	paused := s.storeIsBehind() // but not evaluation requests, which store nothing
	for _, e := range s.experiments {
		if !s.advances(e) || paused && e.request == nil {
			continue
		}
		active, spans := false, 0
		for _, pl := range e.pools {
			switch tasks := pl.waiting() + pl.leased; {
			case tasks == 0:
			case pl.hasSpans():
				spans += tasks
			default:
				r.load[pl.Evaluator] += pl.pace.of(tasks)
			}
			if pl.waiting() > 0 && !s.holdsBack(pl) {
				r.pools = append(r.pools, pl)
			}
			if pl.jobs > 0 && pl.quick() {
				r.breeding = append(r.breeding, pl)
			}
			active = active || s.threadsFor(pl) > 0
		}
		if active {
			r.competitors++
		}
		r.load[""] += time.Duration(spans) * longestBatch
	}
	s.competing = r.competitors > 1
	return r
}

// serve leases a worker one batch, of the experiment that has had the least, and there of the
// replication that is furthest behind. It says whether there was any.
func (s *Scheduler) serve(w *worker, r *round) bool {
	if !w.idle() && !w.mayHoldAhead() {
		return false
	}
	var best *pool
	for _, pl := range r.pools {
		if (best == nil || s.goesBefore(pl, best)) && s.mayServe(w, pl, r) {
			best = pl
		}
	}
	// Slow work waits for a free thread, and nothing may take its turn, or no thread would ever be free.
	if best == nil || !best.quick() && (!w.idle() || s.keptFor(w, best, r)) {
		return false
	}
	if s.greet(w, best) {
		return true
	}
	b := &batch{pool: best}
	if at := s.dueRetry(w, best); at >= 0 {
		s.counts.TasksLeasedAlone++
		b.tasks = []task{best.retries[at].task}
		best.retries = slices.Delete(best.retries, at, at+1)
	} else if best.hasSpans() {
		b.tasks, best.queue = best.queue[:1:1], best.queue[1:]
		s.sizeSpan(w, best, b.tasks[0].step, r)
	} else {
		n, front := s.batchSize(w, best, r), best.front()
		b.tasks, *front = (*front)[:n:n], (*front)[n:]
	}
	if best.waiting() == 0 {
		r.pools = slices.DeleteFunc(r.pools, func(pl *pool) bool { return pl == best })
	}
	best.leased += len(b.tasks)
	e := best.experiment
	s.fairTime = max(s.fairTime, e.served)
	b.charged = max(shortestBatch, best.pace.of(b.size()))
	e.served = s.fairTime + b.charged
	s.lease(w, b)
	return true
}

// keptFor says that the worker has the last free thread for an experiment that is between two steps,
// and whose turn comes before slow's. Otherwise each of its steps would wait for a slow task.
func (s *Scheduler) keptFor(w *worker, slow *pool, r *round) bool {
	return len(w.leases) == w.threads-1 && slices.ContainsFunc(r.breeding, func(pl *pool) bool {
		return pl.experiment.served < slow.experiment.served && w.accepts(pl) &&
			!slices.ContainsFunc(s.workers, func(other *worker) bool { return other != w && other.idle() && other.accepts(pl) })
	})
}

// quick says that the pool's tasks are known to be short enough to hold ahead.
func (pl *pool) quick() bool { return pl.pace.seconds < pl.pace.tasks*slowTask.Seconds() }

func (s *Scheduler) mayServe(w *worker, pl *pool, r *round) bool {
	if !w.accepts(pl) {
		return false
	}
	// A worker that was outrun holds up a step only while the others have nothing else to do.
	if s.now.Before(w.sitOutUntil) && s.share(pl, r) < longestBatch && s.threadsFor(pl) > w.threads {
		s.wakeBy(w.sitOutUntil)
		return false
	}
	return pl.queued() > 0 || s.dueRetry(w, pl) >= 0
}

// dueRetry returns the place of the first retry that a worker may take now, or -1.
func (s *Scheduler) dueRetry(w *worker, pl *pool) int {
	for i, r := range pl.retries {
		if r.notBefore.After(s.now) {
			break
		}
		if s.mayRetry(w, pl, r.task) {
			return i
		}
	}
	return -1
}

func (s *Scheduler) goesBefore(a, b *pool) bool {
	if a.experiment != b.experiment {
		return a.experiment.served < b.experiment.served
	}
	first, second := a.nextStep(), b.nextStep()
	if first.span == nil && second.span == nil && first.progress != second.progress {
		return first.progress < second.progress
	}
	return first.serial < second.serial
}

func (pl *pool) nextStep() *step {
	if len(pl.retries) > 0 {
		return pl.retries[0].step
	}
	return (*pl.front())[0].step
}

// share is the batch time that gives every thread two batches of the work that there is.
func (s *Scheduler) share(pl *pool, r *round) time.Duration {
	return r.load[pl.Evaluator] / time.Duration(2*s.threadsFor(pl))
}

func (s *Scheduler) batchSize(w *worker, pl *pool, r *round) int {
	n := 1
	if pace := pl.paceOn(w); pace.known() {
		target := max(shortestBatch, min(s.share(pl, r), r.longestBatch(w)))
		n = int((target + pace.of(1)/2) / pace.of(1))
		// A few timings say little, and a batch cannot be split once it is out.
		n = min(n, int(4*pl.pace.tasks)+w.lanes)
	}
	threads := s.threadsFor(pl)
	n = max(n, min(pl.LeastBatch(w.lanes), (pl.queued()+pl.leased+threads-1)/threads))
	front := *pl.front()
	first := front[0]
	size := len(first.step.Inputs[first.index])
	n = w.inFullRequests(pl, front, min(n, mostTasks, mostBytes/(size+1)), size)
	for first.step.Shared != nil && n > 1 && front[n-1].step != first.step {
		n-- // A batch has one shared input.
	}
	return max(n, 1)
}
