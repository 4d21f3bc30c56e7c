package comparison

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/setting"
)

// These traits are no swept keys, or not always.
const experimentTrait, taskTrait = "experiment", "task"

// traitsOf returns a condition's task and its swept values, as its file has them.
func traitsOf(c *results.Condition) map[string]string {
	traits := map[string]string{}
	for key, value := range c.Swept {
		traits[key] = setting.Unescape(value)
	}
	if traits[taskTrait] == "" && traits["evaluator"] == "" && c.Task != "" {
		traits[taskTrait] = setting.Unescape(c.Task)
	}
	return traits
}

// traitKeys divides the traits of some samples into those that they all share, and the others.
func (c Comparison) traitKeys(set []int) (same, differing []string) {
	all := map[string]string{}
	for _, i := range set {
		maps.Copy(all, c.Conditions[i].Traits)
	}
	keys := slices.Sorted(maps.Keys(all))
	place := func(key string) int { return -slices.Index([]string{taskTrait, experimentTrait}, key) }
	slices.SortStableFunc(keys, func(a, b string) int { return place(a) - place(b) })
	for _, key := range keys {
		if slices.ContainsFunc(set, func(i int) bool { return c.Conditions[i].Traits[key] != all[key] }) {
			differing = append(differing, key)
		} else {
			same = append(same, key)
		}
	}
	return same, differing
}

// title has the task of some samples, and what else they share but others do not.
func (c Comparison) title(set []int) string {
	same, _ := c.traitKeys(set)
	first := c.Conditions[set[0]]
	return first.describe(slices.DeleteFunc(same, func(key string) bool {
		differs := func(s Summary) bool { return s.Traits[key] != first.Traits[key] }
		return key != taskTrait && !slices.ContainsFunc(c.Conditions, differs)
	}))
}

// names calls some samples by what differs among them or, should that not tell them apart, by their labels.
func (c Comparison) names(set []int) (names []string) {
	_, differing := c.traitKeys(set)
	for _, i := range set {
		names = append(names, cmp.Or(c.Conditions[i].describe(differing), "default"))
	}
	if differing == nil || len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		for at, i := range set {
			names[at] = setting.Unescape(c.Conditions[i].Label)
		}
	}
	return names
}

// commonName returns what the top places have in common, if that sets them apart from each of the rest.
func (c Comparison) commonName(top, rest []Place) string {
	samples := func(places []Place) (set []int) {
		for _, p := range places {
			set = append(set, p.Sample)
		}
		return set
	}
	same, _ := c.traitKeys(samples(top))
	everywhere, _ := c.traitKeys(samples(slices.Concat(top, rest)))
	same = slices.DeleteFunc(same, func(key string) bool { return slices.Contains(everywhere, key) })
	name := c.Conditions[top[0].Sample].describe(same)
	if slices.ContainsFunc(rest, func(p Place) bool { return c.Conditions[p.Sample].describe(same) == name }) {
		return ""
	}
	return name
}

// needsKey matches the values that say nothing by themselves.
var needsKey = regexp.MustCompile(`^([-+.\d\[{]|(true|false|none|null)$)`)

// describe lists some of a sample's traits.
func (s Sample) describe(keys []string) string {
	var parts []string
	for _, key := range keys {
		value, ok := s.Traits[key]
		short, isParameter := strings.CutPrefix(key, "parameters.")
		if ok && key != experimentTrait && (isParameter || needsKey.MatchString(value)) {
			parts = append(parts, short+" "+value)
		} else if ok {
			parts = append(parts, value)
		}
	}
	return strings.Join(parts, ", ")
}
