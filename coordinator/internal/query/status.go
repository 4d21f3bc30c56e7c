package query

import (
	"context"
	"math"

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
		err = s.view(request.GetName(), func(v store.View, e *summary) error {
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
	status := &broodv1.ConditionStatus{Label: c.label, Hash: c.hash, Total: uint64(c.length) * uint64(e.replications)}
	var means latestMeans
	for n := range e.replications {
		r := begun[e.key(c, n)]
		status.Done += uint64(r.Rows)
		status.Evaluations += r.Evaluations
		if r.Rows >= c.length {
			status.FinishedReplications++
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
	return status, nil
}

// latestMeans are the means over a condition's replications of their latest rows.
type latestMeans struct{ best, mean, worst, share, entropy average }

func (l *latestMeans) addGeneration(g *broodv1.Generation) {
	l.best.add(g.GetBest())
	l.mean.add(g.GetMean())
	l.worst.add(g.GetWorst())
}

func (l *latestMeans) addMatch(m match) {
	l.share.add(float64(m.GetScored()) / float64(m.GetScored()+m.GetConceded()))
	l.entropy.add(m.GetEntropy())
}

// An average leaves out NaN: the fitness of a generation that failed throughout, and the share of a goalless game.
type average struct {
	sum   float64
	count int
}

func (a *average) add(x float64) {
	if !math.IsNaN(x) {
		a.sum += x
		a.count++
	}
}

func (a *average) value() *float64 {
	if a.count == 0 {
		return nil
	}
	return new(a.sum / float64(a.count))
}
