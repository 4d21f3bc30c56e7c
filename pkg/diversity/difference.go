// Package diversity measures how much the members of a society differ in behaviour, after Tucker
// Balch, "Social Entropy: a New Metric for Learning Multi-robot Teams" (FLAIRS 1997).
//
// A [Society] holds the behavioural difference of every pair of robots. It is made from policies,
// from vectors or from a matrix of differences, and gives its [Caste]s, their social [Entropy] and
// the hierarchic social entropy. Every result has the same bits on every processor, and no entropy
// depends on the order of the robots.
//
// Two robots are ε-equivalent if D < ε, as in the paper's definition 1, or if D = 0. The second case
// is needed because the paper goes on to use ε = 0 for robots with identical policies.
package diversity

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Robot is a policy, with the share of time that its owner spends in each perceptual state.
type Robot struct {
	// Actions holds the output vector for each state. [OneHot] makes it for discrete actions.
	Actions [][]float64
	// Shares holds a weight for each state, such as a count of steps. Each is divided by their
	// sum. Nil means that all states are equally frequent.
	Shares []float64
}

// OneHot returns the outputs of a policy that takes action chosen[i] in state i. Each choice must
// lie in [0, actions).
func OneHot(actions int, chosen ...int) [][]float64 {
	outputs := make([][]float64, len(chosen))
	for state, action := range chosen {
		outputs[state] = make([]float64, actions)
		outputs[state][action] = 1
	}
	return outputs
}

// Difference returns the behavioural difference of two robots, the paper's equation 1:
//
//	D(a, b) = Σᵢ ½ (Pᵢᵃ + Pᵢᵇ) |aᵢ − bᵢ|
//
// where Pᵢ is the share of state i and |·| is Manhattan distance. For one-hot actions it lies in
// [0, 2]. With measured shares it need not obey the triangle inequality.
func Difference(a, b Robot) (float64, error) {
	society, err := FromRobots([]Robot{a, b})
	if err != nil {
		return 0, err
	}
	return society.Difference(0, 1), nil
}

// difference is equation 1 for robots whose shares each have the mean 1. Dividing by the number of
// states last keeps differences under uniform shares exact.
func difference(a, b Robot) float64 {
	sum := 0.0
	for i := range a.Actions {
		sum += float64((a.Shares[i] + b.Shares[i]) * manhattan(a.Actions[i], b.Actions[i]))
	}
	return sum / float64(2*len(a.Actions))
}

func manhattan(a, b []float64) float64 {
	b = b[:len(a)]
	sum := 0.0
	for i := range a {
		sum += math.Abs(a[i] - b[i])
	}
	return sum
}

// checkActions reports outputs that cannot be compared with those of the first robot.
func checkActions(actions, first [][]float64) error {
	if len(actions) == 0 {
		return errors.New("it has no states")
	}
	if len(actions) != len(first) {
		return fmt.Errorf("it has %d states, and robot 0 has %d", len(actions), len(first))
	}
	for state, output := range actions {
		if err := checkVector(output, first[state]); err != nil {
			return fmt.Errorf("state %d: %w", state, err)
		}
	}
	return nil
}

func checkVector(vector, first []float64) error {
	if len(vector) != len(first) {
		return fmt.Errorf("it has %d numbers, and robot 0 has %d", len(vector), len(first))
	}
	if i := slices.IndexFunc(vector, notFinite); i >= 0 {
		return fmt.Errorf("number %d is %v", i, vector[i])
	}
	return nil
}

// scaledShares returns the robot's shares, scaled to the mean 1.
func (r Robot) scaledShares() ([]float64, error) {
	states := len(r.Actions)
	if r.Shares == nil {
		return slices.Repeat([]float64{1}, states), nil
	}
	if len(r.Shares) != states {
		return nil, fmt.Errorf("it has %d shares for %d states", len(r.Shares), states)
	}
	total := 0.0
	for state, share := range r.Shares {
		if share < 0 || notFinite(share) {
			return nil, fmt.Errorf("the share of state %d is %v", state, share)
		}
		total += share
	}
	if total == 0 || notFinite(total) {
		return nil, fmt.Errorf("its shares add up to %v", total)
	}
	scaled := make([]float64, states)
	for state, share := range r.Shares {
		scaled[state] = float64(share / total * float64(states))
	}
	return scaled, nil
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }
