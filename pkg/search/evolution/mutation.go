package evolution

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/brood/brood/internal/setting"
)

// PerLength matches a mutation rate such as 3/L: that many over the genome's length.
var PerLength = regexp.MustCompile(`^\s*(\S+?)\s*/\s*[Ll]\s*$`)

// resolveMutation returns a block in which a rate such as 3/L is a number for the search's genome, and notes the 3 in s.
func (s *Search) resolveMutation(block *setting.Node) (*setting.Node, error) {
	rate := block.Get("mutation")
	if rate == nil || !PerLength.MatchString(rate.Text) {
		return block, nil
	}
	text := PerLength.FindStringSubmatch(rate.Text)[1]
	count, err := setting.DecodeAs[float64](setting.Encode(text))
	space := s.Space()
	switch length := float64(space.Bits + space.Reals); {
	case err != nil || count <= 0:
		return nil, rate.Errorf("must have a number above 0 before /L, such as 3/L or 0.5/L, not %s", setting.Quote(text))
	case slices.Contains(s.Optimizer.UnusedKeys(space), "mutation"):
		return block.Without("mutation"), nil
	case count > length:
		return nil, rate.Errorf("%g/L is a chance above 1, since the genome's length L is %g", count, length)
	default:
		s.MutatedGenes = count
		return block.With("mutation", setting.Encode(count/length)), nil
	}
}

// ownOptimizerBlock returns the optimiser's keys, with the rate as the file had it, so that a label or a
// comparison of conditions sees one value for genomes of any length.
func (s *Search) ownOptimizerBlock() *setting.Node {
	block := s.Optimizer.Block(s.Space())
	if s.MutatedGenes == 0 || block.Get("mutation") == nil {
		return block
	}
	return block.With("mutation", setting.Encode(fmt.Sprintf("%g/L", s.MutatedGenes)))
}
