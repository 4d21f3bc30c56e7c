// Package external scores genomes with users' own evaluators: programs that speak lines of JSON, and Go functions.
package external

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/brood/brood/internal/base/setting"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/experiment"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Tries is how often an evaluation may fail before the failure counts.
const Tries = 3

// Limits on an answer, which `record: all` stores for every individual.
const (
	maxMetrics = 100
	maxName    = 200 // bytes, of a metric's name and of a version
)

// An Answer is what an evaluator says of one genome and seed.
type Answer struct {
	Fitness float64
	Metrics map[string]float64
	Version string
}

// An Evaluator answers one request at a time.
type Evaluator interface {
	// ask returns a *failure if the genome may have caused the error. The answer may then still hold a version.
	ask(ctx context.Context, t *Task, genome []byte, seed uint32) (Answer, error)
	// Close frees what the evaluator holds. A later request starts it afresh.
	Close()
}

// A failure is an evaluation without a fitness. Any other error shows a broken evaluator, and is never ranked last.
type failure struct {
	error
	timedOut bool
}

// A Task is what one condition asks of its evaluator. It is safe for concurrent use.
type Task struct {
	experiment.External
	space      evolve.Space
	parameters []byte // as JSON
}

// NewTask prepares a condition that names an evaluator.
func NewTask(e *experiment.Evolution) (*Task, error) {
	t := &Task{External: *e.External, space: e.Space(), parameters: []byte("{}")}
	var err error
	if len(t.Parameters) > 0 {
		t.parameters, err = json.Marshal(setting.WithFloats(t.Parameters, t.Floats))
	}
	return t, err
}

// A Report is what a call of Score learned beside the scores.
type Report struct {
	// Version is what the evaluator reported, if anything.
	Version string
	// Failure is the cause of the first score that failed, if any did.
	Failure string
}

// Score has e score each genome with its seed.
//
// Where failures rank last, each is tried Tries times. Otherwise the first is returned, for the caller to retry.
func (t *Task) Score(ctx context.Context, e Evaluator, genomes [][]byte, seeds []uint64) ([]*broodv1.Score, Report, error) {
	s := scoring{Task: t, evaluator: e}
	scores := make([]*broodv1.Score, len(genomes))
	for i, genome := range genomes {
		var err error
		if scores[i], err = s.score(ctx, genome, seeds[i]); err == nil {
			continue
		}
		if ctx.Err() != nil {
			return nil, Report{}, ctx.Err()
		}
		e.Close() // so that the next try starts the program again, with any fixes
		return nil, Report{}, fmt.Errorf("evaluator %q %w", t.Evaluator, err)
	}
	return scores, Report{s.version, s.failure}, nil
}

// A scoring is one call of Score, which must see one version throughout.
type scoring struct {
	*Task
	evaluator Evaluator
	version   string
	failure   string
}

// score averages the repeats of one genome. Seeds wrap round at 2^32, so that NumPy and JavaScript take them.
func (s *scoring) score(ctx context.Context, genome []byte, seed uint64) (*broodv1.Score, error) {
	if len(genome) != s.space.Size() {
		return nil, fmt.Errorf("takes genomes of %d bytes, not %d", s.space.Size(), len(genome))
	}
	var fitness mean
	metrics := map[string]mean{}
	for repeat := range max(s.Repeats, 1) {
		answer, err := s.askWithRetries(ctx, genome, uint32(seed)+uint32(repeat))
		if f, ok := errors.AsType[*failure](err); ok && s.FailedRankLast {
			s.failure = cmp.Or(s.failure, fmt.Sprintf("evaluator %q %v", s.Evaluator, err))
			return &broodv1.Score{Failed: true, TimedOut: f.timedOut}, nil
		}
		if err != nil {
			return nil, err
		}
		fitness = fitness.with(answer.Fitness)
		for name, value := range answer.Metrics {
			if finite(value) {
				metrics[name] = metrics[name].with(value)
			}
		}
	}
	score := &broodv1.Score{Fitness: fitness.value()}
	if len(metrics) > 0 {
		for _, name := range slices.Sorted(maps.Keys(metrics)) {
			score.Metrics = append(score.Metrics, &broodv1.Metric{Name: name, Value: metrics[name].value()})
		}
	}
	return score, nil
}

// askWithRetries retries a failure that would rank last, since a killed process must not change a result.
func (s *scoring) askWithRetries(ctx context.Context, genome []byte, seed uint32) (Answer, error) {
	for try := 1; ; try++ {
		if err := ctx.Err(); err != nil {
			return Answer{}, err
		}
		answer, err := s.evaluator.ask(ctx, s.Task, genome, seed)
		if err := errors.Join(ctx.Err(), s.check(answer)); err != nil {
			return Answer{}, err
		}
		if _, failed := errors.AsType[*failure](err); !failed || !s.FailedRankLast || try == Tries {
			return answer, err
		}
	}
}

func (s *scoring) check(a Answer) error {
	if len(a.Metrics) > maxMetrics {
		return fmt.Errorf("gave %d metrics, and the limit is %d", len(a.Metrics), maxMetrics)
	}
	for name := range a.Metrics {
		if name == "" || len(name) > maxName {
			return fmt.Errorf("gave the metric %.40q, but a name has 1 to %d bytes", name, maxName)
		}
	}
	switch {
	case len(a.Version) > maxName:
		return fmt.Errorf("gave a version of %d bytes, and the limit is %d: send a hash", len(a.Version), maxName)
	case s.version == "":
		s.version = a.Version
	case a.Version != "" && a.Version != s.version:
		return fmt.Errorf("changed its version from %q to %q, and one experiment never mixes versions", s.version, a.Version)
	}
	return nil
}

func (t *Task) timedOut(detail string) *failure {
	return &failure{fmt.Errorf("timed out: it gave no answer within its timeout of %v%s", t.Timeout, detail), true}
}

// A mean of finite numbers stays finite, for evaluators that mark a bad genome with the largest float.
type mean struct {
	sum   float64
	count int
}

func (m mean) with(x float64) mean { return mean{m.sum + x, m.count + 1} }

func (m mean) value() float64 {
	return max(-math.MaxFloat64, min(m.sum/float64(m.count), math.MaxFloat64))
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
