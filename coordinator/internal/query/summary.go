package query

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/brood/brood/coordinator/internal/plan"
	"github.com/brood/brood/coordinator/internal/store"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A definition is what queries need of an experiment's stored definition. It is cached, because parsing is slow.
type definition struct {
	source [sha256.Size]byte // of the stored text
	kind   string
	// records are those of the first condition, and columns those of all.
	records      search.Records
	columns      []*broodv1.Column
	replications int
	conditions   []condition
}

type condition struct {
	label, hash string
	plan.Limits
	columns     []search.Column
	populations []experiment.Population
	// search and seed rebuild packed populations.
	search search.Search
	seed   uint64
}

func parseDefinition(record store.Experiment, earlier *definition) (*definition, error) {
	source := sha256.Sum256(record.Definition)
	if earlier != nil && earlier.source == source {
		return earlier, nil
	}
	e, err := experiment.Unmarshal(record.Definition)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", record.Name, err)
	}
	d := &definition{source: source, kind: string(e.Kind()), records: e.Conditions[0].Search.Records(), replications: e.Replications}
	series := map[string]search.Column{}
	for _, c := range e.Conditions {
		records := c.Search.Records()
		for _, column := range records.Series {
			series[column.Name] = column
		}
		columns := slices.Concat(records.Columns, records.Series)
		d.conditions = append(d.conditions, condition{c.Label, c.Hash(), plan.Limits{Limits: c.Search.Limits()}, columns, c.Populations(), c.Search, e.Seed})
	}
	for _, column := range d.records.Columns {
		d.columns = append(d.columns, describe(column))
	}
	for _, name := range slices.Sorted(maps.Keys(series)) {
		d.columns = append(d.columns, describe(series[name]))
	}
	return d, nil
}

func describe(c search.Column) *broodv1.Column {
	column := &broodv1.Column{Name: c.Name, Meaning: c.Meaning, Unit: c.Unit, Gauge: cmp.Or(c.Gauge, c.Name), Headline: c.Headline}
	if c.Empty != "" {
		column.WhyEmpty = c.WhyEmpty()
	}
	return column
}

// A summary is one revision of an experiment. Keeping it means that a status is worked out once a commit,
// however often it is asked for, and never again for an experiment at rest.
type summary struct {
	entry store.Entry
	*definition
	status      *broodv1.ExperimentStatus                  // without conditions
	byCondition atomic.Pointer[[]*broodv1.ConditionStatus] // worked out when first needed
}

func (s *Service) summary(v store.View, entry store.Entry) (*summary, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var earlier *definition
	if kept := s.summaries[entry.ID]; kept != nil {
		if kept.entry == entry {
			return kept, nil
		}
		earlier = kept.definition
	}
	record, err := v.Experiment(entry)
	if err != nil {
		return nil, err
	}
	e := &summary{entry: entry}
	if e.definition, err = parseDefinition(record, earlier); err != nil {
		return nil, err
	}
	begun, err := v.Replications(entry)
	if err != nil {
		return nil, err
	}
	e.status = &broodv1.ExperimentStatus{
		Id: record.Identity(), Name: record.Name, Kind: e.kind, RowName: e.records.RowName,
		State: record.State, Failure: record.Failure, Warnings: record.Warnings,
		Replications: uint32(e.replications), ModelVersion: uint32(record.ModelVersion), Replaced: uint32(entry.Replaced),
		SubmitTime: timestamp(record.Submitted), FinishTime: timestamp(record.Finished),
	}
	for _, c := range e.conditions {
		e.status.MayEndEarly = e.status.MayEndEarly || c.MayEndEarly()
		for n := range e.replications {
			r := begun[e.key(c, n)]
			e.status.Total += uint64(r.Rows + c.RowsLeft(r.Progress))
			e.status.Done += uint64(r.Rows)
			e.status.Evaluations += r.Evaluations
			e.status.WorkSeconds += r.WorkSeconds
		}
	}
	s.summaries[entry.ID] = e
	return e, nil
}

// forgetAllBut drops the summaries of deleted experiments.
func (s *Service) forgetAllBut(entries []store.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := make(map[uint64]*summary, len(entries))
	for _, entry := range entries {
		kept[entry.ID] = s.summaries[entry.ID]
	}
	s.summaries = kept
}

func (e *summary) key(c condition, replication int) store.Key {
	return store.Key{Experiment: e.entry.ID, Condition: c.hash, Replication: replication}
}

func timestamp(t time.Time) *timestamppb.Timestamp {
	if t.IsZero() {
		return nil
	}
	return timestamppb.New(t)
}
