package schedule_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/brood/brood/coordinator/internal/store"
)

func TestAnAuditDoesNotWaitForAnotherExperimentsEvaluation(t *testing.T) {
	slow, small := sums("hours", 3*time.Hour, 136, 1, 4, 1), scenarios()[0].short
	c := newCluster(t, 1, 0.02)
	c.addNode(1, "sum")
	c.must(submit(slow))
	c.runFor(time.Second)
	c.addNode(1)
	c.must(submit(small))
	// Its 160 evaluations take 6.4 s.
	if took := c.finish(small); took > 15*time.Second {
		t.Errorf("the small experiment took %v", took)
	}
}

func TestAuditsDoNotPileUpOnASmallMachine(t *testing.T) {
	s := sums("lopsided", 100*time.Millisecond, 144, 10, 100, 10)
	run := func(audit float64) time.Duration {
		c := newCluster(t, 1, audit)
		c.addNode(64, "sum")
		c.addNode(1, "sum").slowdown = 5
		c.must(submit(s))
		return c.finish(s)
	}
	if audited, unaudited := run(0.02), run(0); audited > unaudited+10*time.Second {
		t.Errorf("it takes %v with audits, and %v without", audited, unaudited)
	}
}

func TestASmallExperimentKeepsItsThreadWhileItBreeds(t *testing.T) {
	slow, small := sums("minutes", 2*time.Minute, 152, 1, 40, 1), sums("brief", time.Millisecond, 160, 1, 10, 20)
	for _, threads := range []int{1, 3} {
		c := newCluster(t, 1, 0)
		c.addNode(threads, "sum")
		c.must(submit(slow))
		c.runFor(3 * time.Minute)
		c.must(submit(small))
		// It waits once for a free thread, and not once a generation.
		if took := c.finish(small); took > time.Minute+time.Second {
			t.Errorf("on %d threads the small experiment took %v", threads, took)
		}
		c.runUntil(2*time.Hour, func() bool { return c.ledger.holds(slow) })
	}
}

func TestFreshTrialsNeedNoDisk(t *testing.T) {
	s := sums("cramped", 10*time.Millisecond, 128, 2, 20, 30)
	c := newCluster(t, 1, 0)
	c.addNode(1, "sum")
	c.must(submit(s))
	c.ledger.full = true
	c.runFor(2 * time.Second)
	trials := evaluate(s.Conditions[0])
	if reply := c.call(trials.request); reply.Err != nil || !trials.kept(reply) {
		t.Errorf("on a full disk the reply is %v", reply)
	}
}

func TestOnlyAFullDiskIsSaidToNeedRoom(t *testing.T) {
	s := sums("cramped", 10*time.Millisecond, 128, 2, 20, 30)
	for cause, needsRoom := range map[error]bool{errDiskFull: true, store.ErrDamaged: false, store.ErrLocked: false} {
		c := newCluster(t, 1, 0)
		c.ledger.full, c.ledger.refusal = true, fmt.Errorf("brood.db: %w", cause)
		for _, text := range []string{c.call(submit(s)).Err.Error(), c.coordinator.Snapshot().StoreTrouble} {
			if !strings.Contains(text, cause.Error()) || strings.Contains(text, "room") != needsRoom {
				t.Errorf("after %q the user reads %q", cause, text)
			}
		}
	}
}

func TestTheTimeLeftCountsDownThroughLongGenerations(t *testing.T) {
	short, long := sums("steady", time.Minute, 168, 1, 10, 6), sums("steady", time.Minute, 168, 1, 10, 12)
	c := newCluster(t, 1, 0)
	c.addNode(1, "sum")
	c.must(submit(short))
	check := func(at, want time.Duration) {
		t.Helper()
		c.runFor(at - c.now)
		left := c.coordinator.Snapshot().Experiments[short.Name].SecondsLeft
		if left == nil {
			t.Errorf("after %v there is no estimate", at)
		} else if math.Abs(*left-want.Seconds()) > 5 {
			t.Errorf("after %v the estimate is %.0f s, want %v", at, *left, want)
		}
	}
	check(11*time.Minute, 49*time.Minute)
	check(19*time.Minute, 41*time.Minute)
	c.must(submit(long))
	check(25*time.Minute, 95*time.Minute)
}

func TestOnlyAWindowOfReplicationsIsInMemory(t *testing.T) {
	s := sums("crowded", 10*time.Millisecond, 176, 30, 10, 2)
	c := newCluster(t, 1, 0)
	c.setWindow(40)
	c.addNode(1000, "sum")
	c.must(submit(s))
	most := 0
	c.runUntil(time.Minute, func() bool {
		most = max(most, c.coordinator.Snapshot().Experiments[s.Name].Leased)
		return c.ledger.holds(s)
	})
	if most != 40 {
		t.Errorf("at most %d tasks were leased at once, want the window's 40", most)
	}
}

func TestCallersAreToldOfAHungDisk(t *testing.T) {
	s := sums("cramped", 10*time.Millisecond, 128, 2, 20, 30)
	c := newCluster(t, 1, 0)
	c.latency = 5 * time.Minute
	for _, r := range []request{submit(s), steer(s, paused)} {
		if err := c.call(r).Err; err == nil || !strings.Contains(err.Error(), "check the store's disk") {
			t.Errorf("the caller is told %v", err)
		}
	}
	c.latency = time.Millisecond
	c.await(s, paused)
}
