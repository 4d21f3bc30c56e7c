package problem

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/internal/setting"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// The coordinator checks and decodes every Score. With the library, that costs about as much as breeding its genome,
// and several times as much with metrics (see BenchmarkScores), so the usual form of one is read and written by hand.

// The first bytes of the fields of a Score and a Metric.
const (
	fitnessTag = 1<<3 | byte(protowire.Fixed64Type)
	metricTag  = 4<<3 | byte(protowire.BytesType)
	nameTag    = 1<<3 | byte(protowire.BytesType)
	valueTag   = 2<<3 | byte(protowire.Fixed64Type)
)

// scanScore reads a Score that holds only a finite fitness and metrics with short names, in the order of
// their fields. It passes each metric to visit. If ok is false, the output needs the general decoder.
func scanScore(output []byte, visit func(name []byte, value float64)) (fitness float64, ok bool) {
	fitness, output = cutFloat(output, fitnessTag)
	for len(output) > 0 {
		var metric, name []byte
		if metric, output, ok = cutBytes(output, metricTag); ok {
			name, metric, ok = cutBytes(metric, nameTag)
		}
		value, rest := cutFloat(metric, valueTag)
		if !ok || len(rest) > 0 || !utf8.Valid(name) {
			return 0, false
		}
		visit(name, value)
	}
	return fitness, Finite(fitness)
}

// appendScore appends the bytes that proto.Marshal gives for a Score.
func appendScore(output []byte, score *broodv1.Score) ([]byte, error) {
	const longestName = 100 // with which a metric's length takes one byte
	isUnusual := func(m *broodv1.Metric) bool {
		return m.Name == "" || len(m.Name) > longestName || !utf8.ValidString(m.Name)
	}
	if score.Failed || score.TimedOut || score.Failure != "" || len(score.Arrays) > 0 || slices.ContainsFunc(score.Metrics, isUnusual) {
		return proto.MarshalOptions{}.MarshalAppend(output, score)
	}
	output = appendFloat(output, fitnessTag, score.Fitness)
	for _, m := range score.Metrics {
		start := len(output)
		output = append(append(output, metricTag, 0, nameTag, byte(len(m.Name))), m.Name...)
		output = appendFloat(output, valueTag, m.Value)
		output[start+1] = byte(len(output) - start - 2)
	}
	return output, nil
}

func appendFloat(message []byte, tag byte, x float64) []byte {
	if math.Float64bits(x) == 0 {
		return message
	}
	return binary.LittleEndian.AppendUint64(append(message, tag), math.Float64bits(x))
}

// Finite reports whether x is neither infinite nor NaN.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// cutFloat takes a double off the front of a message, or returns 0, which is left out of one.
func cutFloat(message []byte, tag byte) (x float64, rest []byte) {
	if len(message) < 9 || message[0] != tag {
		return 0, message
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(message[1:])), message[9:]
}

// cutBytes takes a field of up to 127 bytes off the front of a message.
func cutBytes(message []byte, tag byte) (field, rest []byte, ok bool) {
	if len(message) < 2 || message[0] != tag || int(message[1]) > min(127, len(message)-2) {
		return nil, nil, false
	}
	return message[2:][:message[1]], message[2:][message[1]:], true
}

// A ScoreDecoder decodes a generation's Scores, whose metrics share their names and a few blocks of memory.
type ScoreDecoder struct {
	spare    []broodv1.Metric
	pointers []*broodv1.Metric
	previous []*broodv1.Metric // of the last Score
}

// Decode reads an output into score.
func (d *ScoreDecoder) Decode(output []byte, score *broodv1.Score) error {
	const block = 256
	first := len(d.pointers)
	fitness, ok := scanScore(output, func(name []byte, value float64) {
		if len(d.spare) == 0 {
			d.spare = make([]broodv1.Metric, block)
		}
		m := &d.spare[0]
		if i := len(d.pointers) - first; i < len(d.previous) && d.previous[i].Name == string(name) {
			m.Name = d.previous[i].Name
		} else {
			m.Name = string(name)
		}
		m.Value, d.spare, d.pointers = value, d.spare[1:], append(d.pointers, m)
	})
	if !ok {
		return proto.Unmarshal(output, score)
	}
	d.previous = d.pointers[first:len(d.pointers):len(d.pointers)]
	score.Fitness, score.Metrics = fitness, d.previous
	return nil
}

