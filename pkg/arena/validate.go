package arena

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/internal/setting"
)

func (p *floorPlan) checkSensors() error {
	if len(p.Sensors.Objects) > 0 && len(p.Objects) == 0 {
		return setting.Errorf("sensors.objects", "there are no objects to sense; add some under objects, or remove this key")
	}
	err := cmp.Or(checkSectors("sensors.objects", p.Sensors.Objects, p.checkObjectName),
		checkSectors("sensors.neighbours", p.Sensors.Neighbours, p.checkGroupName))
	if err != nil || len(p.Groups) > 0 { // a group may have sensors of its own
		return err
	}
	if len(p.Inputs()) == 0 {
		return setting.Errorf("sensors", "nothing feeds the network; turn on at least one sensor")
	}
	if p.Sensors.NeighbourRange > 0 && len(p.Sensors.compasses()) == 0 {
		return setting.Errorf("sensors.neighbour_range",
			"has an effect only with sensors that have sectors; add neighbours: 4, or remove it")
	}
	return nil
}

func checkSectors(key string, byName setting.PerName[int], checkName func(key, name string) error) error {
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		key := key + "." + name
		if sectors := byName[name]; sectors < 0 || sectors > maxSectors {
			return setting.Errorf(key, "must be from 0 to %d, not %d", maxSectors, sectors)
		}
		if err := checkName(key, name); err != nil {
			return err
		}
	}
	return nil
}

func (r Region) check() error {
	switch {
	case r.Radius > 0 && r.Size != Point{}:
		return errors.New("has both a radius and a size; keep the radius for a disc, or the size for a rectangle")
	case (r.Size[0] == 0) != (r.Size[1] == 0):
		return setting.Errorf("size", "needs both a width and a height above 0")
	}
	return nil
}

// checkArea is check for a region that covers everything when it has no shape.
func (r Region) checkArea() error {
	if r.shapeless() && r.At != (Point{}) {
		return errors.New("has a centre but no extent; add a radius or a size, or leave out at to cover the whole arena")
	}
	return r.check()
}

func (o Obstacle) check() error {
	if (len(o.Points) == 0) == o.shapeless() || len(o.Points) > 0 && o.At != (Point{}) {
		return errors.New("needs either points, or at with a radius or a size")
	}
	return cmp.Or(o.Region.check(), checkPoints(o.Points))
}

// onWall is how far, in millimetres, a mark or a lamp may lie off the wall that it is meant to be on.
const onWall = 1

// span returns the stretch of an edge that the mark covers, if there is one.
func (m Mark) span(e edge) (from, to float64, ok bool) {
	a, b := e.along(m.From), e.along(m.To)
	from, to = max(min(a, b), 0), min(max(a, b), e.length())
	return from, to, to-from > touching && max(math.Abs(e.beside(m.From)), math.Abs(e.beside(m.To))) <= onWall
}

func (p *floorPlan) checkMarks() error {
	return each("marks", p.Marks, func(m Mark) error {
		for _, e := range p.edges {
			if _, _, ok := m.span(e); ok {
				return nil
			}
		}
		return fmt.Errorf("the line from %v to %v does not lie along a wall or an obstacle", m.From, m.To)
	})
}

func (p *floorPlan) checkLamps() error {
	named := map[string]bool{}
	return each("lamps", p.Lamps, func(l Lamp) error {
		if l.Name != "" && named[l.Name] {
			return setting.Errorf("name", "another lamp is called %s already", setting.Quote(l.Name))
		}
		named[l.Name] = true
		if at := l.ToggleAt; at != nil && at[0] > at[1] {
			return setting.Errorf("toggle_at", "the earlier cycle comes first, as in [%d, %d]", at[1], at[0])
		}
		if !p.enclosed(l.At) && p.gap(l.At) > onWall {
			return setting.Errorf("at", "%v is outside the arena or inside an obstacle, where it lights nothing", l.At)
		}
		return nil
	})
}

// lampSet has a bit for each of the named lamps that exists, the first lamp's lowest.
func (w World) lampSet(names []string) (set uint32) {
	for i, l := range w.Lamps {
		if l.Name != "" && slices.Contains(names, l.Name) {
			set |= 1 << i
		}
	}
	return set
}

func (w World) checkLampNames(key string, names []string) error {
	var known []string
	for _, l := range w.Lamps {
		if l.Name != "" {
			known = append(known, l.Name)
		}
	}
	return each(key, names, func(name string) error {
		switch {
		case slices.Contains(known, name):
			return nil
		case len(known) == 0:
			return fmt.Errorf("no lamp is called %s; add one of that name under lamps", setting.Quote(name))
		}
		return fmt.Errorf("no lamp is called %s; %s", setting.Quote(name), setting.Suggest(name, known))
	})
}

func (p *floorPlan) checkFloor() error {
	return each("floor", p.Floor, func(s Shade) error {
		switch {
		case s.InnerBrightness == nil && s.InnerRadius > 0:
			return setting.Errorf("inner_radius", "begins a gradient, which needs inner_brightness too")
		case s.InnerBrightness != nil && s.Radius < s.InnerRadius+1:
			return setting.Errorf("inner_brightness", "makes a gradient, which needs a radius at least 1 mm beyond inner_radius")
		}
		return s.checkArea()
	})
}

