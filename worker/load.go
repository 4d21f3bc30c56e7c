package worker

import (
	"context"
	"sync"
	"time"
)

// A load follows how many threads are busy. Time counts as it passes, so that a batch of an hour shows as an
// hour of work and not as a spike at its end.
type load struct {
	mu      sync.Mutex
	busy    int
	changed time.Time
	total   time.Duration // of all threads, up to changed
}

func newLoad() *load { return &load{changed: time.Now()} }

func (l *load) add(threads int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	l.total += time.Duration(l.busy) * now.Sub(l.changed)
	l.busy, l.changed = l.busy+threads, now
}

func (l *load) busySeconds() float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return (l.total + time.Duration(l.busy)*time.Since(l.changed)).Seconds()
}

// idleFor returns how long no thread has been busy.
func (l *load) idleFor() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.busy > 0 {
		return 0
	}
	return time.Since(l.changed)
}

// awaitIdle returns true once no thread has been busy for limit, and false if ctx ends first.
func (l *load) awaitIdle(ctx context.Context, limit time.Duration) bool {
	for idle := l.idleFor(); idle < limit; idle = l.idleFor() {
		if !sleep(ctx, limit-idle) {
			return false
		}
	}
	return true
}

// sleep returns false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
