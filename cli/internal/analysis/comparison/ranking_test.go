package comparison

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/brood/brood/cli/internal/analysis/results/resultstest"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/pkg/record"
)

// rising returns a sample of n values that rise by 1 from the first, with traits such as "a=x b=1".
func rising(traits string, first float64, n int) Sample {
	s := Sample{Label: traits, Traits: map[string]string{}, Better: record.Higher}
	for trait := range strings.FieldsSeq(traits) {
		key, value, _ := strings.Cut(trait, "=")
		s.Traits[key] = value
	}
	for i := range n {
		s.Values = append(s.Values, first+float64(i))
	}
	s.Task = s.Traits["task"]
	return s
}

func with(s Sample, change func(*Sample)) Sample {
	change(&s)
	return s
}

func describeRankings(c Comparison) string {
	var lines []string
	for _, r := range c.Rankings {
		line := r.Title + "|"
		for _, p := range r.Places {
			line += fmt.Sprint(p.Rank, " ", p.Name, "|")
		}
		if lines = append(lines, line+r.Sentence()); r.Winners > 0 != strings.Contains(strings.ReplaceAll(r.Headline, "winner", ""), " win") {
			lines = append(lines, "but Winners disagrees")
		}
	}
	return strings.Join(lines, "\n")
}

func TestRankings(t *testing.T) {
	lower := func(s *Sample) { s.Better = record.Lower }
	neither := func(s *Sample) { s.Better = record.Neither }
	for want, samples := range map[string][]Sample{
		"|1 y|2 z|2 x|y wins by 19.000: median score 23.000 against 4.000 for z (higher is better).": {
			rising("k=x", 0, 7), rising("k=y", 20, 7), rising("k=z", 1, 7),
		},
		"|1 x|1 z|3 y|x and z win by 19.000: median score 4.000 or better against 23.000 for y (lower is better); 2 conditions share first place.": {
			with(rising("k=x", 0, 7), lower), with(rising("k=y", 20, 7), lower), with(rising("k=z", 1, 7), lower),
		},
		"|1 n 2|1 n 1|n 2 leads by 9.000, with too few replications to show a winner: median score 10.000 against 1.000 for n 1 (higher is better); the tests need 4 of each.": {
			rising("n=1 same=a", 0, 3), rising("n=2 same=a", 9, 3),
		},
		"|1 y|2 x|0 z|So far, y wins by 9.000: median score 11.000 against 2.000 for x (higher is better).": {
			rising("k=z", 0, 0), with(rising("k=x", 0, 5), func(s *Sample) { s.Unfinished = true }), rising("k=y", 9, 5),
		},
		"|1 y|2 x|y is highest by 9.000: median score 11.000 against 2.000 for x (neither way counts as better).": {
			with(rising("k=x", 0, 5), neither), with(rising("k=y", 9, 5), neither),
		},
		"|1 y, n 2|1 y, n 1|3 x, n 1|y wins by 20.000: median score 23.000 or better against 3.000 for “x, n 1” (higher is better); 2 conditions share first place.": {
			rising("k=x n=1", 0, 7), rising("k=y n=1", 20, 7), rising("k=y n=2", 21, 7),
		},
		"|1 x|1 y|1 z|x and 2 others are level, with no clear winner: median score 3.000 against 3.000 for y (higher is better); it cannot be told from 2 others.": {
			rising("k=x", 0, 7), rising("k=y", 0, 7), rising("k=z", 0, 7),
		},
		// The condition with the best values is feasible in a minority of its replications.
		"|1 x|1 y|x leads, with no clear winner: median score 2.000 against 11.000 for y (higher is better); y has no value in 6 of 11 replications; the two cannot be told apart.": {
			rising("k=x", 0, 5), with(rising("k=y", 9, 5), func(s *Sample) { s.Lost = 6 }),
		},
		"a|1 y|2 x|y wins by 9.000: median score 11.000 against 2.000 for x (higher is better).\n" +
			"b, y|1 task=b k=y|A single condition: median score 52.000 (higher is better).": {
			rising("task=a k=x", 0, 5), rising("task=a k=y", 9, 5), rising("task=b k=y", 50, 5),
		},
		"|1 b|2 a|b leads by 9.000, on unlike tasks or parameters: median score 11.000 against 2.000 for a (higher is better).": {
			rising("task=a", 0, 5), rising("task=b", 9, 5),
		},
	} {
		if got := describeRankings(Compare(Measure{Name: "score"}, samples, false)); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestAConditionThatSeldomArrivesLosesTheRaceToATarget(t *testing.T) {
	racer := func(traits string, time float64, arrived int) Sample {
		s := rising(traits, time, 6)
		for i, value := range s.Values {
			s.Runs = append(s.Runs, stats.Run{Time: value})
			if i >= arrived {
				s.Runs[i] = stats.Run{Time: 900, Censored: true}
			}
		}
		s.Better = record.Lower
		return s
	}
	c := Compare(Measure{Key: TargetKey}, []Sample{racer("k=never", 1, 0), racer("k=sure", 500, 6)}, false)
	if got, want := c.Rankings[0].Sentence(), "sure wins: 6 of 6 reached the target against 0 of 6 for never."; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAKeyIsJudgedOnlyWhereAllItsValuesWereRun(t *testing.T) {
	// The score is 10a + b. The extra condition would make b = 1 look best.
	var samples []Sample
	for _, at := range [][2]int{{1, 1}, {1, 2}, {2, 1}, {2, 2}, {3, 1}, {3, 2}, {9, 1}} {
		samples = append(samples, rising(fmt.Sprintf("a=%d b=%d", at[0], at[1]), float64(10*at[0]+at[1]), 1))
	}
	c := Compare(Measure{}, samples, false)
	if got, want := fmt.Sprint(c.Rankings[0].Effects), "[{a [{9 91} {3 31} {2 21} {1 11}]} {b [{2 22} {1 21}]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := c.Best(3); !slices.Equal(got, []int{6, 5, 4}) {
		t.Errorf("the best are %v", got)
	}
}

func TestTheGenesAreThoseThatEarnedTheBestValue(t *testing.T) {
	s := resultstest.New(t, "{name: a, replications: 3, evolution: {evaluator: e, genome: {bits: 8}, direction: minimize}}")
	s.Evolve(0, 0, 9, 1, 7)
	s.Evolve(0, 1, 9, 8, 5)
	s.Evolve(0, 2, 9, 8, math.NaN())
	e := s.Open()
	history, err := e.History(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for measure, want := range map[string]string{"best": "1 [2] 5", "best_ever": "0 [1] 1"} {
		find := compared(t, []Source{{Experiment: e, History: history}}, Options{Measure: measure}).Conditions[0].Find
		if got := fmt.Sprintf("%d %v %v", find.Replication, find.GetChampion(), find.Value); got != want {
			t.Errorf("on %s the replication, genome and value are %s, want %s", measure, got, want)
		}
	}
}
