package coordinator

import (
	"fmt"
	"net/http"
	"time"

	"google.golang.org/grpc/status"

	"github.com/brood/brood/coordinator/internal/metrics"
	"github.com/brood/brood/coordinator/internal/query"
	"github.com/brood/brood/coordinator/internal/store"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

const headerTimeout = 10 * time.Second

// probes serves the metrics and the health checks, which need no secret.
func probes(e *engine, queries *query.Service, m *metrics.Metrics) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", m.Handler())
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if trouble := e.snapshot().StoreTrouble; trouble != "" {
			http.Error(w, trouble, http.StatusServiceUnavailable)
		} else if _, err := queries.GetStatus(r.Context(), new(broodv1.GetStatusRequest)); err != nil { // Without work, no commit fails.
			http.Error(w, status.Convert(err).Message(), http.StatusServiceUnavailable)
		} else {
			fmt.Fprintln(w, "ok")
		}
	})
	return mux
}

// A timedLedger records how long each commit takes.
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
