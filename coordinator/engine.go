package coordinator

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/coordinator/internal/schedule"
	"github.com/brood/brood/coordinator/internal/store"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// flushTimeout keeps a stop within the 30 s that Kubernetes gives.
const flushTimeout = 20 * time.Second

var errStopping = status.Error(codes.Unavailable, "the coordinator is stopping")

// An engine gives the scheduler a clock, a disk, streams and cores. The goroutine that has an event runs
// the scheduler under a lock, so that a result need not pass to another goroutine. Nothing blocks while the lock is held.
type engine struct {
	ledger     store.Ledger
	committing sync.WaitGroup
	closed     chan struct{}

	mu        sync.Mutex
	scheduler *schedule.Scheduler
	serial    uint64
	outboxes  map[schedule.WorkerID]*outbox
	callers   map[schedule.Request]chan<- schedule.Reply
	// jobs has a queue for each experiment, so that one whose breeding takes seconds holds up no other.
	jobs  map[uint64]*jobQueue
	alarm *time.Timer
	// alarmAt is when the alarm rings, or zero if it is not set.
	alarmAt time.Time
}

// A jobQueue holds the jobs that wait for one of its runners, of which there is at most one a core.
type jobQueue struct {
	waiting, loads []*schedule.Job
	runners        int
}

func (q *jobQueue) put(job *schedule.Job) {
	if job.Loads {
		q.loads = append(q.loads, job)
	} else {
		q.waiting = append(q.waiting, job)
	}
}

// take returns nil if no job waits.
func (q *jobQueue) take() (job *schedule.Job) {
	for _, list := range []*[]*schedule.Job{&q.waiting, &q.loads} {
		if len(*list) > 0 {
			job, (*list)[0], *list = (*list)[0], nil, (*list)[1:]
			break
		}
	}
	return job
}

func newEngine(config schedule.Config, ledger store.Ledger) (*engine, error) {
	scheduler, err := schedule.New(config, ledger, time.Now())
	if err != nil {
		return nil, err
	}
	e := &engine{
		ledger: ledger, scheduler: scheduler, closed: make(chan struct{}), jobs: map[uint64]*jobQueue{},
		outboxes: map[schedule.WorkerID]*outbox{}, callers: map[schedule.Request]chan<- schedule.Reply{},
	}
	e.alarm = time.AfterFunc(time.Hour, e.wake)
	e.wake()
	return e, nil
}

func (e *engine) wake() { e.do(func(*schedule.Scheduler) { e.alarmAt = time.Time{} }) }

// do gives the scheduler an event, and carries out what follows. After close it does nothing.
func (e *engine) do(event func(*schedule.Scheduler)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	select {
	case <-e.closed:
		return
	default:
	}
	now := time.Now()
	e.scheduler.Tick(now)
	event(e.scheduler)
	d := e.scheduler.Decide()
	for _, send := range d.Sends {
		e.outboxes[send.Worker].put(send.Message)
	}
	for _, drop := range d.Drops {
		e.outboxes[drop.Worker].end <- drop.Reason
	}
	for _, reply := range d.Replies {
		e.callers[reply.Request] <- reply
		delete(e.callers, reply.Request)
	}
	if change := d.Commit; change != nil {
		e.committing.Go(func() {
			err := e.ledger.Commit(*change)
			e.do(func(s *schedule.Scheduler) { s.Committed(err) })
		})
	}
	for _, job := range d.Jobs {
		e.enqueue(job)
	}
	if e.alarmAt.IsZero() || d.Wake.Before(e.alarmAt) {
		e.alarmAt = d.Wake
		e.alarm.Reset(d.Wake.Sub(now))
	}
}

func (e *engine) enqueue(job *schedule.Job) {
	q := e.jobs[job.Experiment]
	if q == nil {
		q = new(jobQueue)
		e.jobs[job.Experiment] = q
	}
	if q.runners >= runtime.GOMAXPROCS(0) {
		q.put(job)
		return
	}
	q.runners++
	go e.run(q, job)
}

// run does a job, and those that wait after it.
func (e *engine) run(q *jobQueue, job *schedule.Job) {
	for job != nil {
		done := job
		done.Run(e.ledger)
		job = nil
		e.do(func(s *schedule.Scheduler) {
			s.Done(done)
			if job = q.take(); job != nil {
				return
			}
			if q.runners--; q.runners == 0 {
				delete(e.jobs, done.Experiment)
			}
		})
	}
}

// call makes a request, and waits for its reply.
func (e *engine) call(ctx context.Context, ask func(*schedule.Scheduler, schedule.Request)) (schedule.Reply, error) {
	replies := make(chan schedule.Reply, 1)
	var request schedule.Request
	e.do(func(s *schedule.Scheduler) {
		e.serial++
		request = schedule.Request(e.serial)
		e.callers[request] = replies
		ask(s, request)
	})
	select {
	case reply := <-replies:
		return reply, reply.Err
	case <-e.closed:
		return schedule.Reply{}, errStopping
	case <-ctx.Done():
		e.do(func(s *schedule.Scheduler) { s.Withdraw(request) })
		return schedule.Reply{}, status.FromContextError(ctx.Err()).Err()
	}
}

// join adds a worker, whose messages are put in box until leave.
func (e *engine) join(hello *broodv1.Hello, box *outbox) (id schedule.WorkerID, err error) {
	err = errStopping
	e.do(func(s *schedule.Scheduler) {
		e.serial++
		id = schedule.WorkerID(e.serial)
		if err = s.Join(id, hello); err == nil {
			e.outboxes[id] = box
		}
	})
	return id, err
}

func (e *engine) leave(id schedule.WorkerID) {
	e.do(func(s *schedule.Scheduler) { s.Lost(id) })
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.outboxes, id)
}

func (e *engine) snapshot() schedule.Snapshot {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.scheduler.Snapshot()
}

// flush hands out no more work, and commits what is finished.
func (e *engine) flush() error {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	if _, err := e.call(ctx, (*schedule.Scheduler).Stop); err != nil {
		return errors.New("the latest progress was not stored, and will be computed again: " + status.Convert(err).Message())
	}
	return nil
}

// close waits for the commit that is under way. It does not wait for jobs, which may be long and change nothing.
func (e *engine) close() {
	e.mu.Lock()
	close(e.closed)
	e.alarm.Stop()
	e.mu.Unlock()
	e.committing.Wait()
}
