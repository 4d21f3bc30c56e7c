// Package probe knows an evaluator by its answers. A name or a hash of code cannot say what a program computes,
// so an experiment keeps a few requests with their answers, and asks them again of whatever claims to be its evaluator.
package probe

import (
	"bytes"
	"slices"
	"time"
)

const (
	// most is how many probes are kept. Large genomes get fewer, to stay within mostBytes, but at least two.
	most, mostBytes = 8, 1 << 20
	// askingTime is about the longest that asking several probes takes.
	askingTime = 2 * time.Second
)

// A Probe is a request that was answered, and did not fail.
type Probe struct {
	Condition string `json:"condition"` // its hash
	Input     []byte `json:"input"`
	Seed      uint64 `json:"seed"`
	Output    []byte `json:"output"`
	// Number is its place among the evaluator's answers.
	Number uint64 `json:"number"`
}

// A Set is what an experiment knows of one evaluator. Its methods never write to a list that a copy shares.
type Set struct {
	// Probes holds the first answer, the best, the latest and a few between, in the order of their numbers.
	Probes []Probe `json:"probes"`
	// Best is the number of the best.
	Best uint64 `json:"best"`
	// Cost is the usual time of one evaluation, with its repeats.
	Cost time.Duration `json:"cost_ns"`
	// Marked says that the evaluator is noisy or was accepted, so that other answers do not count against it.
	Marked bool `json:"marked,omitempty"`
}

// Full says that a further probe would replace one.
func (s *Set) Full() bool { return len(s.Probes) > 0 && len(s.Probes) >= s.room() }

// room returns how many probes of the latest one's size are kept.
func (s *Set) room() int {
	return max(2, min(most, mostBytes/(len(s.Probes[len(s.Probes)-1].Input)+1)))
}

// Answers returns the number of the latest probe.
func (s *Set) Answers() uint64 {
	if len(s.Probes) == 0 {
		return 0
	}
	return s.Probes[len(s.Probes)-1].Number
}

// Add makes p the latest probe, and perhaps the best. Its number must be the highest.
func (s *Set) Add(p Probe, best bool) {
	p.Input, p.Output = bytes.Clone(p.Input), bytes.Clone(p.Output) // They may be part of a whole generation's memory.
	if best || len(s.Probes) == 0 {
		s.Best = p.Number
	}
	s.Probes = append(slices.Clip(s.Probes), p)
	for room := s.room(); len(s.Probes) > room; {
		at := s.leastTelling()
		s.Probes = slices.Delete(s.Probes, at, at+1)
	}
}

// leastTelling returns the probe whose neighbours are closest, so that those between stay spread over the run.
func (s *Set) leastTelling() int {
	last := len(s.Probes) - 1
	found, closest := last, s.Answers()
	for i := 1; i < last; i++ {
		if gap := s.Probes[i+1].Number - s.Probes[i-1].Number; gap <= closest && s.Probes[i].Number != s.Best {
			found, closest = i, gap
		}
	}
	return found
}

// Ordered returns the best probe, the first, the latest, and then the others.
func (s *Set) Ordered() []Probe {
	place := func(p Probe) int {
		return slices.Index([]bool{p.Number == s.Best, p.Number == s.Probes[0].Number, p.Number == s.Answers(), true}, true)
	}
	return slices.SortedStableFunc(slices.Values(s.Probes), func(a, b Probe) int { return place(a) - place(b) })
}

// Asked returns those of the ordered probes that are asked, where an evaluation has the given cost.
func Asked[P any](ordered []P, cost time.Duration) []P {
	count := 1
	if cost < time.Second {
		count = int(min(most, askingTime/max(cost, 1)))
	}
	return ordered[:min(count, len(ordered))]
}

// Cheap says that all probes are asked, and of every process.
func Cheap(cost time.Duration) bool { return cost <= askingTime/most }

// Rounds returns how often an evaluator must be found to differ before it is refused, since noise may repeat itself.
func Rounds(cost time.Duration) int {
	if cost > 5*time.Second {
		return 1
	}
	return 3
}
