package schedule

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/brood/brood/coordinator/internal/plan"
)

// A pool is the waiting work of one condition, over all its replications.
type pool struct {
	*plan.Condition
	experiment   *experiment
	replications []*replication
	// A condition with a Spanned has a second pool, for its spans. Each of the two points to the other.
	spanned, split *pool
	// stateSize is that of its replications' checkpoints, or 0 until one has been loaded.
	stateSize int
	// outputSize is that of the largest output of its evaluator so far.
	outputSize int
	// proposed is the size of the latest step that a user's own optimiser has proposed, or 0.
	proposed int
	// heldUp says that replications wait for its first timing.
	heldUp bool
	// claimable says that workers may have gone on with its tasks while the coordinator was away.
	claimable bool
	// queue is in the order of its steps' progress.
	queue []task
	// requeued tasks came back from a worker, and go before the queue. Putting them at its front would copy it.
	requeued []task
	// retries are leased one by one. They are in the order of their times.
	retries []retry
	// leased counts its tasks that workers hold.
	leased int
	// loaded counts the tasks in a step of its replications that are in memory.
	loaded int
	// jobs counts its replications that are being loaded or advanced.
	jobs int
	// pace is the whole fleet's. That of spans is counted by their evaluations.
	pace pace
	// untimedRepeats counts the batches that were repeated before any had been timed.
	untimedRepeats int
	// auditCredit is the credit towards the next audit of an external evaluator.
	auditCredit float64
	// lastError is the latest that a worker reported: lastErrorWorker, at lastErrorTime.
	lastError       string
	lastErrorWorker WorkerID
	lastErrorTime   time.Time
}

// A task is one evaluation of a step.
type task struct {
	step  *step
	index int
}

func (t task) closed() bool { return t.step.closed || t.trouble().rankedLast }

// A retry is a task that may be the cause of the trouble that it met.
type retry struct {
	task
	notBefore time.Time
}

// queued counts the waiting tasks that may share a batch.
func (pl *pool) queued() int { return len(pl.requeued) + len(pl.queue) }

func (pl *pool) waiting() int { return pl.queued() + len(pl.retries) }

// enqueue puts a step's tasks behind those of the replications that are no further on.
func (pl *pool) enqueue(st *step, tasks []task) {
	at := sort.Search(len(pl.queue), func(i int) bool { return pl.queue[i].step.progress > st.progress })
	pl.queue = slices.Insert(pl.queue, at, tasks...)
}

// front returns the list from which the next batch is taken.
func (pl *pool) front() *[]task {
	if len(pl.requeued) > 0 {
		return &pl.requeued
	}
	return &pl.queue
}

func (pl *pool) addRetry(r retry) {
	// Among equal times the newest goes first, so that a task that always fails is found out soon.
	at, _ := slices.BinarySearchFunc(pl.retries, r.notBefore, func(other retry, t time.Time) int { return other.notBefore.Compare(t) })
	pl.retries = slices.Insert(pl.retries, at, r)
}

// purge drops the tasks of closed steps.
func (pl *pool) purge() {
	pl.queue = slices.DeleteFunc(pl.queue, task.closed)
	pl.requeued = slices.DeleteFunc(pl.requeued, task.closed)
	pl.retries = slices.DeleteFunc(pl.retries, retry.closed)
}

// A pace is a fading average of the time that a task takes. Since it weighs batches by their tasks,
// a fleet's pace follows its throughput, and one slow worker moves it little.
type pace struct{ seconds, tasks float64 }

func (p *pace) observe(took time.Duration, tasks int) {
	const fade = 0.7
	p.seconds, p.tasks = fade*p.seconds+took.Seconds(), fade*p.tasks+float64(tasks)
}

func (p *pace) known() bool { return p.tasks > 0 }

// of returns the time that so many tasks should take, or 0 if none has been timed.
func (p *pace) of(tasks int) time.Duration {
	if !p.known() {
		return 0
	}
	return max(1, time.Duration(float64(tasks)*p.seconds/p.tasks*float64(time.Second)))
}

// paceOn returns a worker's own pace on the pool, or else the fleet's.
func (pl *pool) paceOn(w *worker) *pace {
	if own := w.pace[pl]; own != nil {
		return own
	}
	return &pl.pace
}

func (pl *pool) observe(w *worker, took time.Duration, tasks int) {
	pl.pace.observe(took, tasks)
	if twin := cmp.Or(pl.spanned, pl.split); twin != nil {
		twin.pace = pl.pace
	}
	if w.pace[pl] == nil {
		const remembered = 256 // so that ended experiments do not pile up
		if len(w.pace) >= remembered {
			clear(w.pace)
		}
		w.pace[pl] = new(pace)
	}
	w.pace[pl].observe(took, tasks)
}
