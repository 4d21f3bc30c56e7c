package schedule_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/coordinator/internal/schedule"
	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A node is a fake worker, usually on a machine of its own. Like a real one, it comes back after losing its stream.
type node struct {
	cluster *cluster
	hello   *broodv1.Hello
	// slowdown multiplies the time of its batches.
	slowdown time.Duration
	// tamper, if set, may change a result before it is sent.
	tamper func(*broodv1.Batch, *broodv1.Result)
	// defect, if set, makes all its external evaluations fail.
	defect    *defect
	program   program
	processes []process // by thread
	// refusal is why it has left for good.
	refusal error
	busy    time.Duration
	// uneven makes the times of its evaluations vary tenfold.
	uneven bool
	// received counts the bytes of its batches.
	received int

	// kept are the batches that outlast its streams.
	kept     []*keptBatch
	draining bool
	// hung says that it has begun an evaluation that hangs, which may outlast the defect.
	hung bool

	stream *stream
	frozen bool
	// backlog is what it will do when it thaws.
	backlog []func()
}

// A defect is a way in which a node's evaluator gives no answers.
type defect struct {
	// after is how long each evaluation takes to fail.
	after    time.Duration
	timedOut bool
}

var (
	crashes = &defect{after: time.Millisecond}
	hangs   = &defect{after: 30 * time.Second, timedOut: true}
)

func (d *defect) spoil(s *simulator, result *broodv1.Result) {
	const cause = "libsim.so is missing"
	if !s.MayFail {
		result.Outputs, result.Error = nil, cause
		return
	}
	result.Failure = cause
	for i := range result.Outputs {
		result.Outputs[i] = must(proto.Marshal(&broodv1.Score{Failed: true, TimedOut: d.timedOut}))
	}
}

// A stream delays messages but keeps their order, as TCP does.
type stream struct {
	*node
	id         schedule.WorkerID
	to         *coordinator
	upAt       time.Duration
	downAt     time.Duration
	cut        bool
	conditions map[string]bool
	// shared holds the input that filled each slot, and drawn the genomes of the batches that have one.
	shared  map[uint32][]byte
	drawn   map[uint64][][]byte
	waiting []*broodv1.Batch
	running []*broodv1.Batch
	// claimed are the kept batches of its hello.
	claimed []*keptBatch
}

func (c *cluster) addNode(threads int, evaluators ...string) *node {
	return c.addNodeOn("", threads, evaluators...)
}

func (c *cluster) addNodeOn(machine string, threads int, evaluators ...string) *node {
	name := fmt.Sprint("node", len(c.nodes))
	n := &node{cluster: c, slowdown: 1, processes: make([]process, threads), hello: &broodv1.Hello{
		Name: name, Machine: cmp.Or(machine, name), Threads: uint32(threads), Kernel: "portable", Evaluators: evaluators,
	}}
	c.nodes = append(c.nodes, n)
	n.connect()
	return n
}

func (n *node) after(d time.Duration, do func()) {
	n.cluster.after(d, func() {
		if n.frozen {
			n.backlog = append(n.backlog, do)
		} else {
			do()
		}
	})
}

func (n *node) thaw() {
	backlog := n.backlog
	n.frozen, n.backlog = false, nil
	for _, do := range backlog {
		do()
	}
}

func (n *node) connect() {
	c := n.cluster
	if c.coordinator == nil || c.coordinator.frozen {
		n.after(200*time.Millisecond, n.connect)
		return
	}
	c.serial++
	s := &stream{node: n, id: schedule.WorkerID(c.serial), to: c.coordinator, conditions: map[string]bool{}}
	s.shared, s.drawn = map[uint32][]byte{}, map[uint64][][]byte{}
	n.stream, s.to.streams = s, append(s.to.streams, s)
	c.tell(s.to, func() {
		if err := s.to.Join(s.id, s.helloWithClaims()); err != nil {
			s.close(err)
		}
	})
	s.beat()
}

// kill ends the process, and starts another after a while.
func (n *node) kill(downtime time.Duration) {
	if s := n.stream; s != nil {
		clear(n.processes)
		n.kept, n.draining, n.hung = nil, false, false
		s.hangUp(downtime)
	}
}

func (s *stream) hangUp(downtime time.Duration) {
	s.stream = nil
	s.deliver(func() { s.to.Lost(s.id) })
	s.after(downtime, s.connect)
}

func (n *node) leave(downtime time.Duration) {
	if n.stream != nil {
		n.stream.up(&broodv1.WorkRequest{Message: &broodv1.WorkRequest_Goodbye{Goodbye: &broodv1.Goodbye{}}})
		n.kill(downtime)
	}
}

const keepalive = 15 * time.Second

// partition drops all that its stream carries, until its keepalive gives up.
func (n *node) partition() {
	if s := n.stream; s != nil {
		s.cut = true
		s.later(keepalive, func() { s.hangUp(0) })
	}
}

// later has the node do something, if this is still its stream by then.
func (s *stream) later(d time.Duration, do func()) {
	s.after(d, func() {
		if s.stream == s {
			do()
		}
	})
}

