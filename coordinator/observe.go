package coordinator

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc"

	"github.com/brood/brood/coordinator/internal/query"
	"github.com/brood/brood/coordinator/internal/schedule"
	"github.com/brood/brood/coordinator/internal/store"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// An observer turns what happens into metrics. It is safe for concurrent use.
type observer struct{ registry *prometheus.Registry }

func newObserver(*store.Store, *query.Service, func() schedule.Snapshot) *observer {
	o := &observer{prometheus.NewRegistry()}
	o.registry.MustRegister(collectors.NewGoCollector())
	return o
}

// ledger returns the store as the scheduler uses it.
func (o *observer) ledger(st *store.Store) store.Ledger { return st }

func (o *observer) serverOptions() []grpc.ServerOption { return nil }

func (o *observer) handler() http.Handler {
	return promhttp.HandlerFor(o.registry, promhttp.HandlerOpts{})
}

// heard sees each message of the worker with a name, which no other connected worker has.
func (o *observer) heard(string, *broodv1.WorkRequest) {}

// left comes after the last heard of that worker.
func (o *observer) left(string) {}
