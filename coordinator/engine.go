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
	background sync.WaitGroup
	closed     chan struct{}

	mu        sync.Mutex
	scheduler *schedule.Scheduler
	serial    uint64
	outboxes  map[schedule.WorkerID]*outbox
	callers   map[schedule.Request]chan<- schedule.Reply
	// jobs wait for one of the runners, of which there is at most one a core.
	jobs    []*schedule.Job
	runners int
	alarm   *time.Timer
	// alarmAt is when the alarm rings, or zero if it is not set.
	alarmAt time.Time
}

func newEngine(config schedule.Config, ledger store.Ledger) (*engine, error) {
	scheduler, err := schedule.New(config, ledger, time.Now())
	if err != nil {
		return nil, err
	}
	e := &engine{
		ledger: ledger, scheduler: scheduler, closed: make(chan struct{}),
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
		e.background.Go(func() {
			err := e.ledger.Commit(*change)
			e.do(func(s *schedule.Scheduler) { s.Committed(err) })
		})
	}
	for e.jobs = append(e.jobs, d.Jobs...); len(e.jobs) > 0 && e.runners < runtime.GOMAXPROCS(0); e.runners++ {
		job := e.nextJob()
		e.background.Go(func() { e.run(job) })
	}
	if e.alarmAt.IsZero() || d.Wake.Before(e.alarmAt) {
		e.alarmAt = d.Wake
		e.alarm.Reset(d.Wake.Sub(now))
	}
}

func (e *engine) nextJob() (job *schedule.Job) {
	job, e.jobs[0], e.jobs = e.jobs[0], nil, e.jobs[1:]
	return job
}

// run does a job, and those that wait after it.
func (e *engine) run(job *schedule.Job) {
	for job != nil {
		done := job
		done.Run(e.ledger)
		job = nil
		e.do(func(s *schedule.Scheduler) {
			s.Done(done)
			if len(e.jobs) > 0 {
				job = e.nextJob()
			} else {
				e.runners--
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

// close waits for the jobs and the commit that are under way.
func (e *engine) close() {
	e.mu.Lock()
	close(e.closed)
	e.alarm.Stop()
	e.mu.Unlock()
	e.background.Wait()
}
