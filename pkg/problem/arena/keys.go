package arena

import (
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/neural"
	"github.com/brood/brood/pkg/problem"
)

// DefaultTask is the world of a block that names none.
const DefaultTask = "light-switching"

// defaults parses the default world only once. A task replaces it whole, and never writes to it.
var defaults = sync.OnceValue(arena.DefaultSettings)

// Defaults returns the robot's keys, holding their defaults.
func Defaults() *Problem { return &Problem{Settings: defaults()} }

// Read resolves the robot's keys of a block.
func Read(block *setting.Node, files *setting.Files) (*Problem, error) {
	block = withoutFixedRanges(block)
	given, own := defaults(), block.Only(setting.Keys(Problem{})...).Without("task", "tasks")
	if err := own.Decode(&given); err != nil {
		return nil, err
	}
	if err := problem.CheckNetworkKeys(block, given.Genes, given.Topology, given.Bounds); err != nil {
		return nil, err
	}
	s := defaults()
	if len(given.Groups) > 0 {
		if err := arena.CheckGroupNames(given.GroupNames()); err != nil {
			return nil, err
		}
	}
	if err := readWorlds(&s, block, files, given.GroupNames()); err != nil {
		return nil, err
	}
	given.World, given.Tasks = s.World, s.Tasks
	if given = given.Resolve(); given.Genes == neural.RealGenes && block.Get("controller") == nil {
		s.Controller, given.Controller = neural.Static, neural.Static
	}
	groups, err := readGroups(given, block)
	if err != nil {
		return nil, err
	}
	if own = own.Without("groups"); groups != nil {
		own = own.With("groups", groups)
	}
	if err := own.Only("groups").Decode(&given); err != nil {
		return nil, err
	}
	// Keys without effect keep their defaults, and so leave the hash alone.
	unused := unusedKeys(given)
	if err := own.Without(slices.Collect(maps.Keys(unused))...).Decode(&s); err != nil {
		return nil, err
	}
	if s = s.Resolve(); groups != nil && unused["controller"] != "" { // Its default follows the genes that are left.
		if s.Controller = defaults().Controller; s.Genes == neural.RealGenes {
			s.Controller = neural.Static
		}
	}
	if err = s.Validate(); err == nil {
		err = checkCrowds(s)
	}
	return &Problem{Settings: s}, err
}

// withoutFixedRanges takes out of vary, and out of each group's, the keys to which a flag gives one value.
func withoutFixedRanges(block *setting.Node) *setting.Node {
	prefixes := []string{""}
	if groups := block.Get("groups"); groups != nil {
		for _, name := range groups.Keys {
			prefixes = append(prefixes, "groups."+name+".")
		}
	}
	for _, prefix := range prefixes {
		vary := prefix + "vary"
		for _, key := range setting.Keys(arena.Variation{}) {
			if span := block.At(vary + "." + key); span == nil || span.FromFlag() || !block.At(prefix+key).FromFlag() {
				continue
			}
			if block = block.Without(vary + "." + key); len(block.At(vary).Keys) == 0 {
				block = block.Without(vary)
			}
		}
	}
	return block
}

// checkCrowds refuses a team or a group for which every zone that earns fitness needs more robots than there are.
func checkCrowds(s arena.Settings) error {
	robots, keys := map[string]int{"": s.RobotCount()}, map[string]string{"": "robots"}
	names := s.GroupNames()
	for i, name := range names {
		robots[name], keys[name] = s.InGroup(i).RobotCount(), "groups."+name+".robots"
	}
	if names == nil {
		names = []string{""}
	}
	for _, w := range s.Worlds() {
		for _, name := range names {
			if least := leastCrowd(w, name, robots); least > 0 {
				return setting.Errorf(keys[name], "nothing earns fitness: the zones of %s need a crowd of at least %d robots",
					setting.Quote(w.Name), least)
			}
		}
	}
	return nil
}

// leastCrowd returns the fewest robots with which a zone would earn for a group, or 0 if one does already.
func leastCrowd(w arena.World, group string, robots map[string]int) int {
	least := math.MaxInt
	for _, z := range w.Zones {
		present, forRobots := robots[z.For]
		needed := z.Crowd
		if z.Round != "" && z.Round == z.For { // never the robot itself
			needed = max(needed, 2)
		}
		switch {
		case len(z.Fitness) == 0 || forRobots && z.For != "" && z.For != group:
		case !forRobots || needed <= present:
			return 0
		default:
			least = min(least, needed)
		}
	}
	return least
}

// Unused returns the keys that have no effect, each with the reason.
func (p *Problem) Unused() map[string]string { return unusedKeys(p.Settings) }

func unusedKeys(s arena.Settings) map[string]string {
	if len(s.Groups) > 0 {
		return unusedKeysOfGroups(s)
	}
	unused := problem.UnusedNetworkKeys(s.Genes, s.Topology, s.Controller)
	need := func(has bool, what string, keys ...string) {
		for _, key := range keys {
			if !has {
				unused[key] = problem.OnlyWith(what)
			}
		}
	}
	need(s.RobotCount() > 1, "`robots` above 1", "team")
	need(s.World.Sensors.Signals > 0, "a world that has `sensors.signals`", "signal_gain")
	for _, key := range setting.Encode(s.Vary).Keys {
		unused[key] = "has no effect, since each epoch draws it from vary." + key + "; remove one of the two"
	}
	if len(s.Tasks) > 0 {
		unused["task"] = "has no effect beside tasks; remove one of the two"
	}
	return unused
}

// allKeys also spells out the keys whose zero value stands for a default.
func allKeys(s arena.Settings) *setting.Node {
	block := setting.Encode(s).With("robots", setting.Encode(max(1, s.Robots)))
	block = block.With("sensor_angles", setting.Encode(s.Angles()))
	block = block.With("eta_range", setting.Encode(s.Eta()))
	block = block.With("bounds", setting.Encode(s.RealBounds()))
	block = block.With("signal_gain", setting.Encode(s.Gain()))
	if len(s.Layers) == 0 {
		block = block.With("layers", setting.Encode([]int{}))
	}
	return block
}

// Block implements setting.Owner.
func (p *Problem) Block(form setting.Form) *setting.Node {
	block := allKeys(p.Settings)
	if form == setting.ByName {
		block = block.With("task", setting.Encode(p.World.Name))
	}
	if form == setting.ByName && len(p.Tasks) > 0 {
		var names []string
		for _, w := range p.Tasks {
			names = append(names, w.Name)
		}
		block = block.With("tasks", setting.Encode(names))
	}
	return block.Without(slices.Collect(maps.Keys(p.Unused()))...)
}
