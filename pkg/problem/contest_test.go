package problem

import (
	"fmt"
	"testing"

	"github.com/brood/brood/pkg/evolve"
)

func TestBoutsBecomePairingsInTheOrderOfTheSides(t *testing.T) {
	sides := Sides{{Space: evolve.Space{Bits: 8}}, {Space: evolve.Space{Bits: 16}}}
	all, starts, err := sides.Pairings([][]byte{[]byte("\x00aXXYY"), []byte("\x01ZZb")}, []uint64{7, 8})
	var got string
	for _, p := range all {
		got += fmt.Sprintf("%s:%d ", p.Genomes, p.Side)
	}
	if want := "[a XX]:0 [a YY]:0 [b ZZ]:1 "; got != want || fmt.Sprint(starts) != "[0 2 3]" || err != nil {
		t.Fatalf("the pairings are %s from %v, want %s: %v", got, starts, want, err)
	}
	if all[0].Seed != 7 || all[1].Seed == 7 || all[2].Seed != 8 {
		t.Errorf("the seeds are %d, %d and %d", all[0].Seed, all[1].Seed, all[2].Seed)
	}
	for _, input := range []string{"", "\x02aXX", "\x00a", "\x00aXXY", "\x01Z"} {
		if _, err := sides.ReadBout([]byte(input)); err == nil {
			t.Errorf("%q passes for a bout", input)
		}
	}
}
