package schedule_test

import (
	"bytes"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/coordinator/internal/plan"
	"github.com/brood/brood/coordinator/internal/schedule"
	"github.com/brood/brood/coordinator/internal/store"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

var (
	firstSeed = flag.Uint64("first-seed", 0, "the simulation's first seed")
	seeds     = flag.Uint64("seeds", 200, "how many seeds to simulate")
)

// A scenario is an experiment that its user submits, and later extends. Its namesake has other rows under the same name.
type scenario struct{ short, long, namesake *knownExperiment }

var scenarios = sync.OnceValue(func() []scenario {
	newScenario := func(cost time.Duration, text string, more ...string) scenario {
		return scenario{newKnownExperiment(cost, text), newKnownExperiment(cost, text, more...), newKnownExperiment(cost, text, "seed=2")}
	}
	return []scenario{
		newScenario(40*time.Millisecond, `{name: maze, replications: 2, evolution: {task: looping-maze, population: 10, generations: 4, epochs: 1, cycles: 8}, sweep: {hidden: [0, 1]}}`,
			"evolution.generations=9", "replications=3"),
		newScenario(300*time.Millisecond, `{name: outside, replications: 2, evolution: {evaluator: sum, genome: {bits: 16}, population: 6, generations: 3}}`,
			"evolution.generations=6"),
		newScenario(time.Second, `{name: learners, replications: 2, soccer: {games: 14, points: 1}}`, "soccer.games=35"),
		newScenario(2*time.Millisecond, `{name: all-teams, census: {points: 1}}`, "replications=2"),
		newScenario(100*time.Millisecond, `{name: fragile, replications: 1, sweep: {parameters.crash_one_in: [1, 4]},
			evolution: {evaluator: sum, genome: {bits: 8}, population: 5, generations: 2, failed_rank_last: true}}`, "evolution.generations=4"),
		newScenario(200*time.Millisecond, `{name: elites, replications: 3, evolution: {evaluator: sum, genome: {bits: 24}, optimizer: map-elites, population: 4,
			descriptor: [first], archive: {cells: [8], ranges: [[0, 256]]}, target: 520, evaluations: 14}}`, "evolution.target=600", "evolution.evaluations=30"),
		// Enough short replications for spans, until too few are left or other experiments compete.
		newScenario(5*time.Millisecond, `{name: spans, replications: 16, evolution: {task: looping-maze, population: 4, generations: 4, epochs: 1, cycles: 2}}`,
			"evolution.generations=14"),
		newScenario(time.Millisecond, `{name: elite-spans, replications: 12, evolution: {task: looping-maze, population: 4, generations: 3, epochs: 1, cycles: 2,
			optimizer: map-elites, descriptor: [final_x], archive: {cells: [4], ranges: [[-400, 400]]}}}`, "evolution.generations=6"),
		newScenario(60*time.Millisecond, `{name: samples, replications: 2, evolution: {evaluator: sum, genome: {reals: 32}, optimizer: openai-es, population: 4, generations: 2}}`,
			"evolution.generations=3"),
		newScenario(5*time.Millisecond, `{name: chase, replications: 2, evolution: {task: pursuit, groups: {predator: {}, prey: {}},
			opponents: 2, population: 3, generations: 3, epochs: 1, cycles: 2}}`, "evolution.generations=5"),
		// Its evaluations outlast faults, so their answers come late, also after it was deleted, replaced or extended.
		newScenario(4*time.Second, `{name: costly, replications: 2, evolution: {evaluator: sum, genome: {bits: 12}, population: 3, generations: 2}}`,
			"evolution.generations=3", "replications=3"),
	}
})

// TestSimulation injects every kind of fault at random. The ledger checks each commit, users check
// each reply, and once the faults stop every experiment must finish with its reference rows.
func TestSimulation(t *testing.T) {
	count := *seeds
	if testing.Short() {
		count = 20
	}
	taken := map[string]uint64{}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		passed := t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			for _, counts := range slices.Concat(simulate(t, seed).retired, simulateEvaluators(t, seed).retired) {
				for field, n := range reflect.ValueOf(counts).Fields() {
					taken[field.Name] += n.Uint()
				}
			}
		})
		if !passed {
			t.Fatalf("to replay: go test ./coordinator/internal/schedule -run Simulation -first-seed %d -seeds 1", seed)
		}
	}
	t.Log("paths of recovery taken:", taken)
	for path, n := range taken {
		if n == 0 && count >= 200 {
			t.Errorf("no seed led to %s", path)
		}
	}
}

