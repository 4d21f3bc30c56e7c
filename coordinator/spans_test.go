package coordinator_test

import (
	"slices"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/coordinator"
	broodv1 "github.com/brood/brood/proto/brood/v1"
	"github.com/brood/brood/worker"
)

func (l *lab) list(request *broodv1.ListRowsRequest) (rows []*broodv1.Row) {
	l.t.Helper()
	for {
		page, err := l.ListRows(l.t.Context(), request)
		l.check(err)
		if rows, request.PageToken = append(rows, page.Rows...), page.NextPageToken; page.NextPageToken == "" {
			return rows
		}
	}
}

// Under record: all the coordinator breeds every generation, and stores every genome as it was sent.
func TestPackedPopulationsAreReadAsTheyWereBred(t *testing.T) {
	l := newLab(t).start(coordinator.Config{})
	l.work(worker.Config{Threads: 1})
	for name, block := range map[string]string{
		"spans":   "population: 6, generations: 30",
		"samples": "optimizer: openai-es, genes: reals, network: feedforward, layers: [100, 100], population: 16, generations: 2", // on two pages
	} {
		text := "{name: " + name + ", replications: 2, evolution: {task: looping-maze, epochs: 1, cycles: 2, " + block + "}}"
		l.submit(text)
		digest := l.finish(name)
		l.submit(text, "name=all-"+name, "evolution.record=all")
		if plain := l.finish("all-" + name); plain != digest {
			t.Errorf("%s has the digest %s, and under record: all %s", name, digest, plain)
		}
		got := l.list(&broodv1.ListRowsRequest{Name: name, Table: broodv1.Table_TABLE_POPULATION})
		want := slices.DeleteFunc(l.list(&broodv1.ListRowsRequest{Name: "all-" + name, Table: broodv1.Table_TABLE_EVALUATIONS}), func(row *broodv1.Row) bool {
			return row.GetIndividual().Generation != got[0].GetIndividual().Generation
		})
		if !slices.EqualFunc(got, want, func(a, b *broodv1.Row) bool { return proto.Equal(a.GetIndividual(), b.GetIndividual()) }) {
			t.Errorf("%s: the population's %d rows are not the last %d evaluations", name, len(got), len(want))
		}
	}
	verified, err := l.Verify(t.Context(), &broodv1.VerifyRequest{})
	if l.check(err); len(verified.Problems) > 0 {
		t.Error(verified.Problems)
	}
}

func TestAReaderAsksOnlyForNewRows(t *testing.T) {
	l := newLab(t).start(coordinator.Config{})
	l.work(worker.Config{Threads: 1})
	l.submit(tiny, "replications=3", "evolution.generations=20")
	l.finish("tiny")
	all := l.list(&broodv1.ListRowsRequest{Name: "tiny", Table: broodv1.Table_TABLE_HISTORY})
	request := &broodv1.ListRowsRequest{Name: "tiny", Table: broodv1.Table_TABLE_HISTORY, Held: map[string]*broodv1.HeldRows{all[0].ConditionHash: {Rows: []uint32{13, 20}}}}
	if got := l.list(request); !slices.EqualFunc(got, slices.Concat(all[13:20], all[40:]), func(a, b *broodv1.Row) bool { return proto.Equal(a, b) }) {
		t.Errorf("got %d rows, want the last 7 of the first replication and the 20 of the third", len(got))
	}
	request.Table = broodv1.Table_TABLE_POPULATION
	_, err := l.ListRows(t.Context(), request)
	wantCode(t, err, codes.InvalidArgument)
}
