package metrics

import (
	"maps"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	dto "github.com/prometheus/client_model/go"
)

// maxWorkers is the most workers that have series of their own. The others count in the fleet's totals alone.
const maxWorkers = 500

// A fleet holds the latest report of each connected worker.
type fleet struct {
	// totals add up workers' counters, by name. They outlive the workers, so their rates hold as workers come and go.
	totals  map[string]prometheus.Counter
	refused prometheus.Counter

	mu      sync.Mutex
	workers []*reporter // in order of joining
	byName  map[string]*reporter
}

func newFleet(with promauto.Factory) *fleet {
	f := &fleet{totals: map[string]prometheus.Counter{}, byName: map[string]*reporter{}}
	for name, help := range map[string]string{
		"evaluations_total":  "Genomes scored and games played by all workers, including work done twice.",
		"robot_cycles_total": "Sensory-motor cycles of robots in the arena, on all workers.",
		"match_steps_total":  "Steps of soccer matches, on all workers.",
		"busy_seconds_total": "Time that all workers' threads spent on batches.",
	} {
		f.totals[workerPrefix+name] = with.NewCounter(prometheus.CounterOpts{Name: "fleet_" + name, Help: help})
	}
	f.refused = with.NewCounter(prometheus.CounterOpts{Name: "fleet_reports_refused_total", Help: "Workers' reports that were malformed or too large."})
	return f
}

// A reporter is a connected worker.
type reporter struct {
	// latest is never changed in place.
	latest []*dto.MetricFamily
	// counted holds the latest values of the counters that have totals.
	counted map[string]float64
}

// Report replaces the series of a worker, whose name no other has, by those of its heartbeat.
// A report that is malformed or too large is counted, and changes nothing else.
func (m *Metrics) Report(worker string, encoded []byte) {
	f := m.fleet
	families, err := parseReport(encoded, worker)
	if err != nil {
		f.refused.Inc()
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.byName[worker]
	if r == nil {
		r = &reporter{counted: map[string]float64{}}
		f.workers, f.byName[worker] = append(f.workers, r), r
	}
	r.latest = families
	for _, family := range families {
		name := family.GetName()
		if total := f.totals[name]; total != nil {
			sum := 0.0
			for _, metric := range family.GetMetric() {
				sum += metric.GetCounter().GetValue()
			}
			// The first value is only a baseline: a worker that reconnects brings its counts with it.
			if before, known := r.counted[name]; known && sum > before {
				total.Add(sum - before)
			}
			r.counted[name] = sum
		}
	}
}

// Forget removes the series of a worker that has left.
func (m *Metrics) Forget(worker string) {
	f := m.fleet
	f.mu.Lock()
	defer f.mu.Unlock()
	if at := slices.Index(f.workers, f.byName[worker]); at >= 0 {
		f.workers = slices.Delete(f.workers, at, at+1)
		delete(f.byName, worker)
	}
}

// Gather merges the reports. Where workers of different versions disagree on a family, the earliest decides.
func (f *fleet) Gather() ([]*dto.MetricFamily, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	merged := map[string]*dto.MetricFamily{}
	for _, w := range f.workers[:min(len(f.workers), maxWorkers)] {
		for _, family := range w.latest {
			into := merged[family.GetName()]
			if into == nil {
				into = &dto.MetricFamily{Name: family.Name, Help: family.Help, Type: family.Type}
				merged[family.GetName()] = into
			}
			if into.GetType() == family.GetType() {
				into.Metric = append(into.Metric, family.GetMetric()...)
			}
		}
	}
	return slices.Collect(maps.Values(merged)), nil
}
