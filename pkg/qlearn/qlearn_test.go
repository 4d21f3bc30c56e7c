package qlearn

import (
	"bytes"
	"math"
	"strings"
	"testing"
)

func newLearner(t *testing.T, s Settings, states, actions int, seed uint64) *Learner {
	t.Helper()
	l, err := New(s, states, actions, seed)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func save(t *testing.T, l *Learner) []byte {
	t.Helper()
	data, err := l.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// ring is a decision process of three states. Action 0 earns 1 and leads to state 0. Action 1 moves on
// round the ring, and earns 14 on leaving state 2.
func ring(state, action int) (next int, reward float64) {
	switch {
	case action == 0:
		return 0, 1
	case state == 2:
		return 0, 14
	default:
		return state + 1, 0
	}
}

func TestFindsTheOptimalPolicy(t *testing.T) {
	for _, c := range []struct {
		discount float64
		values   [3][2]float64
		policy   [3]int
	}{
		// Going round gives V₀ = 14γ²/(1 − γ³) = 4, V₁ = 8 and V₂ = 16; action 0 gives 1 + γV₀ = 3.
		{0.5, [3][2]float64{{3, 4}, {3, 8}, {3, 16}}, [3]int{1, 1, 1}},
		// Staying gives V₀ = 1/(1 − γ) = 1.25, so V₂ = 14 + γV₀ = 14.25 and V₁ = γV₂ = 2.85.
		{0.2, [3][2]float64{{1.25, 0.57}, {1.25, 2.85}, {1.25, 14.25}}, [3]int{0, 1, 1}},
	} {
		s := DefaultSettings()
		s.Discount, s.Exploration, s.ExplorationDecay = c.discount, 0.8, 1
		l := newLearner(t, s, 3, 2, 1)
		state, reward := 0, 0.0
		for range 20_000 {
			state, reward = ring(state, l.Query(state, reward))
		}
		for state, row := range c.values {
			if got := l.Greedy(state); got != c.policy[state] {
				t.Errorf("γ %g: action %d in state %d, want %d", c.discount, got, state, c.policy[state])
			}
			for action, want := range row {
				if got := l.Value(state, action); math.Abs(got-want) > 1e-9 {
					t.Errorf("γ %g: Q(%d, %d) = %g, want %g", c.discount, state, action, got, want)
				}
			}
		}
	}
}

func TestStepQueriesByMode(t *testing.T) {
	steps := []struct {
		state     int
		reward    float64
		restarted bool
		change    bool
	}{
		{0, 0, false, true}, {0, 0, false, false}, {1, 0, false, true}, {1, 0, false, false},
		{1, -1, false, true}, {1, 0, true, true}, {1, 0, false, false},
	}
	for _, mode := range []QueryMode{OnChange, EveryStep} {
		s := DefaultSettings()
		s.Query = mode
		stepped, queried := newLearner(t, s, 2, 3, 7), newLearner(t, s, 2, 3, 7)
		want := 0
		for i, step := range steps {
			if step.change || mode == EveryStep {
				want = queried.Query(step.state, step.reward)
			}
			got := stepped.Step(step.state, step.reward, step.restarted)
			if got != want || !bytes.Equal(save(t, stepped), save(t, queried)) {
				t.Fatalf("%s: step %d did not make the expected queries", mode, i)
			}
		}
	}
}

func TestExplorationDecaysToNothing(t *testing.T) {
	l := newLearner(t, DefaultSettings(), 1, 2, 1)
	for range 100 {
		l.Query(0, 0)
	}
	if want := 0.1 * math.Pow(0.99, 100); math.Abs(l.exploration-want) > 1e-12 {
		t.Errorf("exploration is %g after 100 queries, want %g", l.exploration, want)
	}
	for range 4000 {
		l.Query(0, 0)
	}
	if l.exploration != 0 {
		t.Errorf("exploration lingers at %g", l.exploration)
	}
}

func TestValuesStartUniformly(t *testing.T) {
	var quarters [4]int
	for _, v := range newLearner(t, DefaultSettings(), 100, 40, 3).values {
		if v < -1 || v >= 1 {
			t.Fatalf("a value starts at %g", v)
		}
		quarters[int(2*(v+1))]++
	}
	for _, n := range quarters {
		if n < 900 || n > 1100 {
			t.Errorf("the quarters of [−1, 1) hold %v of 4,000 values", quarters)
		}
	}
}

func TestTiesFavourNoAction(t *testing.T) {
	s := DefaultSettings()
	s.InitialValue, s.Exploration = 0, 0
	l := newLearner(t, s, 1, 3, 5)
	var chosen [3]int
	for range 3000 {
		chosen[l.Query(0, 0)]++
	}
	for _, n := range chosen {
		if n < 900 || n > 1100 {
			t.Errorf("three equal actions were chosen %v times", chosen)
		}
	}
	before := save(t, l)
	if l.Greedy(0); !bytes.Equal(before, save(t, l)) {
		t.Error("Greedy changed the learner")
	}
}

func TestRestoredLearnerCarriesOn(t *testing.T) {
	a, b := newLearner(t, DefaultSettings(), 3, 2, 1), newLearner(t, DefaultSettings(), 3, 2, 2)
	state, reward := 0, 0.0
	for range 200 {
		if err := b.UnmarshalBinary(save(t, a)); err != nil {
			t.Fatal(err)
		}
		b.Query(state, reward)
		state, reward = ring(state, a.Query(state, reward))
		if !bytes.Equal(save(t, a), save(t, b)) {
			t.Fatal("the restored learner took another course")
		}
	}
}

func TestDamagedStateIsRefused(t *testing.T) {
	l := newLearner(t, DefaultSettings(), 2, 3, 1)
	sound := save(t, l)
	with := func(at int, patch ...byte) []byte {
		data := bytes.Clone(sound)
		copy(data[at:], patch)
		return data
	}
	for name, data := range map[string][]byte{
		"empty":       nil,
		"short":       sound[1:],
		"exploration": with(7, 0x40),
		"state":       with(16, 2, 0, 0, 0),
		"action":      with(20, 3),
		"NaN":         with(30, 0xff, 0xff),
	} {
		if err := l.UnmarshalBinary(data); err == nil || !bytes.Equal(sound, save(t, l)) {
			t.Errorf("%s: error %v, or the learner changed", name, err)
		}
	}
}

func TestBadLearnersAreRefused(t *testing.T) {
	s := DefaultSettings()
	for _, shape := range [][2]int{{0, 1}, {1, 0}, {-1, -1}, {math.MaxInt, 2}} {
		if _, err := New(s, shape[0], shape[1], 1); err == nil {
			t.Errorf("a table of %v was accepted", shape)
		}
	}
	s.Discount = math.NaN()
	if _, err := New(s, 1, 1, 1); err == nil || !strings.Contains(err.Error(), "discount") {
		t.Errorf("a discount of NaN gave %v", err)
	}
}
