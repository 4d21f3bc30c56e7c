package results

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Cache is for those who open the same experiments again and again. It holds their definitions
// and histories, so that only new rows are fetched. Its zero value is ready, also for concurrent use.
type Cache struct {
	mutex sync.Mutex
	held  map[string]*held // by name
}

// keepFor is how long a cache holds an experiment that nobody opens.
const keepFor = 5 * time.Minute

// held is what a cache has of one experiment.
type held struct {
	e *Experiment
	// The cache's mutex guards these two.
	status *broodv1.ExperimentStatus
	opened time.Time

	mutex   sync.Mutex
	history [][]Replication
}

// Open is like the function Open, for an experiment whose status has just been fetched by its name.
func (c *Cache) Open(ctx context.Context, client broodv1.ControlServiceClient, status *broodv1.ExperimentStatus) (*Experiment, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.held == nil {
		c.held = map[string]*held{}
	}
	maps.DeleteFunc(c.held, func(_ string, h *held) bool { return time.Since(h.opened) > keepFor })
	h := c.held[status.GetName()]
	if h == nil || !onlyGrew(h.status, status) {
		e, err := Open(ctx, client, status.GetName())
		if err != nil {
			return nil, err
		}
		h, status = &held{e: e, history: e.emptyHistory()}, e.Status
		c.held[e.Name] = h
	}
	h.status, h.opened = status, time.Now()
	e := *h.e
	e.Status, e.Client, e.held = status, client, h
	return &e, nil
}

// onlyGrew reports whether nothing but new rows lies between two statuses: the experiment was not extended or
// submitted anew, and none of its rows were replaced.
func onlyGrew(before, after *broodv1.ExperimentStatus) bool {
	return before.GetId() == after.GetId() && before.GetReplaced() == after.GetReplaced() && before.GetReplications() == after.GetReplications() &&
		slices.EqualFunc(before.GetConditions(), after.GetConditions(), func(a, b *broodv1.ConditionStatus) bool {
			return a.GetHash() == b.GetHash() && a.GetTotal() >= b.GetTotal() && a.GetDone() <= b.GetDone()
		})
}

// historyOf fetches the rows that are new, and returns a copy of the history of some conditions.
func (h *held) historyOf(ctx context.Context, e *Experiment, conditions []int) ([][]Replication, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	whole := h.e.WithoutGenomes() // e may have been cut to fewer replications
	whole.Client = e.Client
	history := e.emptyHistory()
	for _, condition := range conditions {
		counts, total := new(broodv1.HeldRows), uint64(0)
		for _, r := range h.history[condition] {
			counts.Rows, total = append(counts.Rows, uint32(r.Len())), total+uint64(r.Len())
		}
		if hash := e.hashes[condition]; total < e.Status.GetConditions()[condition].GetDone() {
			request := &broodv1.ListRowsRequest{Table: broodv1.Table_TABLE_HISTORY, ConditionHash: hash, Held: map[string]*broodv1.HeldRows{hash: counts}}
			if err := whole.addRows(h.history, whole.list(ctx, request)); err != nil {
				return nil, err
			}
		}
		for i := range history[condition] {
			history[condition][i] = h.history[condition][i]
			history[condition][i].Rows = slices.Clone(history[condition][i].Rows) // RecoverMetrics changes the list
		}
		e.noteReturned(condition, history[condition])
	}
	return history, nil
}