func (p *floorPlan) checkZone(z Zone) error {
	if err := cmp.Or(each("fitness", z.Fitness, p.checkTerm), p.checkVariablesOf(z), p.checkObjectsOf(z)); err != nil {
		return err
	}
	switch {
	case len(z.Fitness)+len(z.SwitchOn)+len(z.SwitchOff)+len(z.Set)+len(z.Add) == 0 && !z.Finish && !z.Restart && !z.End:
		return errors.New("neither earns fitness nor switches a lamp or a variable; " +
			"add fitness: [presence], switch_on, switch_off, set or add")
	case slices.Contains(z.Fitness, Nearness) && z.Radius < 1:
		return setting.Errorf("fitness", "nearness needs a zone with a radius of at least 1 mm")
	case len(slices.Compact(slices.Sorted(slices.Values(z.Fitness)))) < len(z.Fitness):
		return setting.Errorf("fitness", "names a term twice")
	case p.lampSet(z.SwitchOn)&p.lampSet(z.SwitchOff) != 0:
		return errors.New("switches the same lamp both on and off")
	case len(slices.DeleteFunc([]bool{z.AtEnd, z.Finish, z.Restart, z.End}, func(has bool) bool { return !has })) > 1:
		return errors.New("can have only one of at_end, finish, restart and end; use two zones in the same place for two of them")
	case z.AtEnd && len(z.SwitchOn)+len(z.SwitchOff)+len(z.Set)+len(z.Add) > 0:
		return setting.Errorf("at_end",
			"makes the zone act when the epoch is over, which is too late to switch a lamp or a variable")
	case z.AtEnd && slices.ContainsFunc(z.Fitness, Term.readsCycle):
		return setting.Errorf("fitness",
			"at the end of an epoch the robot has only a place, so at_end takes only presence, nearness, cohesion and variables")
	}
	return cmp.Or(z.checkArea(), p.checkLampNames("while_lit", z.WhileLit),
		p.checkLampNames("switch_on", z.SwitchOn), p.checkLampNames("switch_off", z.SwitchOff))
}

// checkZones looks for a zone that earns fitness, that has room for the robot, and whose lamps can be lit.
func (p *floorPlan) checkZones() error {
	if err := each("zones", p.Zones, p.checkZone); err != nil {
		return err
	}
	hasRoom := make([]bool, len(p.Zones))
	for i, z := range p.Zones {
		hasRoom[i] = p.hasRoomIn(z)
	}
	lightable := p.lightable(hasRoom)
	problem := setting.Errorf("zones", "nothing earns fitness; add a zone such as {at: [0, 0], radius: 100, fitness: [presence]}")
	if name := p.groupName(); name != "" {
		problem = setting.Errorf("zones", "nothing earns fitness for the group %s; add a zone such as "+
			"{for: %[1]s, at: [0, 0], radius: 100, fitness: [presence]}", name)
	}
	for i, z := range p.Zones {
		switch {
		case len(z.Fitness) == 0 || p.isOtherGroup(z.For):
		case z.Weight == 0:
			problem = setting.Errorf(item("zones", i)+".weight", "nothing earns fitness: this weight is 0")
		case !hasRoom[i]:
			problem = setting.Errorf(item("zones", i),
				"nothing earns fitness: the %s's centre cannot be in this zone", cmp.Or(z.For, "robot"))
		case p.lampSet(z.WhileLit)&^lightable != 0:
			problem = setting.Errorf(item("zones", i)+".while_lit", "nothing earns fitness: this zone waits for a lamp that nothing switches on")
		default:
			return nil
		}
	}
	return problem
}

// hasRoomIn reports whether the walls let the centre of what a zone is for be in it.
func (p *floorPlan) hasRoomIn(z Zone) bool {
	fits := func(plan floorPlan) bool {
		plan.fixed = nil // objects move
		_, ok := plan.findRoom(z.Region, new(random.Stream))
		return ok
	}
	if z.Round != "" || !p.isObject(z.For) {
		return z.Round != "" || fits(*p)
	}
	for i, o := range p.objects {
		if p.Objects[i].Name == z.For && fits(*o.floorPlan) {
			return true
		}
	}
	return false
}

// lightable returns the lamps that a start, a toggle or a chain of zones with room for the robot can switch on.
func (p *floorPlan) lightable(hasRoom []bool) (set uint32) {
	for _, s := range p.starts {
		set |= s.lit
	}
	for _, s := range p.Starts { // another group's too
		set |= p.lampSet(s.SwitchOn)
	}
	for i, l := range p.Lamps {
		if l.ToggleAt != nil {
			set |= 1 << i
		}
	}
	for range p.Lamps { // each pass that changes anything adds a lamp
		for i, z := range p.Zones {
			if hasRoom[i] && p.lampSet(z.WhileLit)&^set == 0 {
				set |= p.lampSet(z.SwitchOn)
			}
		}
	}
	return set
}

// checkOutside refuses a part that lies wholly beside the arena, as one does that was placed from another origin.
// Such a world could be simulated, but is almost certainly a mistake.
func (p *floorPlan) checkOutside() error {
	check := func(part box) error {
		for axis := range part.low {
			if part.low[axis] > p.box.high[axis] || part.high[axis] < p.box.low[axis] {
				return fmt.Errorf("lies outside the arena, which reaches from %v to %v", p.box.low, p.box.high)
			}
		}
		return nil
	}
	return cmp.Or(
		each("obstacles", p.Obstacles, func(o Obstacle) error { return check(around(o.Outline())) }),
		each("floor", p.Floor, func(s Shade) error { return check(s.within(p.box)) }),
		each("zones", p.Zones, func(z Zone) error {
			if z.Round != "" {
				return nil
			}
			return check(z.within(p.box))
		}))
}
