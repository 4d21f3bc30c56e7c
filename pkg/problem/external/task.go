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
	"strings"
	"time"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/evolve"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Tries is how often an evaluation may fail before the failure counts.
const Tries = 3

// serialTime is about the longest that a request of several trials should keep a serial evaluator.
// A message costs a hundredth of it.
const serialTime = 5 * time.Millisecond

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

	// lists holds the metrics that a program gave as lists, and arrays those of them that are wanted and fit.
	lists  map[string]json.RawMessage
	arrays []*broodv1.Array
	// noFitness says that a program gave only metrics, as it may with objectives.
	noFitness bool
}

// An Evaluator answers one request at a time.
type Evaluator interface {
	// Batch returns the most trials that the next request may hold.
	Batch() int
	// serial says that a request takes time for each of its trials.
	serial() bool
	// ask answers the trials, or the first few of them. Among several, one with no fitness gets NaN. The error is
	// a *failure if a genome may have caused it, and an answer may then still hold a version.
	ask(ctx context.Context, t *Task, trials []trial) ([]Answer, error)
	// Close frees what the evaluator holds. A later request starts it afresh.
	Close()
	// Starts counts its processes so far. One that starts after an edit may be another program.
	Starts() uint32
}

// A failure is an evaluation without a fitness. Any other error shows a broken evaluator, and is never ranked last.
type failure struct {
	error
	timedOut bool
}

// A Task is what one condition asks of its evaluator. It is safe for concurrent use.
type Task struct {
	Problem
	// Folder, if it is set before any request, goes with each. The program may write videos or logs there.
	Folder     string
	space      evolve.Space
	parameters []byte // as JSON
}

