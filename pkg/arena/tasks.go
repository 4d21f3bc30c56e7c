package arena

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena/internal/sim"
)

// MaxTasks is the most worlds that the epochs can take in turn.
const MaxTasks = 16

// Worlds returns those that the epochs take in turn: the Tasks, or else the one World.
func (s Settings) Worlds() []World {
	if len(s.Tasks) > 0 {
		return s.Tasks
	}
	return []World{s.World}
}

// InEpoch returns the resolved settings with only the world that an epoch runs in, and with that epoch's cycles.
func (s Settings) InEpoch(epoch int) Settings {
	worlds := s.Worlds()
	s.World, s.Tasks = worlds[epoch%len(worlds)], nil
	return s.Resolve()
}

// LongestEpoch returns the most cycles that an epoch has.
func (s Settings) LongestEpoch() (cycles int) {
	for _, w := range s.Worlds() {
		cycles = max(cycles, cmp.Or(s.Cycles, w.Cycles))
	}
	return cycles
}

// TaskName is the name of the world, or those of all the tasks.
func (s Settings) TaskName() string {
	var names []string
	for _, w := range s.Worlds() {
		names = append(names, w.Name)
	}
	return strings.Join(names, "+")
}

// Nameless returns the settings without the names and descriptions of their worlds, on which no score depends.
func (s Settings) Nameless() Settings {
	s.World.Name, s.World.Description = "", ""
	if s.Tasks = slices.Clone(s.Tasks); len(s.Tasks) == 1 {
		s.Tasks = nil
	}
	for i := range s.Tasks {
		s.Tasks[i].Name, s.Tasks[i].Description = "", ""
	}
	return s
}

func (s Settings) checkTasks() error {
	if s.Epochs < len(s.Tasks) {
		return setting.Errorf("epochs", "must be at least %d, since each epoch takes one of the tasks", len(s.Tasks))
	}
	first := s.World.Inputs()
	return each("tasks", s.Tasks, func(w World) error {
		if inputs := w.Inputs(); !slices.Equal(inputs, first) {
			return setting.Errorf("",
				"one network drives in all tasks, so they need the same sensors, but %s has %s, and %s has %s",
				setting.Quote(s.World.Name), strings.Join(first, ", "), setting.Quote(w.Name), strings.Join(inputs, ", "))
		}
		return nil
	})
}

// A preparedTask is one of the worlds, ready to run.
type preparedTask struct {
	Settings // with only that world
	groups   []preparedGroup
	plan     *floorPlan // the first group's, like the scene
	scene    *sim.Scene
}

// A preparedGroup is one group of a preparedTask, or its team.
type preparedGroup struct {
	Settings
	first, end int // its robots, among all
	low, high  draw
	measures   []measure // an evaluator's
}

// tasks validates the settings, and prepares each of their worlds.
func (s Settings) tasks() ([]*preparedTask, error) {
	s = s.Resolve()
	if err := s.checkGroups(); err != nil {
		return nil, err
	}
	for i, g := range s.GroupSettings() {
		if err := g.check(); err != nil {
			return nil, s.blame(i, err)
		}
	}
	tasks := make([]*preparedTask, len(s.Worlds()))
	for i := range tasks {
		key := "task"
		if len(s.Tasks) > 0 {
			key = item("tasks", i)
		}
		tasks[i] = &preparedTask{Settings: s.InEpoch(i)}
		if err := tasks[i].prepare(key); err != nil {
			return nil, err
		}
	}
	return tasks, nil
}

// prepare makes the checks that need the world's geometry. The world has a key in the file.
func (t *preparedTask) prepare(key string) error {
	var byRobot []*floorPlan
	for i, g := range t.GroupSettings() {
		plan, err := newFloorPlan(g.World, g.Diameter/2)
		if err := cmp.Or(setting.Within(key, err), g.checkNetwork(), setting.Within(key, g.checkObjectSizes())); err != nil {
			return t.blame(i, err)
		}
		group := preparedGroup{Settings: g, first: len(byRobot), end: len(byRobot) + g.RobotCount()}
		group.low, group.high = g.extremes()
		t.groups, byRobot = append(t.groups, group), append(byRobot, slices.Repeat([]*floorPlan{plan}, g.RobotCount())...)
	}
	for _, plan := range byRobot {
		plan.byRobot = byRobot
	}
	t.plan = byRobot[0]
	if err := t.plan.findRoomForTeam(len(byRobot)); err != nil {
		return t.blame(t.plan.of(len(t.plan.lineUp)).Group, err)
	}
	return setting.Within(key, t.plan.findRoomForObjects(len(byRobot)))
}

// stagedTasks is tasks, with the scenes that only a simulation needs.
func (s Settings) stagedTasks() ([]*preparedTask, error) {
	tasks, err := s.tasks()
	for _, t := range tasks {
		t.scene = t.Settings.scene(t.plan)
	}
	return tasks, err
}

// draw makes all of an epoch's random draws.
func (t *preparedTask) draw(seed uint64, epoch int, starts []sim.EpochStart, field *sim.Field) {
	if len(t.plan.objects) > 0 {
		t.plan.drawField(seed, epoch, starts, field)
	} else if t.plan.drawTeam(seed, epoch, starts); field != nil { // another task has objects
		field.Reset(0, nil)
	}
	for i := range t.groups {
		if g := &t.groups[i]; t.scene.ByRobot[g.first].Drawn {
			physics := g.physics(drawBetween(g.low, g.high, seed, epoch))
			for robot := g.first; robot < g.end; robot++ {
				starts[robot].Physics = physics
			}
		}
	}
}