func TestOneSeedGivesOneHistory(t *testing.T) {
	for seed := range uint64(5) {
		a, b := simulate(t, seed), simulate(t, seed)
		if a.now != b.now || a.serial != b.serial || !slices.Equal(a.retired, b.retired) {
			t.Errorf("seed %d ended at %v with %+v, and then at %v with %+v", seed, a.now, a.retired, b.now, b.retired)
		}
	}
}

func simulate(t *testing.T, seed uint64) *cluster {
	c := newCluster(t, seed, 0.1)
	if c.chance(0.3) {
		c.setWindow(1 + c.rand.IntN(30))
	}
	if c.chance(0.3) {
		c.setCommitCost(1 + c.rand.IntN(4*store.UpdateCost))
	}
	c.addNode(1+c.rand.IntN(3), "sum")
	for range 1 + c.rand.IntN(3) {
		c.addNode(1+c.rand.IntN(3), []string{"sum", "other"}[c.rand.IntN(2)])
	}
	for range c.rand.IntN(3) {
		c.after(c.upTo(5*time.Second), func() { c.addNode(1+c.rand.IntN(3), "sum").defect = c.anyDefect() })
	}
	var wanted []*knownExperiment
	users := 0
	for i, s := range scenarios() {
		if i == int(seed)%len(scenarios()) || c.chance(0.3) {
			wanted, users = append(wanted, s.long), users+1
			c.perform(c.script(s), func() { users-- })
		}
	}

	faultPeriod := c.upTo(40 * time.Second)
	for range c.rand.IntN(40) {
		c.after(c.upTo(faultPeriod), c.injectFault)
	}
	c.runFor(faultPeriod)
	// Sampling can miss a liar whose audits are lost, so this one comes when nothing else goes wrong.
	c.runUntil(time.Hour, func() bool { return users == 0 && c.faultsAreOver() })
	c.runFor(longestFault)
	if c.chance(0.5) {
		c.addLiar(wanted)
	}
	c.runUntil(time.Hour, func() bool {
		for _, s := range wanted {
			if c.ledger.find(s.Name).State == failed && len(c.coordinator.callers) == 0 {
				c.ask(steer(s, running), func(schedule.Reply) {})
			}
		}
		return !slices.ContainsFunc(wanted, func(s *knownExperiment) bool { return !c.ledger.holds(s) })
	})
	c.runFor(10 * time.Second) // A worker may finish a costly evaluation that was revoked.
	for _, w := range c.coordinator.Snapshot().Workers {
		if w.Leases > 0 {
			t.Errorf("%s holds %d leases when all is done", w.Name, w.Leases)
		}
	}
	for _, n := range c.nodes {
		if n.stream != nil && len(n.stream.conditions) > 0 {
			t.Errorf("%s holds %d conditions when all is done", n.hello.Name, len(n.stream.conditions))
		}
	}
	c.crash()
	return c
}

// addLiar has a faulty machine join, with an experiment begun anew for it to spoil.
func (c *cluster) addLiar(wanted []*knownExperiment) {
	c.runUntil(time.Hour, func() bool {
		return !slices.ContainsFunc(wanted, func(s *knownExperiment) bool { return c.ledger.find(s.Name).State == running })
	})
	c.must(remove(wanted[0]))
	c.must(submit(wanted[0]))
	c.runFor(c.upTo(time.Second))
	liar := c.addNode(2)
	liar.tamper, c.ledger.liar = lie, liar.hello.Machine
}

func (c *cluster) faultsAreOver() bool {
	return c.coordinator != nil && !c.coordinator.frozen && !c.ledger.full &&
		!slices.ContainsFunc(c.nodes, func(n *node) bool { return n.frozen })
}

// longestFault is the time within which a fault is over, and any worker that it hit is back.
const longestFault = 20 * time.Second

