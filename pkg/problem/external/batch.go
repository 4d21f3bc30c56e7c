package external

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// maxBatch is the most trials that an evaluator may ask to get at once.
const maxBatch = 1 << 16

// A trial is one genome with one seed.
type trial struct {
	genome []byte
	seed   uint32
}

// A form is how an evaluator has asked to be sent its requests. The zero value is the plain form.
type form struct {
	// Batch is the most trials in one request.
	Batch int
	// Binary asks for reals and bits as bytes after the line.
	Binary bool
	// Serial says that it takes a request's trials in turn, so that a batch saves nothing but messages.
	Serial bool
}

// parseForm reads an answer's "accepts". An evaluator may use that key for something of its own, so whatever does
// not look like a form leaves the present one in place.
func parseForm(text json.RawMessage, present form) (form, error) {
	var asked struct {
		Batch          *float64
		Binary, Serial bool
	}
	switch {
	case json.Unmarshal(text, &asked) != nil || asked.Batch == nil && !asked.Binary:
		return present, nil //nolint:nilerr // as the comment says
	case asked.Batch == nil:
		return form{Batch: 1, Binary: true}, nil
	case *asked.Batch < 1 || *asked.Batch > maxBatch || *asked.Batch != math.Trunc(*asked.Batch):
		return present, fmt.Errorf("accepts a batch of %v, which must be a whole number from 1 to %d", *asked.Batch, maxBatch)
	}
	return form{int(*asked.Batch), asked.Binary, asked.Serial}, nil
}

// appendBatch appends the request for several trials.
func (t *Task) appendBatch(line []byte, id uint64, trials []trial, binary bool) []byte {
	line = append(strconv.AppendUint(append(line, `{"id":`...), id, 10), `,"seeds":[`...)
	for _, trial := range trials {
		line = append(strconv.AppendUint(line, uint64(trial.seed), 10), ',')
	}
	line = t.appendShared(append(line[:len(line)-1], ']'))
	if !binary || t.space.Names() != nil {
		line = append(line, `,"genomes":[`...)
		for _, trial := range trials {
			line = append(t.appendGenome(line, trial.genome), ',')
		}
		return append(line[:len(line)-1], "]}\n"...)
	}
	if reals := t.space.Reals; reals > 0 {
		line = fmt.Appendf(line, `,"type":"float64","bytes":%d}`+"\n", 8*reals*len(trials))
		for _, trial := range trials {
			line = append(line, trial.genome...)
		}
		return line
	}
	line = fmt.Appendf(line, `,"type":"uint8","bytes":%d}`+"\n", t.space.Bits*len(trials))
	for _, trial := range trials {
		for _, bit := range t.space.Values(trial.genome) {
			line = append(line, byte(bit))
		}
	}
	return line
}

// answers reads the reply to a batch of n trials. A trial with no fitness gets NaN.
// It also returns the names of the metrics that are not numbers.
func (r reply) answers(line []byte, n int) (all []Answer, skipped []string, err error) {
	if r.Fitness == nil {
		return nil, nil, r.noFitness(line)
	}
	fitnesses, err := column(`"fitness"`, r.Fitness, n)
	if err != nil {
		return nil, nil, err
	}
	all = make([]Answer, n)
	for i, text := range fitnesses {
		all[i].Fitness = readFitness(text)
	}
	metrics, err := metricsByName(r.Metrics)
	if err != nil || len(metrics) == 0 {
		return all, nil, err
	}
	if len(metrics) > maxMetrics {
		return nil, nil, errTooManyMetrics(len(metrics))
	}
	for i := range all {
		all[i].Metrics = make(map[string]float64, len(metrics))
	}
	for name, list := range metrics {
		if r.Fitness[0] != '[' && bytes.ContainsRune(list, ',') { // Beside a bare fitness, a longer list is one array.
			list = slices.Concat([]byte("["), list, []byte("]"))
		}
		values, err := column(fmt.Sprintf("the metric %.40q", name), list, n)
		if err != nil {
			return nil, nil, err
		}
		numeric := true
		for i, value := range values {
			numeric = all[i].setMetric(name, value) && numeric
		}
		if !numeric {
			skipped = append(skipped, name)
		}
	}
	return all, skipped, nil
}

// column splits a list that has a value for each of n trials. One value may stand bare, as R and Julia write it.
func column(what string, text json.RawMessage, n int) (values []json.RawMessage, err error) {
	if n == 1 && !bytes.HasPrefix(text, []byte("[")) {
		return []json.RawMessage{text}, nil
	}
	values = make([]json.RawMessage, 0, n)
	if json.Unmarshal(text, &values) != nil || len(values) != n {
		return nil, fmt.Errorf("was sent a batch of %d, so %s must be a list of that length, not %s", n, what, excerpt(text))
	}
	return values, nil
}
