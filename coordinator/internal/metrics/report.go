package metrics

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"google.golang.org/protobuf/encoding/protodelim"
)

// What one worker may report.
const (
	workerPrefix    = "brood_worker_"
	maxReportSize   = 16 << 10
	maxWorkerSeries = 40
	maxText         = 300 // bytes in a label's value or a help text
)

var plainName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,79}$`)

// parseReport decodes a worker's metric families and labels them. It refuses whatever could spoil a scrape,
// or pass for a series of the coordinator or of another worker.
func parseReport(encoded []byte, worker string) ([]*dto.MetricFamily, error) {
	if len(encoded) > maxReportSize {
		return nil, fmt.Errorf("%d bytes of metrics pass the limit of %d", len(encoded), maxReportSize)
	}
	var families []*dto.MetricFamily
	series := 0
	for r := bytes.NewReader(encoded); r.Len() > 0; {
		family := new(dto.MetricFamily)
		if err := (protodelim.UnmarshalOptions{MaxSize: maxReportSize}).UnmarshalFrom(r, family); err != nil {
			return nil, fmt.Errorf("the metrics cannot be decoded: %w", err)
		}
		name := family.GetName()
		if !strings.HasPrefix(name, workerPrefix) || !plainName.MatchString(name) || !plainText(family.GetHelp()) {
			return nil, fmt.Errorf("metric %.100q needs a plain name that starts with %s, and a short help text", name, workerPrefix)
		}
		for i, metric := range family.GetMetric() {
			clean, n, err := cleanMetric(family.GetType(), metric, worker)
			if err != nil {
				return nil, fmt.Errorf("metric %s: %w", name, err)
			}
			family.Metric[i], series = clean, series+n
		}
		families = append(families, family)
	}
	if series > maxWorkerSeries {
		return nil, fmt.Errorf("%d series pass the limit of %d", series, maxWorkerSeries)
	}
	// Gatherers refuses series that collide, labels given twice, and labels that are reserved.
	return prometheus.Gatherers{prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) { return families, nil })}.Gather()
}

// cleanMetric keeps a metric's labels and values, and counts its series. Timestamps and exemplars are left behind.
func cleanMetric(kind dto.MetricType, metric *dto.Metric, worker string) (clean *dto.Metric, series int, err error) {
	clean = &dto.Metric{Label: []*dto.LabelPair{{Name: new("worker"), Value: &worker}}}
	for _, label := range metric.GetLabel() {
		name := label.GetName()
		if !plainName.MatchString(name) || name == "le" || label.GetValue() == "" || !plainText(label.GetValue()) {
			return nil, 0, fmt.Errorf("label %.100q needs a plain name and a short value", name)
		}
		clean.Label = append(clean.Label, &dto.LabelPair{Name: label.Name, Value: label.Value})
	}
	slices.SortFunc(clean.Label, func(a, b *dto.LabelPair) int { return strings.Compare(a.GetName(), b.GetName()) })
	switch kind {
	case dto.MetricType_GAUGE:
		clean.Gauge = &dto.Gauge{Value: new(metric.GetGauge().GetValue())}
		return clean, 1, nil
	case dto.MetricType_COUNTER:
		count := metric.GetCounter().GetValue()
		if !(count >= 0 && count <= math.MaxUint64) {
			return nil, 0, fmt.Errorf("%v is no count", count)
		}
		clean.Counter = &dto.Counter{Value: &count}
		return clean, 1, nil
	case dto.MetricType_HISTOGRAM:
		clean.Histogram, err = cleanHistogram(metric.GetHistogram())
		const others = 3 // the last bucket, the sum and the count
		return clean, len(clean.GetHistogram().GetBucket()) + others, err
	}
	return nil, 0, errors.New("it is no gauge, counter or histogram")
}

func cleanHistogram(h *dto.Histogram) (*dto.Histogram, error) {
	clean := &dto.Histogram{SampleCount: new(h.GetSampleCount()), SampleSum: new(h.GetSampleSum())}
	below := math.Inf(-1)
	for _, b := range h.GetBucket() {
		if !(b.GetUpperBound() > below) {
			return nil, errors.New("its buckets are not in order")
		}
		below = b.GetUpperBound()
		clean.Bucket = append(clean.Bucket, &dto.Bucket{UpperBound: new(below), CumulativeCount: new(b.GetCumulativeCount())})
	}
	return clean, nil
}

func plainText(s string) bool { return len(s) <= maxText && utf8.ValidString(s) }
