package query

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/coordinator/internal/store"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

var errForeignToken = status.Error(codes.InvalidArgument, "the page token is not one of this listing")

// ListRows returns a page of a table. A population that is too large for one page, and is replaced between
// two of them, gives ABORTED rather than a mixture of generations. An archive's pages may be of different generations.
func (s *Service) ListRows(_ context.Context, request *broodv1.ListRowsRequest) (*broodv1.ListRowsResponse, error) {
	if _, known := broodv1.Table_name[int32(request.GetTable())]; !known || request.GetTable() == broodv1.Table_TABLE_UNSPECIFIED {
		return nil, status.Error(codes.InvalidArgument, "the request names no table")
	}
	if len(request.GetHeld())+len(request.GetOnly()) > 0 && request.GetTable() != broodv1.Table_TABLE_HISTORY {
		return nil, status.Error(codes.InvalidArgument, "rows can be picked or left out only in the history")
	}
	// A token carries its experiment's identity, so that no listing goes on in another of the same name.
	identity, token, _ := strings.Cut(request.GetPageToken(), "/")
	if token == "" && identity != "" {
		return nil, errForeignToken
	}
	named := &broodv1.GetExperimentRequest{Name: request.GetName(), ExperimentId: cmp.Or(identity, request.GetExperimentId())}
	p := page{table: request.GetTable(), withoutGenomes: request.GetWithoutGenomes()}
	err := s.view(named, func(v store.View, e *summary) error {
		p.identity = e.status.GetId()
		keys, err := e.selection(request)
		if err != nil {
			return err
		}
		var from position
		if token != "" {
			from = parsePosition(token, e.entry.ID)
			at := slices.Index(keys, from.key)
			if at < 0 {
				return errForeignToken
			}
			keys = keys[at:]
		}
		for ; len(keys) > 0 && p.next == ""; keys, from = keys[1:], (position{}) {
			picked := request.GetOnly()[uint32(keys[0].Replication)]
			if picked == nil && len(request.GetOnly()) > 0 {
				continue
			}
			r, _, err := v.Replication(keys[0])
			if err != nil {
				return err
			}
			if held := request.GetHeld()[r.Key.Condition].GetRows(); from.block == 0 && r.Key.Replication < len(held) {
				from.block = held[r.Key.Replication]
			}
			blocks := e.blocks(v, r, p.table, int(from.block))
			if picked != nil {
				blocks = pickedRows(v, r, picked.GetNumbers(), from.block)
			}
			if err := p.add(r, from, blocks); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &broodv1.ListRowsResponse{Rows: p.rows, NextPageToken: p.next}, nil
}

// selection lists the replications that a request asks for, in order.
func (e *summary) selection(request *broodv1.ListRowsRequest) ([]store.Key, error) {
	first, end := 0, e.replications
	if request.Replication != nil {
		first = int(request.GetReplication())
		if first >= end {
			return nil, status.Errorf(codes.NotFound, "%s has no replication %d; its replications are 0 to %d", e.entry.Name, first, end-1)
		}
		end = first + 1
	}
	var keys []store.Key
	for _, c := range e.conditions {
		if hash := request.GetConditionHash(); hash == "" || hash == c.hash {
			for n := first; n < end; n++ {
				keys = append(keys, e.key(c, n))
			}
		}
	}
	if keys == nil {
		return nil, status.Errorf(codes.NotFound, "%s has no condition with the hash %.80q", e.entry.Name, request.GetConditionHash())
	}
	return keys, nil
}

// A position is where a page begins.
type position struct {
	key   store.Key
	block uint32
	rows  int // of the replication's history, when the position was made
}

func (b position) token() string {
	return fmt.Sprintf("%d-%d-%d-%s", b.key.Replication, b.block, b.rows, b.key.Condition)
}

// parsePosition gives a position that is in no listing if the token is malformed.
func parsePosition(token string, experiment uint64) position {
	b := position{key: store.Key{Experiment: experiment}}
	if _, err := fmt.Sscanf(token, "%d-%d-%d-%s", &b.key.Replication, &b.block, &b.rows, &b.key.Condition); err != nil {
		return position{}
	}
	return b
}

type page struct {
	identity       string
	table          broodv1.Table
	withoutGenomes bool
	rows           []*broodv1.Row
	size           int
	next           string
}

// add adds a replication's rows until the page is full.
func (p *page) add(r store.Replication, from position, blocks iter.Seq2[block, error]) error {
	replaced := p.table == broodv1.Table_TABLE_POPULATION || p.table == broodv1.Table_TABLE_FRONT
	if from.block > 0 && (r.Rows < from.rows || replaced && r.Rows != from.rows) {
		return status.Errorf(codes.Aborted, "replication %d changed while its rows were listed; try again, or pause the experiment first", from.key.Replication)
	}
	before := len(p.rows)
	for b, err := range blocks {
		if err != nil {
			return err
		}
		if p.size >= messageSize {
			if replaced && before > 0 { // A population that can have one page to itself is never cut.
				p.rows, b.number = p.rows[:before], 0
			}
			p.next = p.identity + "/" + position{r.Key, uint32(b.number), r.Rows}.token()
			return nil
		}
		for _, row := range b.rows {
			if p.withoutGenomes {
				// They still count a little, since a reader of the store can hold up a commit.
				p.size += search.DropGenomes(row) / 64
			}
			p.size += proto.Size(row)
		}
		p.rows = append(p.rows, b.rows...)
	}
	return nil
}

// A block is rows that are read together.
type block struct {
	number int
	rows   []*broodv1.Row
}

// pickedRows yields some rows of a replication's history as a block each, from a number on.
func pickedRows(v store.View, r store.Replication, numbers []uint32, from uint32) iter.Seq2[block, error] {
	return func(yield func(block, error) bool) {
		for _, n := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
			if n < from || int(n) >= r.Rows {
				continue
			}
			rows, err := v.Block(r, broodv1.Table_TABLE_HISTORY, int(n))
			if !yield(block{int(n), search.SplitGroups(rows[:min(len(rows), 1)])}, err) {
				return
			}
		}
	}
}

// blocks yields a replication's rows of a table, from the block of a number on. Each individual of a packed population is a block.
func (e *summary) blocks(v store.View, r store.Replication, table broodv1.Table, from int) iter.Seq2[block, error] {
	return func(yield func(block, error) bool) {
		c := e.conditions[slices.IndexFunc(e.conditions, func(c condition) bool { return c.hash == r.Key.Condition })]
		if rows, made, err := c.fromSurvivors(v, r, table); made {
			if err != nil {
				yield(block{}, err)
			}
			for n := from; n < len(rows) && yield(block{n, rows[n : n+1]}, nil); {
				n++
			}
			return
		}
		var packed []byte
		if table == broodv1.Table_TABLE_POPULATION {
			var err error
			if packed, err = v.Packed(r); err != nil {
				yield(block{}, err)
				return
			}
		}
		if packed != nil {
			replication := search.Replication{Seed: c.seed, Number: r.Key.Replication}
			for individual, err := range c.search.(search.Breeder).Unpack(replication, packed, from) {
				row := &broodv1.Row{ConditionHash: c.hash, Replication: uint32(r.Key.Replication), Value: &broodv1.Row_Individual{Individual: individual}}
				if !yield(block{int(individual.GetIndex()), []*broodv1.Row{row}}, err) {
					return
				}
			}
			return
		}
		for n, err := range v.Blocks(r, table, from) {
			b := block{number: n}
			if err == nil {
				b.rows, err = v.Block(r, table, n)
				b.rows = search.SplitGroups(b.rows)
			}
			if !yield(b, err) {
				return
			}
		}
	}
}
