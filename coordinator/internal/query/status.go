package query

import (
	"context"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/coordinator/internal/store"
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
		list := make([]*broodv1.ConditionStatus, len(e.conditions))
		for i, c := range e.conditions {
			if list[i], err = e.conditionStatus(v, c, begun); err != nil {
				return nil, err
			}
		}
		e.byCondition.Store(&list)
	}
	report := proto.CloneOf(e.status)
	for _, c := range *e.byCondition.Load() {
		report.Conditions = append(report.Conditions, proto.CloneOf(c))
	}
	return report, nil
}

func (e *summary) conditionStatus(v store.View, c condition, begun map[store.Key]store.Replication) (*broodv1.ConditionStatus, error) {
	status := &broodv1.ConditionStatus{Label: c.label, Hash: c.hash}
	if c.Reaches != nil {
		status.ReachedTarget = new(uint32)
	}
	means := latestMeans{series: map[string]*average{}}
	for n := range e.replications {
		r := begun[e.key(c, n)]
		status.Done += uint64(r.Rows)
		status.Evaluations += r.Evaluations
		left := c.RowsLeft(r.Progress)
		status.Total += uint64(r.Rows + left)
		if left == 0 {
			status.FinishedReplications++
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
		e.kind.addLatest(&means, latest[0])
	}
	status.Best, status.Mean, status.Worst = means.best.value(), means.mean.value(), means.worst.value()
	status.Share, status.Entropy = means.share.value(), means.entropy.value()
	for _, name := range slices.Sorted(maps.Keys(means.series)) {
		if mean := means.series[name].value(); mean != nil {
			status.Series = append(status.Series, &broodv1.Metric{Name: name, Value: *mean})
		}
	}
	return status, nil
}

// latestMeans are the means over a condition's replications of their latest rows.
type latestMeans struct {
	best, mean, worst, share, entropy average
	series                            map[string]*average
}

func (l *latestMeans) addGeneration(g *broodv1.Generation) {
	l.best.add(g.GetBest())
	l.mean.add(g.GetMean())
	l.worst.add(g.GetWorst())
	for _, s := range g.GetSeries() {
		if l.series[s.GetName()] == nil {
			l.series[s.GetName()] = new(average)
		}
		l.series[s.GetName()].add(s.GetValue())
	}
}

func (l *latestMeans) addMatch(m match) {
	l.share.add(float64(m.GetScored()) / float64(m.GetScored()+m.GetConceded()))
	l.entropy.add(m.GetEntropy())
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

func (a *average) value() *float64 {
	if a.count == 0 {
		return nil
	}
	if math.IsInf(a.sum, 0) {
		return new(max(-math.MaxFloat64, min(a.scaled/float64(a.count)/averageScale, math.MaxFloat64)))
	}
	return new(a.sum / float64(a.count))
}
