package arena

import (
	"fmt"
	"math"
	"slices"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena/internal/sim"
)

// Limits on a world.
const (
	maxEdges      = 1024
	maxCoordinate = 10000 // mm; a float32 resolves a micrometre there
)

// A floorPlan is the geometry of a valid world, for a robot of some size.
type floorPlan struct {
	World
	radius  float64
	outline polygon // anticlockwise, so that the arena is on the left of each edge
	box     box
	open    box    // has room for the robot everywhere. It is empty unless the arena is a bare rectangle
	parts   []part // the outline, then each obstacle
	edges   []edge // the outline's, then the obstacles'
	starts  []start
	lineUp  lineUp // one way to place a team, for an epoch whose own draws find none

	byRobot []*floorPlan // that of each robot's group, once the robots are known

	objects []objectPlan // for the kinds of disc that follow the groups
	kindOf  []int        // each object's
	placing []int        // the objects, in the order in which their starts are drawn
	fixed   []sim.Circle // those that always start in one place, where no robot may
}

// A part is the outline or an obstacle. Its box spares a start the edges of most parts.
type part struct {
	polygon
	box   box
	solid bool // an obstacle with an inside
}

// newFloorPlan makes the checks of a world that its struct tags cannot express.
func newFloorPlan(w World, radius float64) (*floorPlan, error) {
	p := &floorPlan{World: w, radius: radius}
	for _, step := range []func() error{
		p.checkVariables, p.checkSensors, p.joinWalls, p.placeObstacles, p.findOpenBox, p.placeObjects,
		p.checkMarks, p.checkLamps, p.checkFloor, p.placeStarts, p.checkZones,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func item(list string, i int) string { return fmt.Sprintf("%s[%d]", list, i) }

// each checks the items of a list, and puts the first problem under its key.
func each[T any](list string, items []T, check func(T) error) error {
	for i, it := range items {
		if err := check(it); err != nil {
			return setting.Within(item(list, i), err)
		}
	}
	return nil
}

func (p Point) String() string { return fmt.Sprintf("[%.6g, %.6g]", p[0], p[1]) }

func checkPoints(points []Point) error {
	return each("points", points, func(p Point) error {
		if max(math.Abs(p[0]), math.Abs(p[1])) > maxCoordinate {
			return fmt.Errorf("%v is more than %d mm from the origin along an axis", p, maxCoordinate)
		}
		return nil
	})
}

func checkEdgeCount(n int) error {
	if n > maxEdges {
		return fmt.Errorf("walls and obstacles may have %d straight sides in all; a round obstacle has %d", maxEdges, discSides)
	}
	return nil
}

// A piece is an edge with the wall that it came from.
type piece struct {
	edge
	wall int
}

// joinWalls makes the outline, from walls in any order and direction.
func (p *floorPlan) joinWalls() error {
	var loose []piece
	for i, wall := range p.Walls {
		if err := checkPoints(wall.Points); err != nil {
			return setting.Within(item("walls", i), err)
		}
		for e := range chain(wall.Points, wall.Brightness) {
			loose = append(loose, piece{e, i})
		}
		if err := checkEdgeCount(len(loose)); err != nil {
			return setting.Within(item("walls", i), err)
		}
	}
	if len(loose) == 0 {
		return setting.Errorf("walls", "the arena is open: it has no walls")
	}
	loop, err := closeLoop(loose)
	if err != nil {
		return err
	}
	for _, next := range loop {
		if i := slices.IndexFunc(p.outline, next.crosses); i >= 0 {
			return setting.Errorf(item("walls", next.wall), "the wall from %v to %v crosses the one from %v to %v; list the corners in their order round the arena",
				next.from, next.to, p.outline[i].from, p.outline[i].to)
		}
		p.outline = append(p.outline, next.edge)
	}
	if p.outline.area() < 0 {
		slices.Reverse(p.outline)
		for i, e := range p.outline {
			p.outline[i] = e.reversed()
		}
	}
	if i := slices.IndexFunc(p.outline, p.outline.insideOut); i >= 0 {
		return setting.Errorf("walls", "the outline crosses itself at a corner, before or after the wall from %v to %v; list the corners in their order round the arena",
			p.outline[i].from, p.outline[i].to)
	}
	p.box, p.edges = p.outline.box(), slices.Clone(p.outline)
	p.parts = []part{{polygon: p.outline, box: p.box}}
	return nil
}

// closeLoop follows the pieces from the first until they come round, and must use them all.
func closeLoop(loose []piece) ([]piece, error) {
	loop, loose := []piece{loose[0]}, loose[1:]
	for {
		last := &loop[len(loop)-1]
		if last.to.distance(loop[0].from) <= touching {
			last.to = loop[0].from
			break
		}
		i := slices.IndexFunc(loose, func(p piece) bool {
			return min(p.from.distance(last.to), p.to.distance(last.to)) <= touching
		})
		if i < 0 {
			return nil, setting.Errorf(item("walls", last.wall),
				"the arena is open: no wall goes on from %v; the walls must come round to %v, and inner walls belong under obstacles",
				last.to, loop[0].from)
		}
		next := loose[i]
		if next.from.distance(last.to) > touching {
			next.edge = next.reversed()
		}
		next.from = last.to
		loop, loose = append(loop, next), slices.Delete(loose, i, i+1)
	}
	if len(loose) > 0 {
		return nil, setting.Errorf(item("walls", loose[0].wall),
			"the wall from %v to %v is not part of the closed outline; inner walls belong under obstacles", loose[0].from, loose[0].to)
	}
	return loop, nil
}

func (p *floorPlan) placeObstacles() error {
	return each("obstacles", p.Obstacles, func(o Obstacle) error {
		if err := o.check(); err != nil {
			return err
		}
		corners := o.Outline()
		sides := slices.Collect(chain(slices.Concat(corners, corners[:1]), o.Brightness))
		switch len(sides) {
		case 0, 1:
			return fmt.Errorf("is too small: all of it is at %v", corners[0])
		case 2: // there and back
			sides = sides[:1]
		}
		p.parts = append(p.parts, part{sides, around(corners), len(sides) > 1})
		p.edges = append(p.edges, sides...)
		return checkEdgeCount(len(p.edges))
	})
}

// findOpenBox spares most starts in a bare rectangle the search through its walls.
func (p *floorPlan) findOpenBox() error {
	if size := p.box.high.minus(p.box.low); len(p.edges) == 4 && p.outline.area() == float64(size[0]*size[1]) {
		margin := Point{p.radius + touching, p.radius + touching}
		p.open = box{p.box.low.plus(margin), p.box.high.minus(margin)}
	}
	return nil
}

// enclosed reports whether a point is in the arena and in no obstacle.
func (p *floorPlan) enclosed(at Point) bool {
	for i := range p.parts {
		if g := &p.parts[i]; g.solid && g.box.spans(1, at[1], touching) && g.contains(at) {
			return false
		}
	}
	return p.outline.contains(at)
}

// gap returns the distance to the nearest wall or obstacle.
func (p *floorPlan) gap(at Point) float64 {
	least := math.Inf(1)
	for _, e := range p.edges {
		least = min(least, e.distance(at))
	}
	return least
}

// clear reports whether gap is at least the radius, and no fixed object is in the way.
// It skips distant edges, because every epoch's start calls it.
func (p *floorPlan) clear(at Point) bool {
	for i := range p.parts {
		g, margin := &p.parts[i], p.radius+touching
		if !g.box.spans(0, at[0], margin) || !g.box.spans(1, at[1], margin) {
			continue
		}
		for k := range g.polygon {
			if e := &g.polygon[k]; e.spans(0, at[0], p.radius) && e.spans(1, at[1], p.radius) && e.distance(at) < p.radius {
				return false
			}
		}
	}
	return !overlapsAny(p.fixed, at, p.radius)
}

// checkRoom returns an error if the robot cannot stand at a point.
func (p *floorPlan) checkRoom(at Point) error {
	switch gap := p.gap(at); {
	case gap < p.radius:
		return fmt.Errorf("a robot at %v is inside a wall: its centre is %.4g mm from one, and its radius is %v mm", at, gap, p.radius)
	case !p.outline.contains(at):
		return fmt.Errorf("%v is outside the arena", at)
	case !p.enclosed(at):
		return fmt.Errorf("%v is inside an obstacle", at)
	case overlapsAny(p.fixed, at, p.radius):
		return fmt.Errorf("a robot at %v overlaps an object that starts there", at)
	}
	return nil
}

// findRoom draws a place for the robot, uniformly from those in a region. It gives up on a region
// of which less than about a thousandth is free.
func (p *floorPlan) findRoom(r Region, stream *random.Stream) (Point, bool) {
	const tries = 5000
	b := r.within(p.box)
	size := b.high.minus(b.low)
	if min(size[0], size[1]) < 0 {
		return Point{}, false
	}
	for range tries {
		at := b.low.plus(Point{float64(stream.Float64() * size[0]), float64(stream.Float64() * size[1])})
		if (r.Radius == 0 || at.distance(r.At) <= r.Radius) && (p.open.contains(at) || p.clear(at) && p.enclosed(at)) {
			return at, true
		}
	}
	return Point{}, false
}
