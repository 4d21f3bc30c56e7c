package comparison

import (
	"cmp"
	"math"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/pkg/record"
)

// A Ranking is the answer for one task: the conditions that can be set side by side, the best first.
type Ranking struct {
	// Title says what they have in common, such as their task. It may be empty.
	Title  string
	Better record.Direction
	Places []Place
	// Winners counts the first places if each of them was shown to do better than each of the rest, and else is 0.
	Winners int
	// Headline and Evidence make up its Sentence.
	Headline, Evidence string
	// Effects say what each swept key does. Only a large sweep has them.
	Effects []Effect
}

// A Place is a condition's in a ranking.
type Place struct {
	// Sample is an index into the comparison's Conditions.
	Sample int
	// Name has only what differs within the ranking.
	Name string
	// Rank counts from 1, and is 0 without a value. Those that cannot be told from the first of their rank share it.
	Rank int
}

// Sentence says who wins, by how much, and which way is better.
func (r Ranking) Sentence() string { return r.Headline + ": " + r.Evidence }

// together divides the samples into those that are ranked together: they agree on which way is better, and share
// a scale or are paired.
func together(samples []Sample, pairs []Pair) (sets [][]int) {
	paired := make([]bool, len(samples)*len(samples))
	for _, p := range pairs {
		paired[p.First*len(samples)+p.Second] = true
	}
	for i, s := range samples {
		joins := func(other int) bool {
			return s.Better == samples[other].Better && (s.Scale == samples[other].Scale || paired[other*len(samples)+i])
		}
		if at := slices.IndexFunc(sets, func(set []int) bool { return slices.ContainsFunc(set, joins) }); at >= 0 {
			sets[at] = append(sets[at], i)
		} else {
			sets = append(sets, []int{i})
		}
	}
	return sets
}

// rankings leaves out the sets in which nothing has a value, since the notes name those conditions.
func (c Comparison) rankings(sets [][]int) (rankings []Ranking) {
	tests := tests{}
	for _, p := range c.Pairs {
		tests[[2]int{p.First, p.Second}] = p
		p.A = 1 - p.A
		tests[[2]int{p.Second, p.First}] = p
	}
	for _, set := range sets {
		if slices.ContainsFunc(set, func(i int) bool { return len(c.Conditions[i].Values) > 0 }) {
			rankings = append(rankings, c.ranking(set, tests))
		}
	}
	return rankings
}

// tests has each pair in both orders, with the effect size of that order.
type tests map[[2]int]Pair

// beats reports whether sample a was shown to rank above sample b. The test does not see lost replications,
// so one that loses more of them beats nobody by it.
func (c Comparison) beats(t tests, a, b int) bool {
	p, first, second := t[[2]int{a, b}], c.Conditions[a], c.Conditions[b]
	return p.Verdict == Different && (p.A < 0.5) == (first.Better == record.Lower) && first.lostShare() <= second.lostShare()
}

func (c Comparison) ranking(set []int, t tests) Ranking {
	r := Ranking{Title: c.title(set), Better: c.Conditions[set[0]].Better, Effects: c.effects(set)}
	for i, name := range c.names(set) {
		r.Places = append(r.Places, Place{Sample: set[i], Name: name})
	}
	slices.SortStableFunc(r.Places, func(a, b Place) int {
		first, second := c.Conditions[a.Sample], c.Conditions[b.Sample]
		return cmp.Or(
			cmp.Compare(min(len(second.Values), 1), min(len(first.Values), 1)),
			first.order(first.Standing(), second.Standing()),
			cmp.Compare(first.lostShare(), second.lostShare()),
			first.order(first.Mean.Value, second.Mean.Value))
	})
	leader := 0
	for i, place := range r.Places {
		if len(c.Conditions[place.Sample].Values) == 0 {
			break
		}
		if c.beats(t, r.Places[leader].Sample, place.Sample) || len(t) == 0 {
			leader = i
		}
		r.Places[i].Rank = leader + 1
	}
	c.judge(&r, t)
	return r
}

// order puts the better of two values first or, if neither way is better, the higher.
func (s Sample) order(a, b float64) int {
	if s.Better == record.Lower {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(b, a)
}

// Standing is the median by which a condition is ranked. A lost replication counts in it as the worst possible,
// since leaving it out would favour a condition that seldom finds anything feasible.
func (s Summary) Standing() float64 {
	if s.Lost == 0 || s.Better == record.Neither {
		return s.Median.Value
	}
	worst := math.Inf(-1)
	if s.Better == record.Lower {
		worst = math.Inf(1)
	}
	return stats.Median(slices.Concat(s.Values, slices.Repeat([]float64{worst}, s.Lost)))
}

func (s Sample) lostShare() float64 { return float64(s.Lost) / float64(max(1, s.Lost+len(s.Values))) }

// Best returns the indices of up to n of the comparison's Conditions. The rankings give theirs in turn, the best first.
func (c Comparison) Best(n int) (best []int) {
	for place := range c.Conditions {
		for _, r := range c.Rankings {
			if place < len(r.Places) {
				best = append(best, r.Places[place].Sample)
			}
		}
	}
	for i := range c.Conditions {
		if !slices.Contains(best, i) {
			best = append(best, i)
		}
	}
	return best[:min(n, len(best))]
}
