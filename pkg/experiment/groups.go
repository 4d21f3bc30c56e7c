package experiment

import (
	"maps"
	"strings"

	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/search"
)

// GroupKey names a population's group, in its label and in tables.
const GroupKey = "group"

// A Population is a condition as its results show it. One with groups gives a population for each, labelled as if
// the group were swept.
type Population struct {
	Condition
	// Group is empty if there are no groups. Side is its number among the problem's sides.
	Group string
	Side  int
	// WholeLabel is that of the condition itself.
	WholeLabel string
	// Own is the search as it concerns this population, with its genomes and its records.
	Own search.Search
}

// cutGroup splits a path after "groups.NAME.". The prefix is empty for a path that is not within a group.
func cutGroup(path string) (prefix, rest string) {
	if parts := strings.SplitN(path, ".", 3); len(parts) == 3 && parts[0] == "groups" {
		return strings.TrimSuffix(path, parts[2]), parts[2]
	}
	return "", path
}

// WithEpochs returns a condition of the arena or of evolved soccer with another number of epochs.
func (c Condition) WithEpochs(epochs int) Condition {
	if c.robot() != nil {
		p := *c.robot()
		p.Epochs, c.Problem = epochs, &p
	} else {
		p := *c.selectors()
		p.Epochs, c.Problem = epochs, &p
	}
	return c
}

// Populations returns the condition's one population, or those of its groups.
func (c Condition) Populations() (populations []Population) {
	sides := problem.SidesOf(c.Problem)
	if len(sides) < 2 {
		return []Population{{Condition: c, WholeLabel: c.Label, Own: c.Search}}
	}
	for i, side := range sides {
		p := Population{c, side.Name, i, c.Label, c.Search.(search.Coevolver).Side(i)}
		if p.Label = GroupKey + "=" + side.Name; len(c.Swept) > 0 {
			p.Label = c.Label + "," + p.Label
		}
		p.Swept = map[string]string{GroupKey: side.Name}
		maps.Copy(p.Swept, c.Swept)
		populations = append(populations, p)
	}
	return populations
}
