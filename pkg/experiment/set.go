package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brood/brood/internal/setting"
)

// An override is one --set.
type override struct {
	level level
	key   string // a path below the level
	value *setting.Node
}

// level is the part of a file that an override changes.
type level int

const (
	topLevel level = iota
	blockLevel
	sweepLevel
)

func parseSets(kind Kind, sets []string) ([]override, error) {
	if len(sets) > maxSets {
		return nil, fmt.Errorf("--set is given %d times, and the limit is %d", len(sets), maxSets)
	}
	overrides := make([]override, len(sets))
	for i, set := range sets {
		var err error
		if overrides[i], err = parseSet(kind, set); err != nil {
			return nil, err
		}
	}
	return overrides, nil
}

// parseSets lets the rules of an evolution's games go without their prefix, so that one --set suits all who play soccer.
func (c Condition) parseSets(sets []string) ([]override, error) {
	sets = slices.Clone(sets)
	for i, set := range sets {
		rest := strings.TrimPrefix(strings.TrimSpace(set), "sweep.")
		if key, _, _ := strings.Cut(rest, "="); c.selectors() != nil && isGameRule(strings.TrimSpace(key)) {
			sets[i] = strings.Replace(set, rest, "soccer."+rest, 1)
		}
	}
	return parseSets(c.Kind(), sets)
}

func parseSet(kind Kind, set string) (override, error) {
	path, text, ok := strings.Cut(set, "=")
	if path = strings.TrimSpace(path); !ok || !keyPath.MatchString(path) {
		return override{}, fmt.Errorf("--set %s: write it as KEY=VALUE, such as seed=2 or evolution.hidden=2", setting.Quote(set))
	}
	value, err := setting.ParseValue("--set", path, strings.TrimSpace(text))
	if err != nil {
		return override{}, err
	}
	first, rest, nested := strings.Cut(path, ".")
	switch {
	case kind.nests(first):
		return override{blockLevel, path, value}, nil
	case slices.Contains(kinds, Kind(first)) && Kind(first) != kind:
		return override{}, value.Errorf("this experiment has no %s block; its keys start with %q", first, kind+".")
	case nested && Kind(first) == kind:
		return override{blockLevel, rest, value}, nil
	case nested && first == "sweep":
		return override{sweepLevel, strings.TrimPrefix(rest, string(kind)+"."), value}, nil
	case slices.Contains(setting.Keys(topKeys{}), path):
		return override{topLevel, path, value}, nil
	case !slices.Contains(kind.keys(), first) && (kind != KindEvolution || !isGameRule(first)):
		if near, ok := setting.Nearest(first, slices.Concat(setting.Keys(topKeys{}), kind.keys())); ok {
			return override{}, value.Errorf("unknown key; did you mean %q?", near)
		}
	}
	return override{blockLevel, path, value}, nil // checkPath refuses an unknown key, and has the block to explain it with
}

// With returns c with overrides such as "evolution.wall_brightness=0.7", under the same label. The
// block's name may be left out. Defaults that follow from a changed key follow it. A file that an
// override names is read from disk, relative to the working folder.
func (c Condition) With(sets []string) (Condition, error) {
	overrides, err := c.parseSets(sets)
	if err != nil || len(overrides) == 0 {
		return c, err
	}
	block := c.blockToOverride(overrides)
	for _, o := range overrides {
		if o.level != blockLevel {
			return Condition{}, o.misplaced(c.Kind())
		}
		if err := checkPath(c.Kind(), block, o.key, o.value); err != nil {
			return Condition{}, err
		}
		block = block.With(o.key, o.value)
	}
	changed, err := c.Kind().build(block, setting.FilesIn("."))
	if err != nil {
		return Condition{}, err
	}
	changed.Label, changed.Swept = c.Label, c.Swept
	return changed, nil
}

// Sweep is With for overrides that may list several values, as in "wall_brightness=[1,0.7]" or
// "sweep.opponent=[control,mm mm mm mm]". It returns a condition for each combination, labelled by those values alone.
func (c Condition) Sweep(sets []string) ([]Condition, error) {
	overrides, err := c.parseSets(sets)
	if err != nil || len(overrides) == 0 {
		c.Label, c.Swept = defaultLabel, nil
		return []Condition{c}, err
	}
	s, files := &sweep{kind: c.Kind(), base: c.blockToOverride(overrides), keys: map[string]bool{}, points: []point{{}}}, setting.FilesIn(".")
	for _, o := range overrides {
		if o.level == topLevel {
			return nil, o.misplaced(c.Kind())
		}
		if err := s.apply(o); err != nil {
			return nil, err
		}
	}
	conditions := make([]Condition, len(s.points))
	for i, p := range s.points {
		changed, err := s.kind.build(p.on(s.base), files)
		if err != nil {
			return nil, withSweepHint(err, overrides)
		}
		conditions[i] = changed.labelled(slices.Sorted(maps.Keys(s.keys)))
	}
	return conditions, nil
}

// withSweepHint adds a hint to an error about a list that may have been meant as a sweep.
func withSweepHint(err error, overrides []override) error {
	for _, o := range overrides {
		if o.level == blockLevel && o.value.Kind == setting.List && takesList(o.key) && strings.Contains(err.Error(), o.key) {
			return fmt.Errorf("%w. A list is one value of %s: to try several, write --set 'sweep.%[2]s=[…]'", err, o.key)
		}
	}
	return err
}

// blockToOverride returns the block that overrides are laid on. Finding the defaults takes a build for each key.
// That is skipped for wall_brightness, which no default follows, and which every report changes in every condition.
func (c Condition) blockToOverride(overrides []override) *setting.Node {
	if c.robot() != nil && len(overrides) == 1 && overrides[0].key == "wall_brightness" {
		return c.fullBlock()
	}
	return c.explicitBlock()
}

// explicitBlock returns c's block without the keys that have their defaults, so that those follow an override.
func (c Condition) explicitBlock() *setting.Node {
	full, block, files := c.fullBlock(), c.block(), new(setting.Files)
	keys := slices.Clone(full.Keys)
	if c.selectors() != nil {
		for _, rule := range full.Get("soccer").Keys {
			keys = append(keys, "soccer."+rule)
		}
	}
	return full.Without(slices.DeleteFunc(keys, func(key string) bool { return !c.hasDefault(block, key, files) })...)
}

func (o override) misplaced(kind Kind) error {
	return o.value.Errorf("only keys of the %s block can be changed here", kind)
}
