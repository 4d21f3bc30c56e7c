package comparison

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/record"
)

// hypervolume is completed by withFronts, since its values depend on all the conditions in view.
var hypervolume = measure{
	Measure: Measure{
		Key: evolve.HypervolumeSeries, Name: "hypervolume",
		Description: "the volume between each replication's last front, as it was recorded, and the reference",
	},
	needs: results.HasFront, better: record.Higher,
}

func conditionsOf(sources []Source) (conditions []*results.Condition) {
	for _, s := range sources {
		conditions = append(conditions, s.At(s.Chosen)...)
	}
	return conditions
}

func lacksFront(c *results.Condition) bool { return !results.HasFront(c) }

// withFronts returns the measure hypervolume for some sources. Conditions with the same objectives share one corner:
// the one that was asked for, or the reference that they all have, or else one that lies beyond all their fronts.
func (o Options) withFronts(ctx context.Context, sources []Source) (m measure, notes []string, err error) {
	m = hypervolume
	groups := results.GroupBy(slices.DeleteFunc(conditionsOf(sources), lacksFront), (*results.Condition).ObjectivesKey)
	if o.Reference == nil && !slices.ContainsFunc(groups, func(g []*results.Condition) bool { return sharedReference(g) == nil }) {
		for _, group := range groups {
			notes = append(notes, describeCorner(sharedReference(group))+".")
		}
		m.curve, m.Curve = curveOf(m.Key), "the hypervolume of each generation"
		return m, notes, nil
	}
	if o.Length > 0 || o.Evaluations > 0 {
		return m, nil, usage.Errorf("only the last fronts are kept, so an earlier hypervolume needs the same `reference` in the " +
			"file of every condition, and no --reference")
	}
	fronts := map[*results.Condition][]results.Front{}
	for _, s := range sources {
		for _, i := range s.Where(s.Chosen, results.HasFront) {
			if fronts[s.Conditions[i]], err = s.Fronts(ctx, i); err != nil {
				return m, nil, err
			}
		}
	}
	m.known = map[*results.Condition][]float64{}
	for _, group := range groups {
		corner, note, err := o.corner(group, fronts)
		if err != nil {
			return m, nil, err
		}
		notes = append(notes, note)
		for _, c := range group {
			for _, front := range fronts[c] {
				m.known[c] = append(m.known[c], c.Hypervolume(front, corner))
			}
		}
	}
	return m, notes, nil
}

// corner returns that of a group of conditions, and a note on where it comes from.
func (o Options) corner(group []*results.Condition, fronts map[*results.Condition][]results.Front) (record.Row, string, error) {
	if o.Reference != nil {
		values, err := group[0].Optimizer.ReadCorner(o.Reference)
		if err != nil {
			return nil, "", usage.Wrap(err)
		}
		corner := group[0].Named(values)
		return corner, describeCorner(corner) + ".", nil
	}
	if corner := sharedReference(group); corner != nil {
		return corner, describeCorner(corner) + ".", nil
	}
	corner := results.CornerBeyond(group, fronts)
	if corner == nil {
		return nil, "Every front is empty, since no individual is feasible.", nil
	}
	return corner, describeCorner(corner) + ", a tenth of their extent beyond the worst values of all these fronts. " +
		"Other fronts would move it: fix it with the key reference, or with brood compare --reference.", nil
}

// sharedReference returns the reference of some conditions, or nil unless all have the same.
func sharedReference(group []*results.Condition) (corner record.Row) {
	for _, c := range group {
		if c.Optimizer.Reference == nil {
			return nil
		}
		own := c.Named(c.Optimizer.Reference)
		if corner == nil {
			corner = own
		}
		if slices.ContainsFunc(own, func(v record.Value) bool { return v.Number != corner.Get(v.Name) }) {
			return nil
		}
	}
	return corner
}

// describeCorner writes a corner as a file or the flag would take it.
func describeCorner(corner record.Row) string {
	var parts []string
	for _, v := range corner {
		parts = append(parts, fmt.Sprintf("%s: %.6g", words.Printable(v.Name), v.Number))
	}
	return "The reference is {" + strings.Join(parts, ", ") + "}"
}

// ParseReference reads a corner such as "{speed: 0, energy: 50}" or "speed=0,energy=50".
func ParseReference(text string) (*setting.Node, error) {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") {
		text = "{" + strings.ReplaceAll(text, "=", ": ") + "}"
	}
	corner, err := setting.ParseValue("--reference", "reference", text)
	return corner, usage.Wrap(err)
}
