// Package results reads an experiment and its rows through the control API, and turns them into
// tidy tables and outcomes.
package results

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// An Experiment is a stored experiment, finished or not.
type Experiment struct {
	*experiment.Experiment
	Conditions []*Condition
	// Status is as it was at Open.
	Status            *broodv1.ExperimentStatus
	EvaluatorVersions map[string]string
	Client            broodv1.ControlServiceClient

	hashes         []string // of the conditions
	held           *held    // nil unless a Cache opened it
	withoutGenomes bool
}

// Open fetches the definition and status of the named experiment.
func Open(ctx context.Context, client broodv1.ControlServiceClient, name string) (*Experiment, error) {
	stored, err := client.GetExperiment(ctx, &broodv1.GetExperimentRequest{Name: name})
	if err != nil {
		return nil, err
	}
	definition, err := experiment.Unmarshal(stored.GetDefinition())
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	e := New(definition)
	e.Status, e.EvaluatorVersions, e.Client = stored.GetStatus(), stored.GetEvaluatorVersions(), client
	e.hashes = each(e.Conditions, (*Condition).Hash)
	return e, nil
}

// New describes an experiment that need not be stored. It has no rows to read.
func New(definition *experiment.Experiment) *Experiment {
	return &Experiment{Experiment: definition, Conditions: populationsOf(definition.Conditions)}
}

// Records returns those of the first condition. Their words and the names of their tables hold for all.
func (e *Experiment) Records() search.Records { return e.Conditions[0].Records }

// Finished reports whether every replication had ended at Open.
func (e *Experiment) Finished() bool { return e.Status.GetState() == broodv1.State_STATE_FINISHED }

// Digest returns the experiment's SHA-256 in hex. It fails on an unfinished experiment.
func (e *Experiment) Digest(ctx context.Context) (string, error) {
	answer, err := e.Client.GetDigest(ctx, &broodv1.GetDigestRequest{Name: e.Name})
	return answer.GetDigest(), err
}

// Match returns the indices, in order, of the conditions that any of the labels names. With no label it returns all.
func (e *Experiment) Match(labels ...string) (matches []int, _ error) {
	if len(labels) == 0 {
		return e.match(""), nil
	}
	for _, label := range labels {
		named := e.match(label)
		if len(named) == 0 {
			return nil, fmt.Errorf("%q matches no condition of %s; it has:%s", label, e.Name, e.labels(e.match("")))
		}
		matches = append(matches, named...)
	}
	slices.Sort(matches)
	return slices.Compact(matches), nil
}

// match returns the condition with exactly this label. If there is none, it returns every condition
// that has all the comma-separated parts of the label. A part is key=value, or the value alone.
func (e *Experiment) match(label string) (matches []int) {
	for i, condition := range e.Conditions {
		if condition.Label == label {
			return []int{i}
		}
		parts := slices.AppendSeq(append(strings.Split(condition.Label, ","), ""), maps.Values(condition.Swept))
		wanted := label
		for _, part := range slices.Clone(parts) {
			typed, _ := url.PathUnescape(part) // as the experiment file has it
			shown := setting.Unescape(part)
			if parts = append(parts, typed, shown); strings.Contains(shown, ",") {
				wanted = strings.ReplaceAll(wanted, shown, part) // its comma divides nothing
			}
		}
		lacks := func(part string) bool { return !slices.Contains(parts, strings.TrimSpace(part)) }
		if !slices.ContainsFunc(strings.Split(wanted, ","), lacks) {
			matches = append(matches, i)
		}
	}
	return matches
}

// Find is Match for labels that must single out one condition.
func (e *Experiment) Find(labels ...string) (int, error) {
	matches, err := e.Match(labels...)
	if err != nil {
		return 0, err
	}
	if len(matches) > 1 {
		return 0, fmt.Errorf("%q matches %d conditions of %s; choose one of:%s", strings.Join(labels, " or "), len(matches), e.Name, e.labels(matches))
	}
	return matches[0], nil
}

func (e *Experiment) labels(conditions []int) (lines string) {
	for _, i := range conditions {
		lines += "\n  " + e.Conditions[i].ShownLabel()
	}
	return lines
}

// A Row is a row of any table, with the index of its condition.
type Row struct {
	Condition, Replication int
	*broodv1.Row
}

// WithoutGenomes returns the experiment for a reader that shows none. Its rows come with their genomes empty.
func (e *Experiment) WithoutGenomes() *Experiment {
	light := *e
	light.withoutGenomes = true
	return &light
}

