package fresh

import (
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/problem/external"
)

// A variant is a condition as it is tested.
type variant struct {
	*results.Condition
	// posed is what evaluates its trials.
	posed experiment.Condition
	// original is the evaluator's problem without the changes, if there is an evaluator.
	original *external.Problem
	// changes lists the settings that differ from the original's, sorted and in one spelling.
	changes string
	// swept has the values that a sweep of the overrides gave it.
	swept map[string]string
}

var errSweep = usage.Errorf("--set lists several values, and only brood test can sweep: give one value here")

// Vary returns a condition under overrides that its champions or teams can be tested with. It refuses any other.
func Vary(c *results.Condition, sets []string) (*results.Condition, error) {
	variants, err := sweep(c, sets)
	if err != nil {
		return c, err
	}
	if len(variants) > 1 {
		return c, errSweep
	}
	return variants[0].Condition, nil
}

// sweep returns a variant of c for each combination of the values that the overrides list.
func sweep(c *results.Condition, sets []string) ([]variant, error) {
	points, err := c.Sweep(sets)
	if err != nil {
		return nil, usage.Wrap(err)
	}
	variants := make([]variant, len(points))
	for i, point := range points {
		if variants[i], err = trialsOf(c).vary(c, results.Describe(point, c.Side)); err != nil {
			return nil, err
		}
		variants[i].swept, variants[i].Label, variants[i].Swept = point.Swept, c.Label, c.Swept
	}
	return variants, nil
}

// changesBetween lists the settings of after that differ from those of before.
func changesBetween(before, after *setting.Node) string {
	changes := differences("", before, after)
	slices.Sort(changes)
	return strings.Join(changes, ",")
}

// differences returns path=value for each value below after that before lacks.
func differences(path string, before, after *setting.Node) (found []string) {
	switch {
	case before.Equal(after):
		return nil
	case after == nil:
		return []string{path + "=null"}
	case after.Kind != setting.Block:
		return []string{path + "=" + after.String()}
	}
	keys := slices.Clone(after.Keys)
	if before != nil {
		keys = append(keys, before.Keys...)
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		found = append(found, differences(strings.TrimPrefix(path+"."+key, "."), before.Get(key), after.Get(key))...)
	}
	return found
}
