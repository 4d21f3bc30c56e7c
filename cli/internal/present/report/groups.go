package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/internal/setting"
)

// A group is conditions that share a panel: they differ in one key, as the paper's two controllers do.
type group struct {
	// legend names that key.
	title, legend string
	members       []member
}

type member struct {
	condition int
	figure.Key
}

// taskKeys change what fitness means, so conditions that differ in one never share a panel.
var taskKeys = []string{"task", "evaluator", "direction", "group"}

// describe lists a condition's task and swept values, without some keys. Spaces after the commas let a title wrap.
func describe(c *results.Condition, without ...string) string {
	parts := []string{c.Task}
	if slices.Contains(without, "task") || parts[0] == "" {
		parts = nil
	}
	for _, key := range slices.Sorted(maps.Keys(c.Swept)) {
		if !slices.Contains(without, key) && c.Swept[key] != c.Task {
			parts = append(parts, key+"="+c.Swept[key])
		}
	}
	return setting.Unescape(strings.Join(parts, ", "))
}

// name is what titles call a condition.
func name(e *results.Experiment, condition int) string {
	return cmp.Or(describe(e.Conditions[condition]), e.Name)
}

// nameInTask is the name of a condition in a figure whose title gives the task.
func nameInTask(e *results.Experiment, condition int) string {
	return cmp.Or(describe(e.Conditions[condition], "task"), e.Name)
}

// contrastKey returns the key whose values share a panel: the controller or the optimiser if that is swept, or else the key with the most values.
func contrastKey(e *results.Experiment, conditions []int) (key string, values []string) {
	for _, candidate := range e.SweptKeys() {
		var seen []string
		for _, i := range conditions {
			if value := e.Conditions[i].Swept[candidate]; !slices.Contains(seen, value) {
				seen = append(seen, value)
			}
		}
		// The values keep the file's order, also where only some conditions are shown, so neighbours differ in style.
		first := func(value string) int {
			return slices.IndexFunc(e.Conditions, func(c *results.Condition) bool { return c.Swept[candidate] == value })
		}
		slices.SortFunc(seen, func(a, b string) int { return first(a) - first(b) })
		if candidate == "controller" && len(seen) > 1 {
			return candidate, []string{"static", "plastic"} // in the order of their styles
		}
		if candidate == "optimizer" && len(seen) > 1 || key != "optimizer" && len(seen) > len(values) && !slices.Contains(taskKeys, candidate) {
			key, values = candidate, seen
		}
	}
	return key, values
}

func groupsOf(e *results.Experiment, conditions []int) (groups []group) {
	key, values := contrastKey(e, conditions)
	contrasted := []string{key}
	if key == "controller" { // a modulated network counts as a third controller
		contrasted = append(contrasted, "modulated")
	}
	titles := each(e.Conditions, func(c *results.Condition) string { return cmp.Or(describe(c, contrasted...), e.Name) })
	for _, i := range conditions {
		c, title := e.Conditions[i], titles[i]
		m := member{i, figure.Key{Style: figure.Styles[max(0, slices.Index(values, c.Swept[key]))%len(figure.Styles)]}}
		if value, ok := c.Swept[key]; ok {
			m.Label = setting.Unescape(value)
		}
		if key == "controller" && c.Swept["modulated"] == "true" {
			m.Label, m.Style = m.Label+", modulated", figure.Styles[2]
		}
		at := slices.IndexFunc(groups, func(g group) bool {
			return g.title == title && !slices.ContainsFunc(g.members, func(other member) bool { return other.Colour == m.Colour })
		})
		if at < 0 {
			at, groups = len(groups), append(groups, group{title: title, legend: capital(readable(key))})
		}
		groups[at].members = append(groups[at].members, m)
	}
	// The panels follow the file's order, and one that has run out of styles goes on in the next.
	slices.SortStableFunc(groups, func(a, b group) int { return slices.Index(titles, a.title) - slices.Index(titles, b.title) })
	return groups
}

// style returns the style that a condition has in its group.
func (b *builder) style(condition int) figure.Style {
	for _, g := range b.groups {
		if i := slices.IndexFunc(g.members, func(m member) bool { return m.condition == condition }); i >= 0 {
			return g.members[i].Style
		}
	}
	return figure.Styles[0]
}

func (b *builder) byTask(conditions []int) [][]int { return results.GroupBy(conditions, b.task) }

// sweptKeys divides the swept keys into those that have one value in some conditions, and the others.
func (b *builder) sweptKeys(conditions []int) (same, differing []string) {
	for _, key := range b.e.SweptKeys() {
		if len(results.GroupBy(conditions, func(i int) string { return b.e.Conditions[i].Swept[key] })) == 1 {
			same = append(same, key)
		} else {
			differing = append(differing, key)
		}
	}
	return same, differing
}

func (b *builder) task(condition int) string { return setting.Unescape(b.e.Conditions[condition].Task) }

// charts draws a panel for each group, with a series for each of its conditions. Panels on one task share their scale.
func (b *builder) charts(kind string, chart figure.Lines, series func(condition int) figure.Series) (panels []*panel) {
	ofGroup, ofTask := make([][]figure.Series, len(b.groups)), map[string][]figure.Series{}
	for i, g := range b.groups {
		for _, m := range g.members {
			if s, task := series(m.condition), b.task(m.condition); s.Lines != nil {
				s.Key = m.Key
				ofGroup[i], ofTask[task] = append(ofGroup[i], s), append(ofTask[task], s)
			}
		}
	}
	for i, g := range b.groups {
		if drawn := chart; ofGroup[i] != nil {
			drawn.Title, drawn.Legend, drawn.Series, drawn.Beside = g.title, g.legend, ofGroup[i], ofTask[b.task(g.members[0].condition)]
			panels = append(panels, b.panel(kind+" "+g.title, drawn.Figure()))
		}
	}
	return panels
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
