package worker

import (
	"bytes"
	"context"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/problem"
	arenaproblem "github.com/brood/brood/pkg/problem/arena"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func TestHelloSaysWhatTheWorkerOffers(t *testing.T) {
	t.Parallel()
	config := newGate().config()
	config.Name, config.Threads, config.Commands = "w1", 3, map[string]string{"swimmer": "true"}
	p, _ := startPair(t, config)
	h := p.hello
	if h.GetName() != "w1" || h.GetMachine() == "" || h.GetThreads() != 3 || h.GetKernel() != string(kernel.Best()) ||
		!slices.Equal(h.GetEvaluators(), []string{"swimmer", "walker"}) {
		t.Errorf("hello: %v", h)
	}
	if want := must(experiment.Models(kernel.Best())); !proto.Equal(&broodv1.Hello{Models: h.GetModels()}, &broodv1.Hello{Models: want}) {
		t.Errorf("models: got %v, want %v", h.GetModels(), want)
	}
}

func TestArenaBatchesMatchTheLibraryAndAreCounted(t *testing.T) {
	t.Parallel()
	c := resolve("evolution: {task: looping-maze, controller: static, epochs: 2, cycles: 30}")
	size := c.Problem.(problem.Scorer).Space().Bits / 8
	genomes := make([][]byte, 3)
	for i := range genomes {
		genomes[i] = append(bytes.Repeat([]byte{0x7b + byte(i)}, size), make([]byte, c.Problem.(problem.Scorer).Space().Size()-size)...)
	}
	want, cycles, err := must(arena.NewEvaluator(c.Problem.(*arenaproblem.Problem).Settings, kernel.Portable)).Evaluate(t.Context(), genomes, []uint64{1, 2, 3})
	if err != nil || slices.Max(want) == 0 {
		t.Fatalf("the library gives %v and %v", want, err)
	}

	p, w := startPair(t, Config{})
	p.next()
	if count, reported := p.metrics["brood_worker_evaluations_total"]; !reported || count != 0 {
		t.Errorf("the stream began with the metrics %v", p.metrics)
	}
	b := newBatch(1, c, genomes...)
	for range 2 {
		if got := fitness(t, p.ask(b)); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		b.Id, b.Condition = 2, nil // A condition is sent once.
	}
	w.stop()
	p.nextResultOrGoodbye()
	for name, want := range map[string]float64{
		"evaluations_total": 6, "robot_cycles_total": float64(2 * cycles), "batches_total done": 2, "batch_duration_seconds": 2, "threads": 1,
	} {
		if got := p.metrics["brood_worker_"+name]; got != want {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}

func TestAForgottenConditionIsDroppedAfterItsBatches(t *testing.T) {
	t.Parallel()
	c := resolve("evolution: {epochs: 1, cycles: 1}")
	p, _ := startPair(t, Config{})
	b := newBatch(1, c, make([]byte, c.Problem.(problem.Scorer).Space().Size()))
	p.lease(b)
	p.send(&broodv1.WorkResponse{Message: &broodv1.WorkResponse_Forget{Forget: &broodv1.Forget{ConditionHashes: []string{b.ConditionHash}}}})
	fitness(t, p.nextResultOrGoodbye().GetResult())
	b.Id, b.Condition = 2, nil
	wantAll(t, p.ask(b).GetError(), "has not sent condition")
}

func TestSoccerCountsGames(t *testing.T) {
	t.Parallel()
	p, w := startPair(t, Config{})
	result := p.ask(newBatch(1, resolve("soccer: {points: 1}"), must(proto.Marshal(&broodv1.Training{Games: 2}))))
	var trained broodv1.Trained
	if len(result.GetOutputs()) != 1 || proto.Unmarshal(result.GetOutputs()[0], &trained) != nil || len(trained.GetGames()) != 2 {
		t.Fatalf("result: %v", result)
	}
	w.stop()
	p.nextResultOrGoodbye()
	steps := float64(trained.GetGames()[0].GetSteps() + trained.GetGames()[1].GetSteps())
	if p.metrics["brood_worker_evaluations_total"] != 2 || p.metrics["brood_worker_match_steps_total"] != steps {
		t.Errorf("metrics after %v steps: %v", steps, p.metrics)
	}
}

func TestMetricsFollowPrometheusConventions(t *testing.T) {
	problems, err := testutil.GatherAndLint(newMetrics(&broodv1.Hello{}, newLoad()).registry)
	if len(problems) > 0 || err != nil {
		t.Error(problems, err)
	}
}

func TestACommandAnswersWithItsVersion(t *testing.T) {
	t.Parallel()
	p, _ := startPair(t, Config{Commands: map[string]string{"walker": `read -r request; echo '{"id": 1, "fitness": 0.5, "version": "v2"}'`}})
	if result := p.ask(walkerBatch(1)); fitness(t, result)[0] != 0.5 || result.GetEvaluatorVersion() != "v2" {
		t.Errorf("result: %v", result)
	}
}

func TestThreadsWorkAtOnce(t *testing.T) {
	t.Parallel()
	g := newGate()
	config := g.config()
	config.Threads = 5
	p, _ := startPair(t, config)
	for id := range uint64(5) {
		p.lease(walkerBatch(id))
	}
	for range 5 {
		await(t, g.entered, "a thread")
	}
}

func TestHeartbeatsGoOnDuringALongBatch(t *testing.T) {
	t.Parallel()
	g := newGate()
	p, _ := startPair(t, g.config())
	p.lease(walkerBatch(1))
	for p.metrics["brood_worker_busy_seconds_total"] < 1 {
		if message := p.next(); message.GetHeartbeat() == nil {
			t.Fatalf("got %v, want a heartbeat", message)
		}
	}
	close(g.open)
	if result := p.nextResultOrGoodbye().GetResult(); fitness(t, result)[0] != 1 || result.GetSeconds() < 1 {
		t.Errorf("result: %v", result)
	}
}

func TestRevokedBatchesAreReturned(t *testing.T) {
	t.Parallel()
	g := newGate()
	p, _ := startPair(t, g.config())
	p.lease(walkerBatch(1))
	await(t, g.entered, "the first batch")
	p.lease(walkerBatch(2))
	for _, id := range []uint64{99, 2, 1} { // unknown, held ahead, running
		p.revoke(id)
	}
	for _, id := range []uint64{1, 2} {
		if result := p.nextResultOrGoodbye().GetResult(); result.GetBatchId() != id || !result.GetReturned() || result.GetError() != "" {
			t.Errorf("got %v, want batch %d returned", result, id)
		}
	}
	if len(g.entered) > 0 {
		t.Error("the batch that was held ahead was begun")
	}
}

func TestARevokeInterruptsASimulator(t *testing.T) {
	t.Parallel()
	p, _ := startPair(t, Config{})
	p.lease(newBatch(1, resolve("soccer: {}"), must(proto.Marshal(&broodv1.Training{Games: 1_000_000}))))
	p.next()
	p.revoke(1)
	if result := p.nextResultOrGoodbye().GetResult(); !result.GetReturned() {
		t.Errorf("result: %v", result)
	}
}

func TestALeavingWorkerHandsBackItsWork(t *testing.T) {
	t.Parallel()
	g := newGate()
	p, w := startPair(t, g.config())
	for id := range uint64(3) {
		p.lease(walkerBatch(id))
	}
	await(t, g.entered, "the first batch")
	g.open <- struct{}{}
	await(t, g.entered, "the second batch")
	w.stop()
	if result := p.nextResultOrGoodbye().GetResult(); result.GetBatchId() != 0 || fitness(t, result)[0] != 1 {
		t.Errorf("got %v, want the finished batch", result)
	}
	if message := p.nextResultOrGoodbye(); message.GetGoodbye() == nil {
		t.Errorf("got %v, want a goodbye", message)
	}
	if err := w.wait(); err != nil {
		t.Error(err)
	}
}

func TestBadBatchesFailAlone(t *testing.T) {
	t.Parallel()
	p, _ := startPair(t, Config{Evaluators: map[string]Evaluator{"walker": func(_ context.Context, r Request) (Answer, error) {
		return Answer{Fitness: r.Genome[r.Seed]}, nil
	}}})
	for cause, spoil := range map[string]func(*broodv1.Batch){
		"has not sent condition other": func(b *broodv1.Batch) { b.ConditionHash, b.Condition = "other", nil },
		"cannot read the condition":    func(b *broodv1.Batch) { b.Condition = []byte("{") },
		"1 inputs and 0 seeds":         func(b *broodv1.Batch) { b.Seeds = nil },
		"genomes of 1 bytes, not 0":    func(b *broodv1.Batch) { b.Inputs[0] = nil },
		"panicked: runtime error":      func(b *broodv1.Batch) { b.Seeds[0] = 8 },
		`offers no evaluator "other"`:  func(b *broodv1.Batch) { b.Condition = bytes.ReplaceAll(b.Condition, []byte("walker"), []byte("other")) },
	} {
		b := walkerBatch(1)
		spoil(b)
		wantAll(t, p.ask(b).GetError(), cause)
		b = walkerBatch(2)
		b.Seeds[0] = 2
		if got := fitness(t, p.ask(b)); got[0] != 1 {
			t.Errorf("after %q: got %v, want the third bit", cause, got)
		}
	}
}

func panicking(context.Context, [][]byte, []uint64) (problem.Result, error) {
	panic("a bug in a simulator")
}

func TestASimulatorsPanicBecomesAnError(t *testing.T) {
	t.Parallel()
	c := resolve("evolution: {epochs: 1, cycles: 1}")
	b := newBatch(1, c, make([]byte, c.Problem.(problem.Scorer).Space().Size()))
	j := &job{Batch: b, condition: newLazyCondition(b.GetCondition()), ctx: t.Context()}
	thread := newThread(must(newWorker(t.Context(), Config{}, func(string) bool { return false })), 1)
	thread.prepared = []preparedProblem{{must(j.condition()).Problem, panicking}}
	wantAll(t, thread.work(j).GetError(), "panic: a bug in a simulator", "worker_test.go")
	fitness(t, thread.work(j))
}

func TestAnIdleWorkerLeavesButABusyOneStays(t *testing.T) {
	t.Parallel()
	const limit = 20 * time.Millisecond
	l := newLoad()
	l.add(1)
	busy, cancel := context.WithTimeout(t.Context(), 3*limit)
	defer cancel()
	if l.awaitIdle(busy, limit) {
		t.Error("a busy worker counts as idle")
	}
	lastWork := time.Now()
	l.add(-1)
	if !l.awaitIdle(t.Context(), limit) || time.Since(lastWork) < limit {
		t.Error("idleness is not counted from the last work")
	}

	w := startWorker(t, t.TempDir(), Config{ExitWhenIdle: limit})
	w.awaitLog("there is no work")
	if err := w.wait(); err != nil {
		t.Error(err)
	}
}

func TestBadConfigIsRefused(t *testing.T) {
	walker := newGate().config().Evaluators
	for cause, config := range map[string]Config{
		"needs a join file":             {},
		"1 to 4096 threads":             {Join: "j", Threads: -1},
		`no kernel is called "sse"`:     {Join: "j", Kernel: "sse"},
		"both a command and a function": {Join: "j", Evaluators: walker, Commands: map[string]string{"walker": "true"}},
	} {
		wantAll(t, Run(t.Context(), config), cause)
	}
}

func TestCoresGiven(t *testing.T) {
	for _, c := range []struct {
		procs        int
		quota, slurm string
		want         int
	}{
		{8, "", "", 8},
		{8, "max 100000\n", "", 8},
		{2, "100000 100000\n", "", 1},
		{2, "50000 100000\n", "", 1},
		{2, "150000 100000\n", "", 2},
		{64, "", "4", 4},
		{2, "", "4", 2},
	} {
		if got := coresGiven(c.procs, c.quota, c.slurm); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
