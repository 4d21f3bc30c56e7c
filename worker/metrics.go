package worker

import (
	"bytes"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/protobuf/encoding/protodelim"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// metrics is the registry that goes up in heartbeats. Its series are fixed: none depends on an experiment.
// The coordinator adds the worker's name.
type metrics struct {
	registry                *prometheus.Registry
	evaluations, matchSteps prometheus.Counter
	robotCycles, laneCycles prometheus.Counter
	done, failed, returned  prometheus.Counter
	batchSeconds            prometheus.Histogram
}

func newMetrics(hello *broodv1.Hello, l *load) *metrics {
	m := &metrics{registry: prometheus.NewRegistry()}
	with := promauto.With(prometheus.WrapRegistererWithPrefix("brood_worker_", m.registry))
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	m.evaluations = counter("evaluations_total", "Genomes scored and games played, including work done twice.")
	m.robotCycles = counter("robot_cycles_total", "Sensory-motor cycles of robots in the arena.")
	m.laneCycles = counter("lane_cycles_total", "Cycles of the arena's vector lanes, with a robot in them or not.")
	m.matchSteps = counter("match_steps_total", "Steps of soccer matches.")

	batches := with.NewCounterVec(prometheus.CounterOpts{Name: "batches_total", Help: "Batches answered, by outcome."}, []string{"outcome"})
	m.done, m.failed, m.returned = batches.WithLabelValues("done"), batches.WithLabelValues("failed"), batches.WithLabelValues("returned")
	m.batchSeconds = with.NewHistogram(prometheus.HistogramOpts{
		Name: "batch_duration_seconds", Help: "Time that a thread took over a finished batch.",
		Buckets: []float64{0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 60, 600},
	})
	with.NewCounterFunc(prometheus.CounterOpts{Name: "busy_seconds_total", Help: "Time that threads spent on batches."}, l.busySeconds)
	with.NewGauge(prometheus.GaugeOpts{Name: "threads", Help: "Threads that evaluate."}).Set(float64(hello.GetThreads()))
	with.NewGauge(prometheus.GaugeOpts{
		Name: "info", Help: "The kernel in use and the program's version.",
		ConstLabels: prometheus.Labels{"kernel": hello.GetKernel(), "version": hello.GetVersion()},
	}).Set(1)
	return m
}

// encode gives the registry in Prometheus's length-delimited protobuf format.
func (m *metrics) encode() ([]byte, error) {
	families, err := m.registry.Gather()
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	for _, family := range families {
		if _, err := protodelim.MarshalTo(&encoded, family); err != nil {
			return nil, err
		}
	}
	return encoded.Bytes(), nil
}
