package schedule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// usefulBatch is the least work that is worth a round trip to another machine.
const usefulBatch = 10 * time.Millisecond

// Counts say how often each path of recovery has been taken since the scheduler started.
type Counts struct {
	// Leases that ended with their worker, and those that it handed back.
	LeasesLost, LeasesReturned uint64
	// Batches that a worker brought from an earlier stream, and that were still wanted or were not.
	ClaimsGranted, ClaimsDeclined uint64
	// Batches that counted although their worker had left before its probe ended.
	LeftoversUsed uint64
	// Workers dropped for missing their heartbeats.
	WorkersSilent uint64
	// Batches that came back with an error.
	Errors uint64
	// Spans of whole generations that were answered, and those that were split instead.
	Spans, SpansSplit uint64
	// Retries of suspect tasks.
	TasksLeasedAlone uint64
	// Overdue batches given to a further worker, and answers that came second.
	BatchesRepeated, ResultsLate uint64
	// Results that were malformed, or for work that their worker did not hold.
	ResultsRejected uint64
	// Answered tasks that were sent to a worker as a check, and the rests that began because one failed.
	Probes, WorkersRested uint64
	// Checks that found another program, and those after which a new process agreed.
	ProbesDiffered, ProcessesReplaced uint64
	// Evaluators that were found to be noisy, or were accepted.
	EvaluatorsMarked uint64
	// Tasks whose failure was blamed on their genome.
	TasksRankedLast uint64
	// Batches done twice as a check, and those whose answers differed.
	Audits, Disagreements uint64
	// Audits that were given up because their auditor took too long.
	AuditsExpired uint64
	// Replications sent back to their start because of a faulty machine.
	ReplicationsRestarted uint64
	// Outputs of unfinished steps that were read back from the store.
	OutputsRestored uint64
	CommitsFailed   uint64
}

// A Snapshot is what the scheduler knows and the store does not.
type Snapshot struct {
	Experiments map[string]Activity
	Workers     []*broodv1.WorkerStatus
	// StoreTrouble says why work is paused. It is empty while the store keeps up.
	StoreTrouble string
	// ShutOut has a notice for each faulty machine.
	ShutOut []string
	// Resting has a notice for each worker and evaluator that it rests from.
	Resting []string
	Counts  Counts
}

// Activity is the live state of an experiment.
type Activity struct {
	Queued, Leased, UsableCores int
	SecondsLeft                 *float64
	Warnings                    []string
	// Resting has those of the snapshot's notices that are about its own work.
	Resting []string
	// IdleShare and ReplicationsToFill are as in an ExperimentStatus.
	IdleShare          *float64
	ReplicationsToFill int
}

// Snapshot describes the present.
func (s *Scheduler) Snapshot() Snapshot {
	snapshot := Snapshot{Experiments: map[string]Activity{}, StoreTrouble: s.storeTrouble(), Counts: s.counts}
	for _, e := range s.experiments {
		if e.request == nil && e.State == running {
			snapshot.Experiments[e.Name] = s.activity(e)
		}
	}
	for _, w := range s.workers {
		var models, resting []string
		for _, model := range w.hello.Models {
			models = append(models, model.Name)
		}
		for _, evaluator := range slices.Sorted(maps.Keys(w.resting)) {
			resting = append(resting, cmp.Or(evaluator, "(built-in)"))
			snapshot.Resting = append(snapshot.Resting, w.resting[evaluator])
		}
		snapshot.Workers = append(snapshot.Workers, &broodv1.WorkerStatus{
			Name: w.hello.Name, Machine: w.hello.Machine, Threads: w.hello.Threads, Kernel: w.hello.Kernel,
			Version: w.hello.Version, Models: models, Evaluators: w.hello.Evaluators, Leases: uint32(len(w.leases) + w.claimed),
			Resting: resting, Draining: w.draining,
			Evaluations: w.evaluations, WorkSeconds: w.busyUntil(s.now).Seconds(), JoinTime: timestamppb.New(w.joined),
		})
	}
	for _, m := range s.machines {
		if m.Fault != "" {
			snapshot.ShutOut = append(snapshot.ShutOut, m.shutOutNotice())
		}
	}
	slices.Sort(snapshot.ShutOut)
	return snapshot
}

