package schedule_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/coordinator/internal/schedule"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// fragile is an experiment in which one genome in so many crashes everywhere, for each number given.
func fragile(crashOneIn string) *knownExperiment {
	return newKnownExperiment(time.Second, fmt.Sprintf(`{name: fragile, replications: 2, sweep: {parameters.crash_one_in: %s},
		evolution: {evaluator: sum, genome: {bits: 184}, population: 12, generations: 6, failed_rank_last: true}}`, crashOneIn))
}

func (c *cluster) resting() (names []string) {
	for _, w := range c.coordinator.Snapshot().Workers {
		if slices.Contains(w.Resting, "sum") {
			names = append(names, w.Name)
		}
	}
	return names
}

func TestBrokenWorkersChangeNothingWhateverOrderTheyJoinIn(t *testing.T) {
	for _, s := range []*knownExperiment{sums("strict", time.Second, 192, 2, 12, 6), fragile("[5]"), fragile("[1, 5]")} {
		for first := range 6 {
			for second := range first {
				c := newCluster(t, uint64(first), 0.02)
				c.must(submit(s))
				for i := range 6 {
					if n := c.addNode(2, "sum"); i == first || i == second {
						n.defect = crashes
					}
					c.runFor(time.Second)
				}
				c.finish(s)
				if got, want := c.resting(), []string{fmt.Sprint("node", second), fmt.Sprint("node", first)}; !slices.Equal(got, want) {
					t.Errorf("%s: %q are resting, want %q", s.Name, got, want)
				}
				if warnings := c.ledger.find(s.Name).Warnings; len(warnings) > 0 {
					t.Errorf("%s has the warnings %q", s.Name, warnings)
				}
			}
		}
	}
}

func TestWorkersThatBreakLaterChangeNothingAndComeBack(t *testing.T) {
	s := fragile("[5]")
	c := newCluster(t, 1, 0)
	c.addNode(1, "sum")
	a, b := c.addNode(1, "sum"), c.addNode(1, "sum")
	c.must(submit(s))
	c.runFor(5 * time.Second)
	a.defect, b.defect = crashes, crashes
	c.runFor(10 * time.Second)
	notices := strings.Join(c.coordinator.Snapshot().Resting, "\n")
	if len(c.resting()) != 2 || !strings.Contains(notices, "worker node1 is resting from evaluator sum") || !strings.Contains(notices, "libsim.so") {
		t.Errorf("the notices are %q", notices)
	}
	if own := c.coordinator.Snapshot().Experiments[s.Name].Resting; len(own) != 2 || c.warns(s, "tried again after an error") {
		t.Errorf("the experiment has the notices %q, or still warns of the errors", own)
	}
	a.defect, a.busy = nil, 0
	c.finish(s)
	if !slices.Equal(c.resting(), []string{"node2"}) || a.busy < 10*time.Second {
		t.Errorf("%q are resting, and the mended worker worked for %v", c.resting(), a.busy)
	}
}

func TestAGenomeThatCrashesEverywhereIsTriedOnTwoWorkers(t *testing.T) {
	s := fragile("[1, 5]")
	for workers, want := range map[int]int{1: 1, 6: 2} {
		c, tries := newCluster(t, 1, 0), map[uint64]int{}
		for range workers {
			c.addNode(1, "sum").tamper = func(b *broodv1.Batch, _ *broodv1.Result) {
				if b.ConditionHash == s.Conditions[0].Hash {
					tries[b.Seeds[0]]++
				}
			}
		}
		c.must(submit(s))
		c.finish(s)
		total := 0
		for seed, n := range tries {
			if total += n; n < want {
				t.Errorf("among %d workers, the genome of seed %d was tried by %d", workers, seed, n)
			}
		}
		if len(tries) != 144 || total > 2*want*len(tries) || len(c.resting()) > 0 {
			t.Errorf("among %d workers, %d genomes had %d tries, and %q are resting", workers, len(tries), total, c.resting())
		}
	}
}

func TestARestartWithOnlyCrashingGenomesLeftFinishes(t *testing.T) {
	healthy, both := fragile("[5]"), fragile("[5, 1]")
	for _, format := range []int{1, 2} {
		c := newCluster(t, 1, 0)
		c.addNode(1, "sum")
		c.must(submit(healthy))
		c.finish(healthy)
		c.crash()
		if format == 1 {
			c.ledger.experiments[0].Probes = nil
		}
		c.start()
		c.must(submit(both))
		c.finish(both)
	}
}

