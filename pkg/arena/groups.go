package arena

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena/internal/sim"
	"github.com/brood/brood/pkg/neural"
)

// A Group holds the keys in which its robots differ from the [Settings], as a file gives them:
// Group{"speed": 72, "sensors": map[string]any{"camera": 5}}. It inherits the rest, but has one robot by default.
type Group map[string]any

// groupKeys are the keys of the Settings that a group may set, beside the world's sensors.
var groupKeys = []string{
	"robots", "team",
	"diameter", "wheel_base", "speed", "sensor_range", "sensor_saturation", "camera_angle", "camera_threshold",
	"noise", "motor_noise", "sensor_angles", "vary",
	"genes", "network", "layers", "modulated", "bounds", "eta_range", "controller", "encoding", "hidden", "bias",
	"input", "covariance", "clip_learning", "clamp_output",
}

const sensorsKey = "sensors"

// Schema describes a group to the editors of files.
func (Group) Schema() setting.Object {
	sensors := setting.Schema(Sensors{})
	sensors["description"] = "Where the group's sensors differ from the world's."
	properties := setting.Properties(Settings{}, groupKeys)
	properties[sensorsKey] = sensors
	for _, block := range []any{properties, sensors["properties"]} {
		for _, property := range block.(setting.Object) {
			delete(property.(setting.Object), "default")
		}
	}
	return setting.Object{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false}
}

// GroupNames returns the names of the groups in alphabetical order, which numbers them. It is nil without groups.
func (s Settings) GroupNames() []string { return slices.Sorted(maps.Keys(s.Groups)) }

// GroupSettings returns [Settings.InGroup] of each group. A team is one group.
func (s Settings) GroupSettings() []Settings {
	all := make([]Settings, max(1, len(s.Groups)))
	for i := range all {
		all[i] = s.InGroup(i)
	}
	return all
}

// InGroup returns the resolved settings of one group, by its number: its body, sensors, network and robots.
// They have no Groups, and an evaluation under them leaves the other group out of the arena.
func (s Settings) InGroup(group int) Settings {
	if len(s.Groups) == 0 {
		return s.Resolve()
	}
	own, _ := s.WithGroup(group, setting.Encode(s.Groups[s.GroupNames()[group]])) // checkGroups reports a bad key
	return own
}

// WithGroup is InGroup for the group's block in a file, to which its errors point.
func (s Settings) WithGroup(group int, block *setting.Node) (Settings, error) {
	s = s.Resolve()
	names, worlds := s.GroupNames(), slices.Clone(s.Worlds())
	s.Groups = nil
	for _, key := range s.variableKeys() {
		if block.Get(key.name) != nil {
			*key.span = nil
		}
	}
	err := cmp.Or(checkGroupKeys(block), block.Only(groupKeys...).Decode(&s))
	for i := range worlds {
		if sensors := block.Get(sensorsKey); sensors != nil {
			err = cmp.Or(err, sensors.Decode(&worlds[i].Sensors))
		}
		worlds[i].Groups, worlds[i].Group = names, group
	}
	if s.World = worlds[0]; len(s.Tasks) > 0 {
		s.Tasks = worlds
	}
	return s.Resolve(), err
}

// SharedByGroups is the fault of a key that a group cannot have for itself.
const SharedByGroups = "is the same for both groups; move it out of groups"

func checkGroupKeys(block *setting.Node) error {
	for i, key := range block.Keys {
		switch value := block.Items[i]; {
		case key == sensorsKey || slices.Contains(groupKeys, key):
		case slices.Contains(setting.Keys(Sensors{}), key):
			return value.Errorf("belongs under sensors, as in {sensors: {%s: %s}}", key, value)
		case slices.Contains(setting.Keys(Settings{}), key):
			return value.Errorf(SharedByGroups)
		default:
			return value.UnknownKey(key, append([]string{sensorsKey}, groupKeys...))
		}
	}
	if value := block.At("vary.wall_brightness"); value != nil {
		return value.Errorf(SharedByGroups)
	}
	return nil
}

// CarriesWeights reports whether some network keeps learned weights from epoch to epoch.
func (s Settings) CarriesWeights() bool {
	plastic := func(g Settings) bool { return g.Controller == neural.Plastic }
	return s.CarryWeights && slices.ContainsFunc(s.GroupSettings(), plastic)
}

// CheckGroupNames refuses all but two names that can head a column.
func CheckGroupNames(names []string) error {
	if len(names) != sim.MaxGroups {
		return setting.Errorf("groups", "needs two groups, as in {predator: {speed: 72}, prey: {}}, not %d; "+
			"for one team, use robots", len(names))
	}
	for _, name := range names {
		if !plainName.MatchString(name) {
			return setting.Errorf("groups", "a name must be up to 32 small letters, digits and underscores, "+
				"beginning with a letter, not %s", setting.Quote(name))
		}
	}
	return nil
}

