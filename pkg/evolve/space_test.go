package evolve

import (
	"bytes"
	"strings"
	"testing"
)

func TestGenomesReadBackExactly(t *testing.T) {
	for _, space := range []Space{{Bits: 1}, {Bits: 64}, bits780, reals20, {Reals: 1, Low: 1e-30, High: 1e30}} {
		for _, genome := range start(t, DefaultSettings(), space, 1).Ask() {
			if got, err := space.Parse(space.Format(genome)); err != nil || !bytes.Equal(got, genome) {
				t.Fatalf("%s reads back as %x, %v", space.Format(genome), got, err)
			}
		}
	}
	if got := (Space{Bits: 10}).Format([]byte{0x81, 0x40}); got != "b1000000101" {
		t.Errorf("bits are not packed most significant first: %s", got)
	}
}

func TestParseNamesWhatIsWrong(t *testing.T) {
	bits, reals := Space{Bits: 4}, Space{Reals: 2, Low: -1, High: 1}
	for _, c := range []struct {
		space      Space
		text, want string
	}{
		{bits, "b011", "3 bits, not 4"},
		{bits, "b0210", "reads like b0110"},
		{bits, "1.1E+03", "reads like b0110"},
		{reals, "b0110", "reads like [0.5,-2]"},
		{reals, "[0,null]", "reads like [0.5,-2]"},
		{reals, "[0]", "1 reals, not 2"},
		{reals, "[0, 1.5]", "1.5 lies outside the bounds [-1, 1]"},
	} {
		if _, err := c.space.Parse(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("Parse(%q) gave %v, want %q", c.text, err, c.want)
		}
	}
}

func TestReflectMirrorsAtBothBounds(t *testing.T) {
	for x, want := range map[float64]float64{0: 0, 5: 5, 6: 4, -7: -3, 16: -4, -26: -4} {
		if got := reals20.interval(0).reflect(x); got != want {
			t.Errorf("reflect(%g) = %g, want %g", x, got, want)
		}
	}
}