// Rows yields a table in the order of condition, replication and row number, holding one page at a time.
// An error is the last thing that it yields.
func (e *Experiment) Rows(ctx context.Context, table broodv1.Table) iter.Seq2[Row, error] {
	return e.list(ctx, &broodv1.ListRowsRequest{Table: table})
}

// RowsOf is Rows for one condition and, unless it is negative, one replication.
func (e *Experiment) RowsOf(ctx context.Context, table broodv1.Table, condition, replication int) iter.Seq2[Row, error] {
	request := &broodv1.ListRowsRequest{Table: table, ConditionHash: e.hashes[condition]}
	if replication >= 0 {
		request.Replication = new(uint32(replication))
	}
	return ownRows(condition, e.list(ctx, request))
}

func (e *Experiment) list(ctx context.Context, wanted *broodv1.ListRowsRequest) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		request := proto.CloneOf(wanted)
		request.Name, request.WithoutGenomes = e.Name, e.withoutGenomes
		for more := true; more; more = request.GetPageToken() != "" {
			page, err := e.Client.ListRows(ctx, request)
			if err != nil {
				yield(Row{}, err)
				return
			}
			for _, row := range page.GetRows() {
				r := Row{e.conditionOf(row), int(row.GetReplication()), row}
				if r.Condition < 0 || r.Replication >= e.Replications {
					continue // the experiment has been extended since Open
				}
				if !yield(r, nil) {
					return
				}
			}
			request.PageToken = page.GetNextPageToken()
		}
	}
}

// Pick yields some rows of a condition's history, with their genomes. numbers lists them by replication.
func (e *Experiment) Pick(ctx context.Context, condition int, numbers map[int][]uint32) iter.Seq2[Row, error] {
	only := map[uint32]*broodv1.RowNumbers{}
	for replication, rows := range numbers {
		only[uint32(replication)] = &broodv1.RowNumbers{Numbers: rows}
	}
	request := &broodv1.ListRowsRequest{Table: broodv1.Table_TABLE_HISTORY, ConditionHash: e.hashes[condition], Only: only}
	return ownRows(condition, e.list(ctx, request))
}

// History returns the rows so far, by condition and replication. They have no genomes, which Pick fetches.
func (e *Experiment) History(ctx context.Context) ([][]Replication, error) {
	history := e.emptyHistory()
	return history, e.addRows(history, e.WithoutGenomes().Rows(ctx, broodv1.Table_TABLE_HISTORY))
}

// HistoryOf is History with the rows of only some conditions.
func (e *Experiment) HistoryOf(ctx context.Context, conditions []int) ([][]Replication, error) {
	if e.held != nil {
		return e.held.historyOf(ctx, e, conditions)
	}
	history := e.emptyHistory()
	for _, condition := range conditions {
		if err := e.addRows(history, e.WithoutGenomes().RowsOf(ctx, broodv1.Table_TABLE_HISTORY, condition, -1)); err != nil {
			return nil, err
		}
	}
	return history, nil
}

func (e *Experiment) emptyHistory() [][]Replication {
	history := make([][]Replication, len(e.Conditions))
	for i := range history {
		history[i] = make([]Replication, e.Replications)
	}
	return history
}

func (e *Experiment) addRows(history [][]Replication, rows iter.Seq2[Row, error]) error {
	grown := map[int]bool{}
	for row, err := range rows {
		if err != nil {
			return err
		}
		r := &history[row.Condition][row.Replication]
		row.ConditionHash = "" // long histories are held in memory
		r.Rows = append(r.Rows, row.Row)
		r.Ended = r.ended(e.Conditions[row.Condition])
		grown[row.Condition] = true
	}
	for condition := range grown {
		e.Conditions[condition].noteZeroed(history[condition])
		e.noteReturned(condition, history[condition])
	}
	return nil
}

// noteReturned ends the replications of a condition whose own optimiser has returned, which no row shows.
func (e *Experiment) noteReturned(condition int, replications []Replication) {
	for _, c := range e.Status.GetConditions() {
		for _, n := range c.GetReturned() {
			if c.GetHash() == e.hashes[condition] && int(n) < len(replications) {
				replications[n].Ended = true
			}
		}
	}
}

// All reads a listing to its end.
func All(listing iter.Seq2[Row, error]) (rows []Row, _ error) {
	for row, err := range listing {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}