// CheckScore refuses an output that no correct worker could give for a genome.
func CheckScore(output []byte, traits Traits) error {
	if _, ok := scanScore(output, func([]byte, float64) {}); ok {
		return nil
	}
	var score broodv1.Score
	if err := proto.Unmarshal(output, &score); err != nil {
		return err
	}
	if score.Failed && !traits.MayFail {
		return errors.New("a failed individual, where none may fail")
	}
	if score.TimedOut && !score.Failed {
		return errors.New("a time-out that is no failure")
	}
	// Only users' evaluators can mark a genome as infinitely bad.
	if !score.Failed && (math.IsNaN(score.Fitness) || traits.BuiltIn() && !Finite(score.Fitness)) {
		return fmt.Errorf("a fitness of %v", score.Fitness)
	}
	return nil
}

// HasFitness reports whether a score has a finite fitness. Any other ranks last.
func HasFitness(score *broodv1.Score) bool { return !score.GetFailed() && Finite(score.GetFitness()) }

// Metric returns the metric of a name.
func Metric(score *broodv1.Score, name string) (value float64, ok bool) {
	for _, m := range score.Metrics {
		if m.Name == name {
			return m.Value, true
		}
	}
	return 0, false
}

// CheckMetrics reports an error if a checked output lacks a metric that the search reads. That is
// the evaluator's fault and not the worker's, so it counts as an error of the batch, and no such output is kept.
func CheckMetrics(outputs [][]byte, names []string) error {
	if len(names) == 0 {
		return nil
	}
	for _, output := range outputs {
		found, allFinite := 0, true // a bit for each descriptor
		_, ok := scanScore(output, func(name []byte, value float64) {
			if i := slices.IndexFunc(names, func(n string) bool { return n == string(name) }); i >= 0 {
				found, allFinite = found|1<<i, allFinite && Finite(value)
			}
		})
		if ok && allFinite && bits.OnesCount(uint(found)) == len(names) {
			continue
		}
		score := ScoreOf(output)
		for _, name := range names {
			if value, ok := Metric(score, name); HasFitness(score) && (!ok || !Finite(value)) {
				return missingDescriptor(name, score)
			}
		}
	}
	return nil
}

func missingDescriptor(name string, score *broodv1.Score) error {
	var others []string
	for _, m := range score.Metrics {
		others = append(others, setting.Quote(m.Name))
	}
	return fmt.Errorf("the descriptor %s is missing from an answer's metrics, or is not a finite number; the finite metrics of that answer are: %s",
		setting.Quote(name), cmp.Or(strings.Join(others, ", "), "none"))
}

// ScoreOf decodes a checked output.
func ScoreOf(checked []byte) *broodv1.Score {
	score := new(broodv1.Score)
	_ = proto.Unmarshal(checked, score)
	return score
}

// SameScore compares the fitness and the given metrics of two checked outputs. It leaves out other metrics, which
// may be timings, and time-outs, which get a warning of their own.
func SameScore(a, b []byte, metrics []string) bool {
	x, y := ScoreOf(a), ScoreOf(b)
	differs := func(name string) bool {
		p, _ := Metric(x, name)
		q, _ := Metric(y, name)
		return p != q
	}
	return x.TimedOut || y.TimedOut ||
		HasFitness(x) == HasFitness(y) && (!HasFitness(x) || x.Fitness == y.Fitness && !slices.ContainsFunc(metrics, differs))
}

// Fitness returns that of a checked output.
func Fitness(output []byte) float64 {
	if fitness, ok := scanScore(output, func([]byte, float64) {}); ok {
		return fitness
	}
	return ScoreOf(output).Fitness
}
