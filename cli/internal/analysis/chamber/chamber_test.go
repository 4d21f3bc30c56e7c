package chamber

import (
	"math"
	"slices"
	"testing"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/diversity"
	"github.com/brood/brood/pkg/neural"
)

// pack writes genes of five bits, most significant first.
func pack(genes []int) []byte {
	genome := make([]byte, (len(genes)*neural.GeneBits+7)/8)
	for bit := range len(genes) * neural.GeneBits {
		genome[bit/8] |= byte(genes[bit/neural.GeneBits]>>(4-bit%neural.GeneBits)&1) << (7 - bit%8)
	}
	return genome
}

func settings(controller neural.Controller) arena.Settings {
	s := arena.DefaultSettings()
	s.Controller = controller
	return s
}

func measured(t *testing.T, s arena.Settings, genomes ...[]byte) *diversity.Society {
	t.Helper()
	traces, err := record(Game{Settings: s}, genomes, 1, 100)
	if err != nil {
		t.Fatal(err)
	}
	society, err := expose(s.Network(), genomes, traces)
	if err != nil {
		t.Fatal(err)
	}
	return society
}

func TestOnlyGenesWithAnEffectMakeADifference(t *testing.T) {
	const sign, rate, rule, strength = 0b10000, 0b01100, 0b00011, 0b01111
	// With the bits of mute cleared, those of silent do nothing: a weight of 0 has no sign, and a
	// synapse that does not learn needs no rule.
	for controller, bits := range map[neural.Controller]struct{ mute, silent int }{
		neural.Static:  {strength, sign},
		neural.Plastic: {rate, rule},
	} {
		s, draw := settings(controller), random.New(1)
		genes := make([]int, s.Network().Bits()/neural.GeneBits)
		for i := range genes {
			genes[i] = draw.IntN(32)
		}
		twin, mutant := slices.Clone(genes), slices.Clone(genes)
		for i := 0; i < len(genes); i += 3 {
			genes[i] &^= bits.mute
			twin[i], mutant[i] = genes[i]^bits.silent, genes[i]|bits.mute
		}
		society := measured(t, s, pack(genes), pack(mutant), pack(genes), pack(twin))
		if clone, silent := society.Difference(0, 2), society.Difference(0, 3); clone != 0 || silent != 0 {
			t.Errorf("%s: a clone differs by %v and a silent mutant by %v, want 0", controller, clone, silent)
		}
		if d := society.Difference(0, 1); d < 0.01 {
			t.Errorf("%s: a true mutant differs by only %v", controller, d)
		}
	}
}

func TestDifferenceIsTheMeanOverCycles(t *testing.T) {
	// With no weights the motors give the logistic of their biases, here 0 against ±½.
	s := settings(neural.Static)
	still := make([]int, s.Network().Bits()/neural.GeneBits)
	turning := slices.Concat(still[neural.Motors:], []int{0b01000, 0b11000})
	want := 2 * (1/(1+math.Exp(-0.5)) - 0.5)
	if got := measured(t, s, pack(still), pack(turning)).Difference(0, 1); math.Abs(got-want) > 1e-3 {
		t.Errorf("difference %v, want %v", got, want)
	}
}
