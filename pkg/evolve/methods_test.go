package evolve

import (
	"bytes"
	"slices"
	"testing"

	"github.com/brood/brood/internal/base/setting"
)

// TestEveryOptimizer tells the author of a new optimiser what is missing from it.
func TestEveryOptimizer(t *testing.T) {
	for i, m := range methods {
		t.Run(m.name, func(t *testing.T) {
			switch {
			case m.name == "" || m.name != setting.Fold(m.name) || slices.Index(Optimizers(), m.name) != i:
				t.Fatal("its name must be new, in lower case, with hyphens between words")
			case m.newStrategy == nil:
				t.Fatal("its entry has no newStrategy")
			case m.onBits == nil && m.onReals == nil:
				t.Fatal("its entry lists no keys in onBits or onReals, so it can search no genome")
			}
			for _, space := range []Space{{Bits: 50}, {Reals: 6, Low: -1, High: 3}} {
				if m.keys(space) != nil {
					checkKeys(t, m, space)
					checkResuming(t, m, space)
				}
			}
		})
	}
}

// otherValues holds, for each key, a value that is no optimiser's default.
var otherValues = map[string]string{
	"population": "30", "parents": "3", "elites": "2", "crossover": "0.9", "cuts": "5", "mutation": "0.4", "sigma": "0.33",
}

func testSettings(m method, _ Space) Settings {
	return settings(func(s *Settings) { s.Optimizer, s.Population = m.name, 20 })
}

// history returns the genomes of a short run. between is called before each generation.
func history(t *testing.T, s Settings, space Space, between func(Optimizer) Optimizer) (genomes []byte) {
	o := start(t, s, space, 7)
	for range 6 {
		o = between(o)
		genomes = append(genomes, bytes.Join(o.Ask(), nil)...)
		step(t, o, space, sphere)
	}
	return genomes
}

func unchanged(o Optimizer) Optimizer { return o }

// checkKeys requires that exactly the listed keys change the run.
func checkKeys(t *testing.T, m method, space Space) {
	for _, key := range m.keys(space) {
		if !slices.Contains(setting.Keys(Settings{}), key) {
			t.Errorf("it lists the key %s, which needs a field in Settings", key)
		}
	}
	plain := history(t, testSettings(m, space), space, unchanged)
	for _, key := range setting.Keys(Settings{}) {
		if key == "optimizer" || key == "direction" {
			continue
		}
		s := testSettings(m, space)
		block, err := setting.Parse("otherValues", []byte(key+": "+otherValues[key]))
		if err == nil {
			err = block.Decode(&s)
		}
		if err != nil {
			t.Fatalf("give the key %s a valid entry in otherValues: %v", key, err)
		}
		listed := slices.Contains(m.keys(space), key)
		if reads := !bytes.Equal(plain, history(t, s, space, unchanged)); reads != listed {
			t.Errorf("on %+v, the key %s changes the run: %v, but is listed in its entry: %v", space, key, reads, listed)
		}
	}
}

// checkResuming requires that a checkpoint holds all that the next generations depend on.
func checkResuming(t *testing.T, m method, space Space) {
	s := testSettings(m, space)
	resumed := history(t, s, space, func(o Optimizer) Optimizer {
		checkpoint, err := o.MarshalBinary()
		if err != nil {
			t.Fatalf("its state cannot be saved: %v", err)
		}
		o = start(t, s, space, 7)
		if err := o.UnmarshalBinary(checkpoint); err != nil {
			t.Fatalf("its state cannot be restored: %v", err)
		}
		return o
	})
	if !bytes.Equal(resumed, history(t, s, space, unchanged)) {
		t.Errorf("on %+v it goes another way after a checkpoint: state must return all that learn changes", space)
	}
}