// checkGroups makes the checks that concern both groups.
func (s Settings) checkGroups() error {
	if len(s.Groups) == 0 {
		return nil
	}
	names := s.GroupNames()
	if err := CheckGroupNames(names); err != nil {
		return err
	}
	for i, name := range names {
		if _, err := s.WithGroup(i, setting.Encode(s.Groups[name])); err != nil {
			return setting.Within("groups."+name, err)
		}
		for _, w := range s.Worlds() {
			if slices.Contains(w.objectNames(), name) {
				return setting.Errorf("groups."+name, "objects of the world %s have that name too; rename one", setting.Quote(w.Name))
			}
		}
	}
	if robots := s.RobotCount(); robots > sim.MaxRobots {
		return setting.Errorf("groups", "%d robots are more than the limit of %d in all", robots, sim.MaxRobots)
	}
	groups := s.GroupSettings()
	for i, g := range groups {
		if most := maxStep * (groups[0].Diameter + groups[1].Diameter) / 2; g.longestStep() > most {
			return s.blame(i, setting.Errorf(g.keyOf("speed"),
				"is too high: one step could take the robot through one of the group %s; keep a step within %v mm",
				names[1-i], math.Floor(most)))
		}
		if len(g.Inputs()) == 0 {
			return setting.Errorf("groups."+names[i]+".sensors", "nothing feeds the network; turn on at least one sensor")
		}
	}
	return nil
}

// blame moves a fault of a group's settings to the group's own key, if it has that. Otherwise it names the group.
func (s Settings) blame(group int, err error) error {
	fault, ok := errors.AsType[*setting.Error](err)
	if !ok || len(s.Groups) == 0 {
		return err
	}
	name, key := s.GroupNames()[group], fault.Key
	if _, inSensors, ok := strings.Cut(key, ".sensors."); ok {
		key = "sensors." + inSensors
	}
	path, _, _ := strings.Cut(key, "[")
	switch {
	case key == "robots" || setting.Encode(s.Groups[name]).At(path) != nil:
		return setting.Errorf("groups."+name+"."+key, "%s", fault.Message)
	case slices.Contains(groupKeys, strings.Split(path, ".")[0]) || strings.Contains(fault.Message, "robot"):
		return setting.Errorf(fault.Key, "for the group %s, %s", name, fault.Message)
	}
	return err
}

// groupSplitter is splitter for the genomes of the groups, one after another.
func (s Settings) groupSplitter() func(genome []byte) ([][]byte, error) {
	first, second := s.InGroup(0), s.InGroup(1)
	firstSize, secondSize := first.GenomeSize(), second.GenomeSize()
	splitFirst, splitSecond := first.splitter(), second.splitter()
	return func(genome []byte) ([][]byte, error) {
		if len(genome) != firstSize+secondSize {
			return nil, fmt.Errorf("the genomes of the groups have %d and %d bytes, but %d were given",
				firstSize, secondSize, len(genome))
		}
		parts, err := splitFirst(genome[:firstSize])
		others, otherErr := splitSecond(genome[firstSize:])
		return append(parts, others...), cmp.Or(err, otherErr)
	}
}

// GenomeSize returns the bytes of a genome or, with groups, of both together.
func (s Settings) GenomeSize() (size int) {
	for _, g := range s.GroupSettings() {
		a := g.Network()
		size += (g.Controllers()*(a.Bits()+64*a.Reals()) + 7) / 8
	}
	return size
}

// GroupNames returns the names that the world uses for groups, in alphabetical order. Those are the names in its
// starts and neighbours, and those in its zones that no object has, or nearly has. It returns at most two.
func (w World) GroupNames() []string {
	names := slices.Sorted(maps.Keys(w.Sensors.Neighbours))
	for _, s := range w.Starts {
		names = append(names, s.For)
	}
	for _, z := range w.Zones {
		for _, name := range []string{z.For, z.Round} {
			if _, misspelt := setting.Nearest(name, w.objectNames()); !misspelt {
				names = append(names, name)
			}
		}
	}
	var groups []string
	for _, name := range names {
		isNew := !slices.Contains(groups, name) && !slices.Contains(w.objectNames(), name)
		if isNew && plainName.MatchString(name) && len(groups) < sim.MaxGroups {
			groups = append(groups, name)
		}
	}
	slices.Sort(groups)
	return groups
}

// groupName returns that of the group whose world this is, or "" for a team's.
func (w World) groupName() string {
	if len(w.Groups) == 0 {
		return ""
	}
	return w.Groups[w.Group]
}

func (w World) isOtherGroup(name string) bool {
	return name != w.groupName() && slices.Contains(w.Groups, name)
}

const addGroups = "give the experiment two groups, as in groups: {predator: {}, prey: {}}"

func (w World) checkGroupName(key, name string) error {
	return checkKnown(key, name, w.Groups, "group", addGroups)
}

// checkDiscName refuses a name that neither a group nor an object has.
func (w World) checkDiscName(key, name string) error {
	return checkKnown(key, name, slices.Concat(w.Groups, w.objectNames()), "object or group",
		"add one of that name under objects, or "+addGroups)
}

// robotsCalled counts those of a group or, without a name, all.
func (p *floorPlan) robotsCalled(group string) (count int) {
	for _, plan := range p.byRobot {
		if group == "" || group == plan.groupName() {
			count++
		}
	}
	return count
}
