package query

import (
	"context"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/coordinator/internal/store"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// GetStatus returns the committed progress of one experiment with its conditions, or of all without.
func (s *Service) GetStatus(_ context.Context, request *broodv1.GetStatusRequest) (*broodv1.GetStatusResponse, error) {
	var list []*broodv1.ExperimentStatus
	var err error
	if request.GetName() == "" {
		list, err = s.statuses()
	} else {
		err = s.view(request, func(v store.View, e *summary) error {
			one, err := e.report(v)
			list = append(list, one)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	return &broodv1.GetStatusResponse{Experiments: list}, nil
}

// statuses returns the committed progress of every experiment, oldest first.
func (s *Service) statuses() ([]*broodv1.ExperimentStatus, error) {
	var list []*broodv1.ExperimentStatus
	err := s.store.View(func(v store.View) error {
		entries, err := v.Entries()
		if err != nil {
			return err
		}
		s.forgetAllBut(entries)
		list = make([]*broodv1.ExperimentStatus, len(entries))
		for i, entry := range entries {
			e, err := s.summary(v, entry)
			if err != nil {
				return err
			}
			list[i] = proto.CloneOf(e.status)
		}
		return nil
	})
	if err != nil {
		return nil, Status(err)
	}
	return list, nil
}

// report returns a copy of the status, with its conditions. The view must hold the summary's revision.
func (e *summary) report(v store.View) (*broodv1.ExperimentStatus, error) {
	if e.byCondition.Load() == nil {
		begun, err := v.Replications(e.entry)
		if err != nil {
			return nil, err
		}
		var list []*broodv1.ConditionStatus
		for _, c := range e.conditions {
			for _, p := range c.populations {
				status, err := e.conditionStatus(v, c, p, begun)
				if err != nil {
					return nil, err
				}
				list = append(list, status)
			}
		}
		e.byCondition.Store(&list)
	}
	report := proto.CloneOf(e.status)
	for _, column := range e.columns {
		report.Columns = append(report.Columns, proto.CloneOf(column))
	}
	for _, c := range *e.byCondition.Load() {
		report.Conditions = append(report.Conditions, proto.CloneOf(c))
	}
	return report, nil
}

func (e *summary) conditionStatus(v store.View, c condition, p experiment.Population,
	begun map[store.Key]store.Replication,
) (*broodv1.ConditionStatus, error) {
	status := &broodv1.ConditionStatus{Label: p.Label, Hash: c.hash, Group: p.Group}
	if c.Reaches != nil {
		status.ReachedTarget = new(uint32)
	}
	means, started := make([]average, len(c.columns)), 0
	for n := range e.replications {
		r := begun[e.key(c, n)]
		status.Done += uint64(r.Rows)
		status.Evaluations += r.Evaluations
		left := c.RowsLeft(r.Progress)
		status.Total += uint64(r.Rows + left)
		if left == 0 {
			status.FinishedReplications++
		}
		if r.Returned {
			status.Returned = append(status.Returned, uint32(n))
		}
		if c.Reached(r.Progress) {
			*status.ReachedTarget++
		}
		if r.Rows == 0 {
			continue
		}
		latest, err := v.Block(r, broodv1.Table_TABLE_HISTORY, r.Rows-1)
		if err != nil {
			return nil, err
		}
		row := search.SplitGroups(latest)[p.Side]
		for i, column := range c.columns {
			means[i].add(column.Of(row))
		}
		started++
	}
	for i := 0; i < len(means) && status.Done > 0; i++ {
		if c.columns[i].Empty != "" && means[i].count > 0 {
			means[i].count = started // The empty ones count as 0.
		}
		search.SetLatest(status, c.columns[i].Name, means[i].value())
	}
	return status, nil
}

// An average leaves out NaN: the fitness of a generation that failed throughout, and the share of a goalless game.
type average struct {
	// scaled is the sum times averageScale, for penalties so large that the sum itself overflows.
	sum, scaled float64
	count       int
}

const averageScale = 0x1p-32

func (a *average) add(x float64) {
	if !math.IsNaN(x) {
		a.sum += x
		a.scaled += x * averageScale
		a.count++
	}
}

// value returns NaN if nothing was added.
func (a *average) value() float64 {
	if math.IsInf(a.sum, 0) {
		return max(-math.MaxFloat64, min(a.scaled/float64(a.count)/averageScale, math.MaxFloat64))
	}
	return a.sum / float64(a.count)
}