// busyUntil includes the batches under way, since one may take hours.
func (w *worker) busyUntil(now time.Time) time.Duration {
	busy := w.busy
	for _, l := range w.leases[:min(len(w.leases), w.threads)] {
		busy += max(0, now.Sub(l.since)-l.behind)
	}
	return busy
}

func (s *Scheduler) activity(e *experiment) Activity {
	var a Activity
	if err := e.checkModel(); err != nil {
		return Activity{Warnings: []string{status.Convert(err).Message()}}
	}
	if !s.advances(e) {
		return Activity{Warnings: []string{"it waits: this coordinator belongs to a `brood run` of " + s.Only}}
	}
	var unmet []string
	suspects, served, latest := 0, false, &pool{}
	for _, pl := range e.pools {
		width, unloaded, lost := pl.unfinishedTasks()
		each := 1
		if pl.hasSpans() {
			each = pl.Width // A span counts as its first generation.
		}
		a.Queued, a.Leased, suspects = a.Queued+each*pl.waiting()+unloaded, a.Leased+each*pl.leased, suspects+lost
		if pl.pace.known() && width > 0 {
			least := 1
			if pl.AllowsSpans(pl.stateSize) { // However short its generations are, two replications keep a thread busy.
				least = max(1, width/pl.Width/2)
			}
			width = max(least, min(width, int(pl.pace.of(width)/usefulBatch)))
		}
		a.UsableCores += width
		if s.threadsFor(pl) > 0 {
			served = true
		} else if width > 0 && !slices.Contains(unmet, pl.Evaluator) {
			unmet, a.Warnings = append(unmet, pl.Evaluator), append(a.Warnings, s.whyUnmet(pl))
		}
		if pl.lastErrorTime.After(latest.lastErrorTime) && s.mayFailAgain(pl) {
			latest = pl
		}
	}
	if suspects > 0 {
		a.Warnings = append(a.Warnings, fmt.Sprintf("work that was lost with its worker %d times or more is now leased alone (evaluations: %d): "+
			"if workers keep dying, look at their logs and memory", suspectLosses, suspects))
	}
	if s.now.Sub(latest.lastErrorTime) < time.Minute {
		headline, _, _ := strings.Cut(latest.lastError, "\n")
		a.Warnings = append(a.Warnings, "work is being tried again after an error on "+headline)
	}
	a.Warnings = slices.Concat(a.Warnings, s.missingOptimizers(e), s.absenceNotice(e))
	a.Resting = s.restingFrom(e)
	if served {
		a.IdleShare, a.ReplicationsToFill = e.idleShare()
		a.SecondsLeft = e.forecast.secondsLeft(s.now, e.workLeft)
	}
	return a
}

// mayFailAgain says that the worker of a pool's latest error has neither left nor been rested.
func (s *Scheduler) mayFailAgain(pl *pool) bool {
	w := s.byID[pl.lastErrorWorker]
	return w != nil && w.resting[pl.Evaluator] == ""
}

// restingFrom returns the notices of the workers that rest from an experiment's evaluators.
func (s *Scheduler) restingFrom(e *experiment) (notices []string) {
	for _, w := range s.workers {
		for _, evaluator := range slices.Sorted(maps.Keys(w.resting)) {
			if slices.ContainsFunc(w.health, func(h *health) bool { return h.failedProbes > 0 && h.state == e.evaluators[evaluator] }) {
				notices = append(notices, w.resting[evaluator])
			}
		}
	}
	return notices
}

// unfinishedTasks counts the tasks in a step of all unfinished replications, those among them whose
// replications are not in memory, and those suspected of killing workers.
func (pl *pool) unfinishedTasks() (width, unloaded, suspects int) {
	for _, r := range pl.replications {
		if r.rowsLeft() == 0 {
			continue
		}
		width += r.width()
		if r.step == nil {
			unloaded += r.width()
			continue
		}
		for _, met := range r.step.trouble {
			if met.losses >= suspectLosses {
				suspects++
			}
		}
	}
	return width, unloaded, suspects
}
