package summary

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/brood/brood/cli/internal/analysis/comparison"
)

func TestUntestablePairsShareASentence(t *testing.T) {
	low, high := []float64{1, 2, 3, 4, 5, 6, 7, 8}, []float64{11, 12, 13, 14, 15, 16, 17, 18}
	few := comparison.Sample{Label: "few", Values: low[:1]}
	for ending, samples := range map[string][]comparison.Sample{
		"\n\nThere are too few replications to tell any of the 6 pairs apart: it takes at least 5 of each condition, or 4 to test one pair alone.\n":              {few, few, few, few},
		"a large effect).\nThere are too few replications to tell the other 5 pairs apart: it takes at least 5 of each condition, or 4 to test one pair alone.\n": {{Values: low}, {Values: high}, few, few},
	} {
		c := comparison.Compare(comparison.Measure{}, samples, false)
		if text := details(c); !strings.HasSuffix(text, ending) || strings.Count(text, "too few") != 1 {
			t.Errorf("got\n%s\nwant the ending %q", text, ending)
		}
		if whole, err := json.Marshal(ComparisonJSON(c)); err != nil || strings.Count(string(whole), `"verdict"`) != 6 {
			t.Errorf("the JSON lacks pairs: %s, %v", whole, err)
		}
	}
}