// NewTask prepares a problem for evaluation.
func NewTask(p *Problem) (*Task, error) {
	t := &Task{Problem: *p, space: p.Space(), parameters: []byte("{}")}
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

// GenomesAtOnce returns how many genomes fill one request to e.
func (t *Task) GenomesAtOnce(e Evaluator) int {
	if e.serial() {
		return 1
	}
	return max(1, e.Batch()/t.repeats())
}

func (t *Task) repeats() int { return max(t.Repeats, 1) }

// scoreAll scores each genome with its seed.
func (s *scoring) scoreAll(ctx context.Context) ([]*broodv1.Score, error) {
	scores := make([]*broodv1.Score, len(s.genomes))
	for i := range scores {
		var err error
		if scores[i], err = s.score(ctx, i); err == nil {
			continue
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		s.evaluator.Close() // so that the next try starts the program again, with any fixes
		return nil, fmt.Errorf("evaluator %q %w", s.Evaluator, err)
	}
	return scores, nil
}

// A scoring is the genomes of a call of Score that share their parameters. It must see one version throughout.
// Its trials are numbered through all genomes and their repeats.
type scoring struct {
	*Task
	evaluator Evaluator
	genomes   [][]byte
	seeds     []uint64
	version   string
	failure   string

	// ready holds the answers of the last request, which began with the trial readyFrom.
	ready     []Answer
	readyFrom int
	// quick is how many trials a serial evaluator can take at once, by the time of the last request.
	quick int
	// serial says that the evaluator has been seen to be serial. It holds through a restart.
	serial bool
	// suspectEnd is the end of a request that failed, while the trial at fault has not been found.
	suspectEnd int
}

// score averages the repeats of one genome.
func (s *scoring) score(ctx context.Context, genome int) (*broodv1.Score, error) {
	var fitness mean
	score := new(broodv1.Score)
	metrics, arrays := map[string]mean{}, arrayMeans{}
	for repeat := range s.repeats() {
		answer, err := s.answer(ctx, genome*s.repeats()+repeat)
		if f, ok := errors.AsType[*failure](err); ok && s.FailedRankLast {
			cause := fmt.Sprintf("evaluator %q %v", s.Evaluator, err)
			s.failure, score = cmp.Or(s.failure, cause), &broodv1.Score{Failed: true, TimedOut: f.timedOut}
			if s.WholeAnswers {
				score.Failure = strings.ToValidUTF8(cause, "?")
			}
			return score, nil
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
		for _, array := range answer.arrays {
			if err := arrays.add(array); err != nil {
				return nil, err
			}
		}
		if !finite(answer.Fitness) { // No other repeat can change the mean.
			score.Fitness = answer.Fitness
			break
		}
		score.Fitness = fitness.value()
	}
	score.Arrays = arrays.sorted()
	if len(metrics) > 0 {
		for _, name := range slices.Sorted(maps.Keys(metrics)) {
			score.Metrics = append(score.Metrics, &broodv1.Metric{Name: name, Value: metrics[name].value()})
		}
	}
	return score, nil
}

// answer returns the answer of one trial, and asks for those that follow along with it. After a request has failed,
// each one holds half of what is left of it, until the trial at fault stands alone. Of a serial evaluator, which is
// as quick with one, only a trial that stands alone can fail. So its results never depend on the requests' sizes.
func (s *scoring) answer(ctx context.Context, at int) (Answer, error) {
	for at >= s.readyFrom+len(s.ready) {
		n := min(s.evaluator.Batch(), len(s.genomes)*s.repeats()-at)
		switch s.serial = s.serial || s.evaluator.serial(); {
		case s.serial && at < s.suspectEnd:
			n = 1
		case s.serial:
			n = min(n, s.quick)
		case at < s.suspectEnd:
			n = min(n, (s.suspectEnd-at)/2)
		}
		if n <= 1 {
			return s.askAlone(ctx, at)
		}
		answers, err := s.askFrom(ctx, at, n)
		if _, failed := errors.AsType[*failure](err); failed || err != nil && s.serial {
			s.suspectEnd = at + n
		} else if err != nil {
			return Answer{}, err
		} else {
			s.ready, s.readyFrom = answers, at
		}
	}
	switch answer := s.ready[at-s.readyFrom]; {
	case !math.IsNaN(answer.Fitness):
		return answer, nil
	case s.FailedRankLast && !s.serial: // Trying each such genome again would cost a vectorised evaluator whole batches.
		return Answer{}, &failure{error: errors.New("answered with no number as " + s.needs())}
	}
	return s.askAlone(ctx, at)
}

// askAlone retries a failure that would rank last, since a killed process must not change a result.
func (s *scoring) askAlone(ctx context.Context, at int) (Answer, error) {
	for try := 1; ; try++ {
		answers, err := s.askFrom(ctx, at, 1)
		if err == nil {
			return answers[0], nil
		}
		s.suspectEnd = 0
		if _, failed := errors.AsType[*failure](err); !failed || !s.FailedRankLast || try == Tries {
			return Answer{}, err
		}
	}
}

// askFrom sends n trials as one request. Seeds wrap round at 2^32, so that NumPy and JavaScript take them.
func (s *scoring) askFrom(ctx context.Context, at, n int) ([]Answer, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	trials := make([]trial, n)
	for i := range trials {
		genome, repeat := (at+i)/s.repeats(), (at+i)%s.repeats()
		trials[i] = trial{s.genomes[genome], uint32(s.seeds[genome]) + uint32(repeat)}
	}
	start := time.Now()
	answers, err := s.evaluator.ask(ctx, s.Task, trials)
	s.quick = int(time.Duration(n) * min(serialTime, s.Timeout/10) / max(time.Since(start), 1))
	for _, answer := range answers {
		if err := s.check(answer); err != nil {
			return nil, err
		}
	}
	if err == nil {
		err = s.applyGoals(answers, n == 1)
	}
	return answers, cmp.Or(ctx.Err(), err)
}

func (s *scoring) check(a Answer) error {
	if n := len(a.Metrics) + len(a.arrays); n > maxMetrics {
		return errTooManyMetrics(n)
	}
	for name := range a.Metrics {
		if err := checkName(name); err != nil {
			return err
		}
	}
	if err := checkArrays(a.arrays); err != nil {
		return err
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

func checkName(metric string) error {
	if metric == "" || len(metric) > maxName {
		return fmt.Errorf("gave the metric %.40q, but a name has 1 to %d bytes", metric, maxName)
	}
	return nil
}

func errTooManyMetrics(n int) error {
	return fmt.Errorf("gave %d metrics, and the limit is %d", n, maxMetrics)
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
