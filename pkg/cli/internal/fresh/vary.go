package fresh

import "github.com/brood/brood/pkg/experiment"

// Vary returns an evolution condition under overrides that its champions can be tested with, or a [SetError].
func Vary(c experiment.Condition, sets []string) (experiment.Condition, error) {
	v, err := vary(c, sets)
	return v.Condition, err
}
