package sim

import (
	"iter"
	"slices"

	"github.com/brood/brood/pkg/neural"
)

// A Team runs one epoch of all the robots in an arena, of either group. There may be just one.
// A robot whose epoch has ended has left the arena: the others neither sense it nor run into it.
type Team struct {
	Robots []*Robot
	Field  *Field

	scene   *Scene
	starts  []EpochStart
	running []*Robot // those whose epoch had not ended when the cycle began
	discs   []*disc  // theirs, and then the objects'
	places  []Pose   // room for a layout
	cycles  int
}

// NewTeam places robots in a scene, among the objects of a field, which may be nil if it has none.
// The starts must lie apart, and agree on the lamps and their toggles.
func NewTeam(scene *Scene, field *Field, starts ...EpochStart) *Team {
	t := &Team{Field: field, scene: scene, starts: starts}
	for i, start := range starts {
		own := scene.ByRobot[i]
		physics := &own.Physics
		if own.Drawn {
			physics = new(start.Physics)
		}
		r := &Robot{
			Outcome: Outcome{Pose: start.Pose, Lit: start.Lit, Variables: scene.StartingVariables()},
			start:   start.Pose, timer: lampTimer{seed: start.Toggles}, noise: start.Noise,
			physics: physics,
		}
		r.disc = disc{team: t, scene: own, at: &r.Pose, kind: own.Group}
		t.Robots, t.discs = append(t.Robots, r), append(t.discs, &r.disc)
	}
	for i, kind := range scene.Objects {
		t.discs = append(t.discs, &disc{team: t, scene: scene, at: &field.Objects[i].Pose, kind: kind})
	}
	t.running = slices.Clone(t.Robots)
	return t
}

// Running counts the robots whose epoch has not ended.
func (t *Team) Running() int { return len(t.running) }

// Ending returns how the epoch stands.
func (t *Team) Ending() *Ending {
	e := &Ending{Field: t.Field}
	for _, r := range t.Robots {
		e.Robots = append(e.Robots, r.Outcome)
	}
	return e
}

// Live runs an epoch, counted from 0, with a network for each robot. It yields how many
// cycles have run: 0 once the networks are reset, and then after each cycle.
func (t *Team) Live(networks []*neural.Network, epoch int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, network := range networks {
			network.BeginEpoch(epoch, t.starts[i].Weights)
		}
		for run := 0; yield(run) && run < t.scene.Cycles && t.Running() > 0; run++ {
			for i, r := range t.Robots {
				if !r.ended {
					r.Left, r.Right = networks[i].Step(r.Sense())
					r.Signal = networks[i].Signal()
				}
			}
			t.Drive()
		}
	}
}

// Drive moves the robots by their motors, and lets the zones act. Each pass over the discs reads only what
// earlier passes have written, so none gains by its number.
func (t *Team) Drive() {
	for _, r := range t.running {
		r.propose()
	}
	if len(t.scene.Objects) > 0 {
		t.moveObjects()
	}
	for _, r := range t.running {
		r.settle()
	}
	if t.scene.Mates.Cohesion {
		for group := range MaxGroups {
			t.measureCohesion(group)
		}
	}
	t.enterZones()
	for _, r := range t.running {
		r.ended = r.ended || r.finished()
	}
	if slices.ContainsFunc(t.running, (*Robot).Ended) {
		t.running = slices.DeleteFunc(t.running, (*Robot).Ended)
		t.discs = slices.DeleteFunc(t.discs, func(d *disc) bool { return d.ended })
	}
	if t.cycles++; t.scene.Redraws {
		var robots []Circle
		for _, r := range t.running {
			robots = append(robots, Circle{r.X, r.Y, r.scene.Radius})
		}
		t.Field.redraw(t.scene, t.cycles, robots)
	}
}

// measureCohesion finds how far each robot of a group is from the centre of those that are still in the arena.
func (t *Team) measureCohesion(group int) {
	var x, y, count float32
	for _, r := range t.running {
		if !r.ended && r.kind == group {
			x, y, count = x+r.X, y+r.Y, count+1
		}
	}
	for _, r := range t.running {
		if !r.ended && r.kind == group {
			r.scatter = t.scene.Mates.scatter(r.X-x/count, r.Y-y/count)
			r.Scatter += r.scatter
		}
	}
}

// scatter is 1 − cohesion, for a robot at an offset from the team's centre.
func (m *Mates) scatter(dx, dy float32) float32 {
	return min(float32(sqrt(dot(dx, dy, dx, dy))*m.PerSpread), 1)
}