func (s *stream) beat() {
	s.up(&broodv1.WorkRequest{Message: &broodv1.WorkRequest_Heartbeat{Heartbeat: &broodv1.Heartbeat{}}})
	s.later(time.Second, s.beat)
}

func (s *stream) up(message *broodv1.WorkRequest) { s.deliver(func() { s.to.Receive(s.id, message) }) }

func (s *stream) answer(result *broodv1.Result) {
	s.up(&broodv1.WorkRequest{Message: &broodv1.WorkRequest_Result{Result: result}})
}

func (s *stream) deliver(event func()) {
	if c := s.cluster; !s.cut {
		s.upAt = max(s.upAt, c.now+c.upTo(c.latency))
		c.after(s.upAt-c.now, func() { c.tell(s.to, event) })
	}
}

func (s *stream) arrive(do func()) {
	if c := s.cluster; !s.cut {
		s.downAt = max(s.downAt, c.now+c.upTo(c.latency))
		s.later(s.downAt-c.now, do)
	}
}

func (s *stream) close(reason error) {
	s.arrive(func() {
		s.stream = nil
		if status.Code(reason) == codes.FailedPrecondition {
			s.refusal = reason
		} else {
			s.after(100*time.Millisecond, s.connect)
		}
	})
}

func (s *stream) down(message *broodv1.WorkResponse) {
	s.arrive(func() {
		if batch := message.GetBatch(); batch != nil {
			hash := batch.ConditionHash
			if s.conditions[hash] = s.conditions[hash] || len(batch.Condition) > 0; !s.conditions[hash] {
				s.cluster.t.Fatal("a batch came without its condition")
			}
			if s.received += proto.Size(batch); batch.Shared != nil {
				s.draw(batch)
			}
			s.waiting = append(s.waiting, batch)
			s.forgetAnswers(func(*keptBatch) bool { return batch.Restart })
		} else if welcome := message.GetWelcome(); welcome != nil {
			s.renewClaims(welcome.FirstClaim)
		} else if revoke := message.GetRevoke(); revoke != nil {
			// A batch that has begun may run to its end, and be answered late. An evaluator that hangs is killed.
			if id := revoke.BatchId; take(&s.waiting, id) || (s.defect == hangs || s.hung || s.cluster.chance(0.5)) && take(&s.running, id) {
				s.handBack(id)
			}
		}
		for _, hash := range message.GetForget().GetConditionHashes() {
			delete(s.conditions, hash)
			clear(s.shared)
			s.forgetAnswers(func(k *keptBatch) bool { return k.batch.ConditionHash == hash })
		}
		s.work()
	})
}

func (s *stream) draw(batch *broodv1.Batch) {
	if len(batch.Shared.Input) > 0 {
		s.shared[batch.Shared.Slot] = batch.Shared.Input
	}
	held := s.shared[batch.Shared.Slot]
	if held == nil {
		s.cluster.t.Fatal("a batch came without its shared input")
	}
	expand := must(simulators[batch.ConditionHash].settings().Search.(search.Sharer).Expand(held))
	s.drawn[batch.Id] = must(expand(batch.Shared.Tasks, batch.Inputs))
}

func take(batches *[]*broodv1.Batch, id uint64) bool {
	before := len(*batches)
	*batches = slices.DeleteFunc(*batches, func(b *broodv1.Batch) bool { return b.Id == id })
	return len(*batches) < before
}

func (s *stream) work() {
	for batch := s.takeNext(); batch != nil; batch = s.takeNext() {
		if s.draining && batch.Ticket != nil {
			take(&s.running, batch.Id)
			s.handBack(batch.Id)
			continue
		}
		simulator := simulators[batch.ConditionHash]
		if !simulator.BuiltIn() && !slices.Contains(s.hello.Evaluators, simulator.Evaluator) {
			s.cluster.t.Fatalf("%s got work that it does not offer", s.hello.Name)
		}
		inputs := batch.Inputs
		if batch.Shared != nil {
			inputs = s.drawn[batch.Id]
		}
		computed := simulator.compute(batch, inputs)
		took := cmp.Or(simulator.cost, time.Microsecond) * time.Duration(computed.Evaluations) * s.slowdown
		if s.uneven {
			took = time.Duration(float64(took) * math.Pow(10, s.cluster.rand.Float64()))
		}
		var defect *defect
		if simulator.Evaluator != "" && s.defect != nil {
			defect, took = s.defect, s.defect.after*time.Duration(len(inputs))
			s.hung = s.hung || defect == hangs
		}
		s.begin(batch, took, func(on *stream) *broodv1.Result { return on.finish(batch, computed, took, defect) })
	}
}

func (s *stream) finish(batch *broodv1.Batch, computed problem.Result, took time.Duration, defect *defect) *broodv1.Result {
	result := &broodv1.Result{BatchId: batch.Id, Seconds: took.Seconds(), Outputs: computed.Outputs, Evaluations: uint32(computed.Evaluations)}
	s.busy += took
	s.runProgram(batch, result)
	if defect != nil {
		defect.spoil(simulators[batch.ConditionHash], result)
	}
	if s.tamper != nil && s.stream == s {
		s.tamper(batch, result)
	}
	return result
}