// injectFault begins one fault.
func (c *cluster) injectFault() {
	n, lasting := c.nodes[c.rand.IntN(len(c.nodes))], c.upTo([]time.Duration{time.Second, 8 * time.Second}[c.rand.IntN(2)])
	tamper := func(how func(*broodv1.Batch, *broodv1.Result)) {
		n.tamper = how
		c.after(lasting, func() { n.tamper = nil })
	}
	switch c.rand.IntN(16) {
	case 0, 1:
		if c.coordinator != nil {
			c.crash()
			c.after(lasting/4, c.start)
		}
	case 2:
		n.kill(lasting)
	case 3:
		n.leave(lasting)
	case 4:
		n.frozen = true
		c.after(lasting, n.thaw)
	case 5:
		n.partition()
	case 6:
		n.slowdown = 5
		c.after(lasting, func() { n.slowdown = 1 })
	case 7:
		c.latency = 200 * time.Millisecond
		c.after(lasting, func() { c.latency = time.Millisecond })
	case 8:
		c.ledger.full = true
		c.after(lasting, func() { c.ledger.full = false })
	case 9: // every result twice
		tamper(func(_ *broodv1.Batch, r *broodv1.Result) { n.stream.answer(r) })
	case 10:
		tamper(func(_ *broodv1.Batch, r *broodv1.Result) { r.Outputs, r.Error = nil, "out of memory" })
	case 11:
		tamper(func(_ *broodv1.Batch, r *broodv1.Result) {
			r.Outputs = r.Outputs[min(1, len(r.Outputs)):]
			n.stream.answer(r)
			n.kill(lasting)
		})
	case 12:
		tamper(func(*broodv1.Batch, *broodv1.Result) { n.kill(0) })
	case 13: // until it is restarted
		if n.defect == nil {
			n.defect = c.anyDefect()
			c.after(lasting, func() {
				n.kill(0)
				n.defect = nil
			})
		}
	case 14:
		c.freeze(2 * lasting)
	case 15:
		n.drain(lasting, lasting)
	}
}

func (c *cluster) anyDefect() *defect { return []*defect{crashes, hangs}[c.rand.IntN(2)] }

// A userCall is repeated until it is answered. Then kept must hold for the reply and the store.
type userCall struct {
	name    string
	request request
	kept    func(schedule.Reply) bool
}

func (c *cluster) script(s scenario) []userCall {
	name := s.short.Name
	stored := func(s *knownExperiment) userCall {
		return userCall{"submit", submit(s), func(schedule.Reply) bool { return bytes.Equal(c.ledger.find(name).Definition, s.Definition) }}
	}
	calls := []userCall{stored(s.short)}
	for range c.rand.IntN(3) {
		switch state := []broodv1.State{paused, cancelled}[c.rand.IntN(2)]; c.rand.IntN(3) {
		case 0:
			calls = append(calls,
				userCall{"stop", steer(s.short, state), func(schedule.Reply) bool { return c.ledger.find(name).State == state }},
				userCall{"resume", steer(s.short, running), func(schedule.Reply) bool { return c.ledger.find(name).State != state }})
		case 1:
			deleted := userCall{"delete", remove(s.short), func(schedule.Reply) bool { return c.ledger.find(name).ID == 0 }}
			if calls = append(calls, deleted); c.chance(0.5) {
				calls = append(calls, stored(s.namesake), deleted)
			}
			calls = append(calls, stored(s.short))
		case 2:
			calls = append(calls, evaluate(s.short.Conditions[c.rand.IntN(len(s.short.Conditions))]))
		}
	}
	return append(calls, stored(s.long))
}

func evaluate(condition *plan.Condition) userCall {
	tasks := must(condition.Resume(0, store.Checkpoint{})).Ask(condition.Length)
	return userCall{
		"evaluate",
		func(to *schedule.Scheduler, id schedule.Request) {
			to.Evaluate(id, condition, tasks, schedule.Caller{})
		},
		func(reply schedule.Reply) bool {
			for i, input := range tasks.Inputs {
				if !bytes.Equal(reply.Outputs[i], simulators[condition.Hash].evaluate(tasks.Seeds[i], input)) {
					return false
				}
			}
			return true
		},
	}
}

func (c *cluster) perform(calls []userCall, done func()) {
	if len(calls) == 0 {
		done()
		return
	}
	c.after(c.upTo(3*time.Second), func() {
		c.ask(calls[0].request, func(reply schedule.Reply) {
			switch status.Code(reply.Err) {
			case codes.OK:
				if !calls[0].kept(reply) {
					c.t.Fatalf("%s was answered, but not as the store or the reference has it", calls[0].name)
				}
				c.perform(calls[1:], done)
			case codes.Unavailable, codes.ResourceExhausted:
				c.perform(calls, done)
			case codes.FailedPrecondition, codes.NotFound, codes.Aborted: // finished, deleted by an earlier try, or without sound workers
				c.perform(calls[1:], done)
			default:
				c.t.Fatalf("%s: %v", calls[0].name, reply.Err)
			}
		})
	})
}
