// Package resultstest holds an experiment in memory, with rows that a test has written by hand.
package resultstest

import (
	"context"
	"slices"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Store answers the calls that read one experiment. Any other goes to the client that it embeds.
type Store struct {
	broodv1.ControlServiceClient
	// Status begins as that of a finished experiment.
	Status  *broodv1.ExperimentStatus
	Workers []*broodv1.WorkerStatus

	t          *testing.T
	definition *experiment.Experiment
	rows       map[broodv1.Table][]*broodv1.Row
}

// New returns a store for an experiment file, without any rows.
func New(t *testing.T, file string) *Store {
	t.Helper()
	e, err := experiment.Source{Text: []byte(file)}.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	status := &broodv1.ExperimentStatus{Id: "id", Name: e.Name, State: broodv1.State_STATE_FINISHED, Replications: uint32(e.Replications)}
	for _, c := range e.Conditions {
		for _, p := range c.Populations() {
			status.Conditions = append(status.Conditions, &broodv1.ConditionStatus{Label: p.Label, Hash: c.Hash(), Group: p.Group})
		}
	}
	return &Store{Status: status, t: t, definition: e, rows: map[broodv1.Table][]*broodv1.Row{}}
}

// Add appends a row to a table.
func (s *Store) Add(table broodv1.Table, condition, replication int, row *broodv1.Row) {
	row.ConditionHash, row.Replication = s.Status.Conditions[condition].Hash, uint32(replication)
	if s.rows[table] = append(s.rows[table], row); table == broodv1.Table_TABLE_HISTORY {
		s.Status.Done++
		s.Status.Conditions[condition].Done++
	}
}

// Evolve gives a replication generations with these best scores, of ten evaluations each.
// A champion's genome is its generation's number.
func (s *Store) Evolve(condition, replication int, bests ...float64) (all []*broodv1.Generation) {
	for i, best := range bests {
		all = append(all, &broodv1.Generation{Generation: uint32(i), Best: best, Evaluations: uint64(10 * (i + 1)), Champion: []byte{byte(i)}})
		s.Add(broodv1.Table_TABLE_HISTORY, condition, replication, &broodv1.Row{Value: &broodv1.Row_Generation{Generation: all[i]}})
	}
	return all
}

// Open opens the experiment as it now is.
func (s *Store) Open() *results.Experiment {
	e, err := results.Open(s.t.Context(), s, s.Status.Name)
	if err != nil {
		s.t.Fatal(err)
	}
	return e
}

// GetExperiment ignores the name.
func (s *Store) GetExperiment(context.Context, *broodv1.GetExperimentRequest, ...grpc.CallOption) (*broodv1.GetExperimentResponse, error) {
	definition, err := s.definition.Marshal()
	return &broodv1.GetExperimentResponse{Definition: definition, Status: proto.CloneOf(s.Status)}, err
}

// GetStatus ignores the name.
func (s *Store) GetStatus(context.Context, *broodv1.GetStatusRequest, ...grpc.CallOption) (*broodv1.GetStatusResponse, error) {
	return &broodv1.GetStatusResponse{Experiments: []*broodv1.ExperimentStatus{proto.CloneOf(s.Status)}, Workers: s.Workers}, nil
}

// GetDigest gives no real digest.
func (s *Store) GetDigest(context.Context, *broodv1.GetDigestRequest, ...grpc.CallOption) (*broodv1.GetDigestResponse, error) {
	return new(broodv1.GetDigestResponse), nil
}

// ListRows gives one page, in the order in which the rows were added, and leaves out none as held.
func (s *Store) ListRows(_ context.Context, r *broodv1.ListRowsRequest, _ ...grpc.CallOption) (*broodv1.ListRowsResponse, error) {
	page := proto.CloneOf(&broodv1.ListRowsResponse{Rows: slices.DeleteFunc(slices.Clone(s.rows[r.Table]), func(row *broodv1.Row) bool {
		unpicked := len(r.Only) > 0 && !slices.Contains(r.Only[row.Replication].GetNumbers(), row.GetGeneration().GetGeneration())
		return unpicked || r.ConditionHash != "" && r.ConditionHash != row.ConditionHash || r.Replication != nil && *r.Replication != row.Replication
	})})
	for i := 0; r.WithoutGenomes && i < len(page.Rows); i++ {
		search.DropGenomes(page.Rows[i])
	}
	return page, nil
}

// PutTests appends, so a later test follows the one that it would replace.
func (s *Store) PutTests(_ context.Context, r *broodv1.PutTestsRequest, _ ...grpc.CallOption) (*broodv1.PutTestsResponse, error) {
	s.rows[broodv1.Table_TABLE_TESTS] = append(s.rows[broodv1.Table_TABLE_TESTS], proto.CloneOf(r).Rows...)
	return new(broodv1.PutTestsResponse), nil
}
