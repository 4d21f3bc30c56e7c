// Package problem says what a worker evaluates. A problem owns its keys, its genome space, and its evaluation,
// with a version and a known answer. It never knows how its inputs are made. The problems lie beneath this package.
package problem

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/kernel"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Problem decides the output for an input and a seed. It does not change once its condition has been read.
type Problem interface {
	setting.Owner
	Traits() Traits
	// NewEvaluator prepares the problem for one thread.
	NewEvaluator(Tools) (Evaluator, error)
	// LeastBatch returns the fewest inputs that keep a vector kernel of so many lanes busy. A smaller batch takes
	// nearly as long, so its timing would make the inputs seem slow, and the next batch would be as small.
	LeastBatch(lanes int) int
	// Check refuses an output that no correct worker could give for the input.
	Check(input, output []byte) error
}

// A Scorer is a problem whose inputs are genomes, and whose outputs are encoded Scores.
type Scorer interface {
	Problem
	Space() evolve.Space
	// FirstGenes returns what draws a sensible genome of reals to start from, or nil.
	FirstGenes() func(seed uint64) []float64
	// Measure adds metrics to its scores. A search calls it while their condition is being read.
	Measure(metrics []string) error
	// Pursue tells it the search's goals, also while their condition is being read. With objectives, a score's fitness
	// is the first of them, and the problem's own fitness is a metric.
	Pursue(evolve.Goals)
}

// Input returns a genome with parameters of its own, which are a JSON object or empty. Only an evaluator takes any.
func Input(genome []byte, parameters string) []byte {
	return append(slices.Clip(genome), parameters...)
}

// Traits are what others need to know of a problem.
type Traits struct {
	// Model names the built-in simulator, of which this build has the Version. Both are zero for a user's program.
	Model   string
	Version int
	// Evaluator is the name under which workers offer a user's program.
	Evaluator string
	// RequestKey is the same for problems of which as many inputs fill one request to that program.
	RequestKey string
	// GenomeSize is where an input's own parameters begin. Inputs that differ in those share no request.
	GenomeSize int
	// MayFail says that an output may be a failure, which ranks last.
	MayFail bool
	// Metrics says that scores may have metrics.
	Metrics bool
	// ShortSeeds says that only the low 32 bits of a seed count.
	ShortSeeds bool
}

// BuiltIn reports whether the problem is one of brood's own simulators.
func (t Traits) BuiltIn() bool { return t.Evaluator == "" }

// Tools are what one thread evaluates with.
type Tools struct {
	Kernel kernel.Kernel
	// Program is the thread's external.Evaluator of the name that the problem gives, if it has one.
	Program interface{ Close() }
}

// An Evaluator computes an output for each input and its seed. It is not safe for concurrent use.
type Evaluator func(ctx context.Context, inputs [][]byte, seeds []uint64) (Result, error)

// A Result is the outcome of one call of an Evaluator. After an error, it only counts the cycles that were spent.
type Result struct {
	Outputs [][]byte
	// EvaluatorVersion is what an external evaluator reported, if anything.
	EvaluatorVersion string
	// EvaluatorBatch is how many inputs fill one request to an external evaluator.
	EvaluatorBatch int
	// Failure is the cause of the first output that failed, if any did.
	Failure string
	// Evaluations counts the genomes scored or the games played.
	Evaluations int
	// LaneCycles counts the cycles of all the arena's lanes, with a robot in them or not.
	RobotCycles, LaneCycles, MatchSteps uint64
}

// EncodeAll marshals n messages into shared memory, so as to allocate little.
func EncodeAll(n int, message func(int) proto.Message) ([][]byte, error) {
	outputs := make([][]byte, n)
	var buffer []byte
	for i := range outputs {
		start := len(buffer)
		var err error
		switch m := message(i).(type) {
		case *broodv1.Score:
			buffer, err = appendScore(buffer, m)
		default:
			buffer, err = proto.MarshalOptions{}.MarshalAppend(buffer, m)
		}
		if err != nil {
			return nil, err
		}
		if i == 0 { // The others are usually as long.
			buffer = slices.Grow(buffer, min(len(buffer), 1<<10)*n)
		}
		outputs[i] = buffer[start:len(buffer):len(buffer)]
	}
	return outputs, nil
}

// Encode marshals a message that holds no text of a user's, which cannot fail.
func Encode(m proto.Message) []byte {
	encoded, _ := proto.Marshal(m)
	return encoded
}

// LeastBatch is p.LeastBatch for any kernel. The plain model has one lane, which one input fills.
func LeastBatch(p Problem, lanes int) int {
	if lanes == 1 {
		return 1
	}
	return p.LeastBatch(lanes)
}
