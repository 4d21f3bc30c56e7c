package replay

import (
	"math"
	"slices"
	"strings"

	"github.com/brood/brood/pkg/arena"
)

// A Lifetime is an epoch in a world whose zones put the robot back at its start. Each restart ends one choice.
type Lifetime struct {
	Choices []Choice
	// Reversals are the cycles at which a lamp's timer changed what the restarting zones pay.
	Reversals []int
}

// A Choice is a run from the start into a zone that restarts. Papers on T-mazes call it a trial.
type Choice struct {
	Cycle  int
	Earned float64
	// High is set if no restarting zone of the world pays more.
	High bool
	// Reversals is the number that came before it.
	Reversals int
}

// Restarts reports whether some zone puts the robot back at its start.
func Restarts(w arena.World) bool {
	return slices.ContainsFunc(w.Zones, restartsRobots)
}

func restartsRobots(z arena.Zone) bool { return z.Restart && z.For == "" }

// Reverses reports whether a world has a high and a low reward, and a timer that changes where they are.
func Reverses(w arena.World) bool {
	_, graded := highReward(w)
	return graded && reversingLamps(w) != 0
}

// highReward returns the most that a restart pays. It is graded if the zones pay fixed amounts, of which some are less.
func highReward(w arena.World) (high float32, graded bool) {
	var rewards []float32
	for _, z := range w.Zones {
		switch {
		case !restartsRobots(z):
		case slices.ContainsFunc(z.Fitness, func(term arena.Term) bool { return term != arena.Presence }):
			return 0, false
		case len(z.Fitness) == 0:
			rewards = append(rewards, 0)
		default:
			rewards = append(rewards, float32(z.Weight))
		}
	}
	if rewards == nil {
		return 0, false
	}
	return slices.Max(rewards), slices.Min(rewards) < slices.Max(rewards)
}

// reversingLamps returns the lamps that a restarting zone waits for, and that nothing but their timer switches.
func reversingLamps(w arena.World) (lamps arena.Lamps) {
	for i, lamp := range w.Lamps {
		gates := func(z arena.Zone) bool { return restartsRobots(z) && slices.Contains(z.WhileLit, lamp.Name) }
		switches := func(z arena.Zone) bool { return slices.Contains(slices.Concat(z.SwitchOn, z.SwitchOff), lamp.Name) }
		if lamp.ToggleAt != nil && slices.ContainsFunc(w.Zones, gates) && !slices.ContainsFunc(w.Zones, switches) {
			lamps |= 1 << i
		}
	}
	return lamps
}

// NewLifetime finds the choices and reversals in a trace.
func NewLifetime(w arena.World, trace arena.Trace) (l Lifetime) {
	high, graded := highReward(w)
	reversing, lit := reversingLamps(w), trace.Lit
	earnsAtEnd := slices.ContainsFunc(w.Zones, func(z arena.Zone) bool { return z.AtEnd })
	for i, c := range trace.Cycles {
		if (c.Lit^lit)&reversing != 0 {
			l.Reversals = append(l.Reversals, i)
		}
		lit = c.Lit
		// In the last cycle a restart's reward cannot be told from what the end earns.
		if c.Restarted && (!earnsAtEnd || i < len(trace.Cycles)-1) {
			l.Choices = append(l.Choices, Choice{i, float64(c.Once), graded && c.Once >= high, len(l.Reversals)})
		}
	}
	return l
}

// String has an H for each high choice, a dot for any other, and a bar for each reversal.
func (l Lifetime) String() string {
	phases := make([]string, 1+len(l.Reversals))
	for _, c := range l.Choices {
		if c.High {
			phases[c.Reversals] += "H"
		} else {
			phases[c.Reversals] += "."
		}
	}
	return strings.Join(phases, "|")
}

// A Tally counts choices by their place beside the first reversal of each lifetime: −1 is the last before it,
// and 1 the first after it. Choices after a second reversal are left out, as are lifetimes without any.
type Tally map[int]struct{ high, all int }

// Add counts a lifetime.
func (t Tally) Add(l Lifetime) {
	if len(l.Reversals) == 0 {
		return
	}
	before := slices.IndexFunc(l.Choices, func(c Choice) bool { return c.Reversals > 0 })
	if before < 0 {
		before = len(l.Choices)
	}
	for i, c := range l.Choices {
		if c.Reversals > 1 {
			break
		}
		place := i - before + c.Reversals
		count := t[place]
		if count.all++; c.High {
			count.high++
		}
		t[place] = count
	}
}

// Share returns the share of high choices at the places from one to another, both included, or NaN if there were none.
func (t Tally) Share(from, to int) float64 {
	high, all := 0, 0
	for place, count := range t {
		if place >= from && place <= to {
			high, all = high+count.high, all+count.all
		}
	}
	return float64(high) / float64(all)
}

// Before returns the share of high choices before the reversal.
func (t Tally) Before() float64 { return t.Share(math.MinInt, -1) }

// After returns the share of high choices after the reversal.
func (t Tally) After() float64 { return t.Share(1, math.MaxInt) }

// Tally counts the choices in some lifetimes. They are the epochs of trials 0, 1, … with the given seeds.
// They take the world's starts in turn if that uses each equally often, so that always going one way scores ½.
func (t Trial) Tally(lifetimes int, seed func(trial int) uint64) (Tally, error) {
	tally, starts := Tally{}, t.World.Starts
	for i := range lifetimes {
		if len(starts) > 0 && lifetimes%len(starts) == 0 {
			t.World.Starts = starts[i%len(starts):][:1]
		}
		t.Seed = seed(i / t.Epochs)
		trace, err := t.Epoch(i % t.Epochs)
		if err != nil {
			return nil, err
		}
		for _, robot := range t.Game().Own(trace).Robots() {
			tally.Add(NewLifetime(t.WorldOf(trace), robot))
		}
	}
	return tally, nil
}
