package fresh

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/brood/brood/internal/base/setting"
	"github.com/brood/brood/internal/base/usage"
	"github.com/brood/brood/pkg/experiment"
)

// A variant is a condition as it is tested.
type variant struct {
	experiment.Condition
	// changes lists the settings that differ from the original's, sorted and in one spelling.
	changes string
}

// Vary returns an evolution condition under overrides that its champions can be tested with. It refuses any other.
func Vary(c experiment.Condition, sets []string) (experiment.Condition, error) {
	v, err := vary(c, sets)
	return v.Condition, err
}

func vary(c experiment.Condition, sets []string) (variant, error) {
	changed, err := c.With(sets)
	if err != nil {
		return variant{}, usage.Wrap(err)
	}
	before, after := c.Evolution, changed.Evolution
	if before.Space() != after.Space() || geneLayout(before) != geneLayout(after) {
		return variant{}, usage.Errorf("--set changes what the genomes of %s mean: a test keeps the controller, encoding, "+
			"neurons and number of inputs, or an evaluator's genome. To test only some conditions, use --condition", c.Label)
	}
	if keys := differences("", setting.Encode(before.Optimizer), setting.Encode(after.Optimizer)); len(keys) > 0 ||
		before.Generations != after.Generations || before.RecordAll != after.RecordAll || before.InitialName != after.InitialName {
		return variant{}, usage.Errorf("--set changes how %s evolves, which no test depends on: change the world, "+
			"the robot or an evaluator's parameters. For an earlier champion, use --generation", c.Label)
	}
	changes := differences("", fitnessSettings(before), fitnessSettings(after))
	slices.Sort(changes)
	return variant{changed, strings.Join(changes, ",")}, nil
}

// geneLayout returns what decides the meaning of each gene of a robot's genome.
func geneLayout(e *experiment.Evolution) any {
	if e.Arena == nil {
		return nil
	}
	network := e.Arena.Network()
	return [...]any{network.Inputs, network.Hidden, network.Controller, network.Encoding}
}

// fitnessSettings returns the settings that a fitness depends on.
func fitnessSettings(e *experiment.Evolution) *setting.Node {
	if e.External != nil {
		return setting.Encode(e.External)
	}
	// Two files may give their worlds one name.
	sum := sha256.Sum256(setting.Canonical(e.Arena.World))
	return setting.Encode(e.Arena).With("task", setting.Encode(fmt.Sprintf("%s~%x", e.Arena.World.Name, sum[:4])))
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