func TestAnEvaluatorThatAnswersNothingFailsQuicklyWithTheCause(t *testing.T) {
	for _, s := range []*knownExperiment{sums("strict", time.Second, 192, 2, 12, 6), fragile("[5, 7]")} {
		for only, limit := range map[string]time.Duration{"": 12 * time.Second, s.Name: time.Second} {
			c := newCluster(t, 1, 0)
			c.coordinator.Only = only
			for range 3 {
				c.addNode(2, "sum").defect = crashes
			}
			c.must(submit(s))
			took := c.await(s, failed)
			if cause := c.ledger.find(s.Name).Failure; took > limit || !strings.Contains(cause, "libsim.so") || c.ledger.rows(s.Name) > 0 {
				t.Errorf("%s failed after %v and %d rows, with %q", s.Name, took, c.ledger.rows(s.Name), cause)
			}
			c.nodes[1].defect = nil
			c.must(steer(s, running))
			c.finish(s)
		}
	}
}

func TestBrokenWorkersDoNotFailAnExperimentWhileItsHealthyOneIsReplaced(t *testing.T) {
	s := fragile("[5]")
	c := newCluster(t, 1, 0)
	healthy := c.addNode(1, "sum")
	c.addNode(1, "sum").defect = crashes
	c.must(submit(s))
	c.runFor(10 * time.Second)
	healthy.kill(3 * time.Minute)
	c.finish(s)
}

func TestFreshTrialsTellABadGenomeFromABrokenWorker(t *testing.T) {
	s := fragile("[5, 1]")
	c := newCluster(t, 1, 0)
	n := c.addNode(1, "sum")
	c.must(submit(s))
	c.finish(s)
	for _, condition := range s.Conditions {
		trials := evaluate(condition)
		n.defect = nil
		if reply := c.call(trials.request); reply.Err != nil || !trials.kept(reply) {
			t.Errorf("%s: the reply is %v", condition.Label, reply)
		}
		n.defect = crashes
		if err := c.call(trials.request).Err; status.Code(err) != codes.Aborted || !strings.Contains(err.Error(), "libsim.so") {
			t.Errorf("%s: a broken worker gives %v", condition.Label, err)
		}
	}
}

func TestHungWorkersHoldUpLittle(t *testing.T) {
	s := sums("strict", time.Second, 192, 2, 12, 6)
	c := newCluster(t, 1, 1)
	for range 4 {
		c.addNode(1, "sum").defect = &defect{after: time.Hour, timedOut: true}
	}
	c.addNode(4, "sum")
	c.must(submit(s))
	// Its 144 evaluations take 36 s on the healthy worker.
	if took := c.finish(s); took > 2*time.Minute {
		t.Errorf("it took %v", took)
	}
}

func TestAHungAuditDoesNotHoldUpTheEnd(t *testing.T) {
	s := sums("audited", time.Second, 200, 1, 4, 1)
	c := newCluster(t, 1, 0.02)
	n := c.addNode(4, "sum")
	c.must(submit(s))
	c.runFor(500 * time.Millisecond)
	n.defect = &defect{after: time.Hour, timedOut: true}
	if took := c.finish(s); took > 10*time.Second || c.coordinator.Snapshot().Counts.AuditsExpired == 0 {
		t.Errorf("it took %v: %s", took, c)
	}
}

func awaitAudits(s *knownExperiment) request {
	return func(to *schedule.Scheduler, id schedule.Request) { to.AwaitAudits(id, s.Name) }
}

func TestAFaultyMachinesResultsStayUntilTheyAreReplaced(t *testing.T) {
	robots, outside, later := scenarios()[0].short, scenarios()[1].short, scenarios()[2].short
	c := newCluster(t, 1, 1)
	liar := c.addNode(1, "sum")
	c.ledger.liar, liar.tamper = liar.hello.Machine, func(b *broodv1.Batch, r *broodv1.Result) {
		if simulators[b.ConditionHash].Evaluator == "" {
			lie(b, r)
		}
	}
	for _, s := range []*knownExperiment{robots, outside} {
		c.must(submit(s))
		c.await(s, finished)
	}

	// The audit of another experiment finds it out, and a digest waits for that.
	c.addNode(1)
	c.must(submit(later))
	c.runUntil(time.Minute, func() bool { return c.coordinator.Snapshot().Counts.Disagreements > 0 })
	if err := c.call(awaitAudits(robots)).Err; status.Code(err) != codes.FailedPrecondition {
		t.Errorf("a digest of wrong rows is answered with %v", err)
	}
	c.await(robots, running)
	c.crash()
	c.config.Readmit = []string{liar.hello.Machine}
	c.start()
	if c.ledger.rows(robots.Name) != total(robots) {
		t.Errorf("%d of %d rows are left", c.ledger.rows(robots.Name), total(robots))
	}
	c.finish(robots)
	c.must(awaitAudits(robots))
	if !c.ledger.holds(outside) || !c.warns(outside, "the faulty machine node0 had a part in 2 of its replications. They are kept") {
		t.Errorf("the external evaluator's experiment is %+v", c.ledger.find(outside.Name))
	}
}
