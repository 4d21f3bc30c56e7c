package probe

import (
	"math"
	"slices"
	"testing"
	"time"
)

func numbers(probes []Probe) (all []uint64) {
	for _, p := range probes {
		all = append(all, p.Number)
	}
	return all
}

func TestASetKeepsTheFirstTheBestTheLatestAndSomeBetween(t *testing.T) {
	var set Set
	for n := uint64(1); n <= 1000; n++ {
		stored, before := set, numbers(set.Probes)
		if set.Add(Probe{Number: n}, n == 3); !slices.Equal(numbers(stored.Probes), before) {
			t.Fatalf("adding probe %d changed a copy of the set", n)
		}
	}
	if got := numbers(set.Ordered()); len(got) != 8 || !slices.Equal(got[:3], []uint64{3, 1, 1000}) {
		t.Errorf("the probes are %v", got)
	}
	for i := 1; i < len(set.Probes); i++ {
		if set.Probes[i].Number-set.Probes[i-1].Number > 400 {
			t.Errorf("the probes %v leave a gap", numbers(set.Probes))
		}
	}
}

func TestHugeGenomesKeepTheFirstAndTheBest(t *testing.T) {
	var set Set
	for n := uint64(1); n <= 9; n++ {
		set.Add(Probe{Number: n, Input: make([]byte, 800_000)}, n == 2 || n == 5)
	}
	if got := numbers(set.Ordered()); !slices.Equal(got, []uint64{5, 1}) || !set.Full() {
		t.Errorf("the probes are %v, and full is %t", got, set.Full())
	}
}

func TestCostlyEvaluatorsAreAskedLess(t *testing.T) {
	for cost, want := range map[time.Duration]int{0: 8, 250 * time.Millisecond: 8, 500 * time.Millisecond: 4, time.Second: 1, time.Hour: 1} {
		if got := len(Asked(make([]Probe, 8), cost)); got != want {
			t.Errorf("at %v an evaluation, %d probes are asked, want %d", cost, got, want)
		}
	}
}

func fitnesses(values ...float64) (answers []Answer) {
	for _, x := range values {
		answers = append(answers, Answer{{Name: "fitness", Number: x}})
	}
	return answers
}

func TestAnswersAgreeWithinAMillionthOfTheSpread(t *testing.T) {
	for _, c := range []struct {
		stored []float64 // The first is asked again.
		given  float64
		want   bool
	}{
		{[]float64{0, 100}, 0.00009, true},
		{[]float64{0, 100}, 0.00011, false},
		{[]float64{1e9, 1e9 + 1}, 1e9 + 0.01, false},
		{[]float64{1e9, 1e9 + 1e-6}, math.Nextafter(1e9, 0), true},
		{[]float64{5}, float64(math.Nextafter32(5, 6)), true},
		{[]float64{5}, 5.0001, false},
		{[]float64{5, 4, -1e300}, 5.1, false},
		{[]float64{-math.MaxFloat64, math.MaxFloat64}, 0, false},
		{[]float64{math.Inf(-1), 1, 2}, math.Inf(-1), true},
		{[]float64{math.Inf(-1), 1, 2}, 1, false},
		{[]float64{1, 2}, math.NaN(), false},
	} {
		stored := fitnesses(c.stored...)
		if got := Tolerance(stored).Agree(stored[0], fitnesses(c.given)[0]); got != c.want {
			t.Errorf("among %v, %v agrees with the first: %v", c.stored, c.given, got)
		}
	}
}

func TestAHearingTellsNoiseFromAnotherProgram(t *testing.T) {
	stored := fitnesses(1)
	for name, c := range map[string]struct {
		answers   []float64
		processes []uint32
		want      Verdict
	}{
		"the same program":             {[]float64{1}, []uint32{1}, Agrees},
		"an edit":                      {[]float64{2, 2, 2}, []uint32{1, 1, 2}, Differs},
		"two edits":                    {[]float64{2, 2, 3, 3}, []uint32{1, 1, 2, 3}, Differs},
		"noise in each answer":         {[]float64{2, 3}, []uint32{1, 1}, Noisy},
		"a coin":                       {[]float64{2, 1}, []uint32{1, 1}, Noisy},
		"noise in each process":        {[]float64{2, 2, 3, 4}, []uint32{1, 1, 2, 3}, Noisy},
		"an old process":               {[]float64{2, 2, 1}, []uint32{1, 1, 2}, Replaced},
		"an old process that crashed":  {[]float64{2, 1}, []uint32{1, 2}, Replaced},
		"a process that gets old soon": {[]float64{2, 2, 1, 2, 2, 1}, []uint32{1, 1, 2, 2, 2, 3}, Noisy},
	} {
		var hearing Hearing
		for i, x := range c.answers {
			got, isLast := hearing.Judge(stored, stored, fitnesses(x), c.processes[i]), i == len(c.answers)-1
			if isLast && got != c.want || !isLast && (got == Noisy || got == Differs) {
				t.Errorf("%s: answer %d gives the verdict %v", name, i, got)
			}
		}
	}
}

func TestOnlyAVersionOfTheEarlierFormGivesWay(t *testing.T) {
	for versions, want := range map[[2]string]bool{
		{"0123456789abcdef", "py-1"}: true, {"0123456789abcdef", "fedcba9876543210"}: false, {"2.1", "py-1"}: false, {"py-0", "py-1"}: false,
	} {
		if got := GivesWay(versions[0], versions[1]); got != want {
			t.Errorf("%q gives way: %v", versions, got)
		}
	}
}
