package coordinator

import (
	"net/http"
	"time"

	"google.golang.org/grpc"

	"github.com/brood/brood/coordinator/internal/metrics"
	"github.com/brood/brood/coordinator/internal/query"
	"github.com/brood/brood/coordinator/internal/schedule"
	"github.com/brood/brood/coordinator/internal/store"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// An observer turns what happens into metrics. It is safe for concurrent use.
type observer struct{ metrics *metrics.Metrics }

func newObserver(st *store.Store, queries *query.Service, snapshot func() schedule.Snapshot) *observer {
	return &observer{metrics.New(metrics.Sources{Status: queries.GetStatus, Snapshot: snapshot, StoreSize: st.Size})}
}

// ledger returns the store as the scheduler uses it.
func (o *observer) ledger(st *store.Store) store.Ledger { return timedLedger{st, o.metrics} }

func (o *observer) serverOptions() []grpc.ServerOption { return o.metrics.ServerOptions() }

func (o *observer) handler() http.Handler { return o.metrics.Handler() }

// heard sees each message of the worker with a name, which no other connected worker has.
func (o *observer) heard(name string, message *broodv1.WorkRequest) {
	if report := message.GetHeartbeat().GetMetrics(); len(report) > 0 {
		o.metrics.Report(name, report)
	}
}

// left comes after the last heard of that worker.
func (o *observer) left(name string) { o.metrics.Forget(name) }

type timedLedger struct {
	store.Ledger
	metrics *metrics.Metrics
}

func (l timedLedger) Commit(change store.Change) error {
	start := time.Now()
	err := l.Ledger.Commit(change)
	l.metrics.Committed(time.Since(start))
	return err
}
