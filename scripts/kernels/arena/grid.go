package main

import (
	"math"

	"github.com/brood/brood/scripts/internal/lanes"
)

// findNearby is Grid.near. It copies a list's segments into a lane only if the lane held another list.
func (r robots) findNearby() {
	r.If(present(r.nearby, "Segments"), func() {
		r.Comment("cell of the grid")
		const whole = 1 << 23 // adding this rounds to a whole number, and leaves it in the low bits
		grid, cells := r.scene.Field("Grid"), r.state.Field("Cell")
		columns := number(grid, "Columns")
		at := r.position().minus(pointOf(grid, "")).times(number(grid, "PerSide"))
		index := func(x lanes.Float) lanes.Float { return x.Clamp(0, columns.Sub(1)).Add(whole) }
		cells.Store(index(at.y).Sub(whole).Mul(columns).Add(index(at.x)).Bits().And(whole - 1))

		r.Comment("list of a lane")
		lists, held := grid.Field("Cells"), r.nearby.Field("Lists")
		r.Repeat(r.Width(), func(lane lanes.Scalar) {
			list, last := lists.At(cells.At(lane).Scalar()).Scalar(), held.At(lane).Scalar()
			r.ContinueIf(list.Eq(last))
			held.At(lane).StoreScalar(list)
			r.copySegments(lane, grid.Field("Lists").At(list), grid.Field("Lists").At(last).Len())
		})
	})
}

// copySegments puts a list in a lane, in place of one of some length.
func (r robots) copySegments(lane lanes.Scalar, list lanes.Ref, replaced lanes.Scalar) {
	to := lanes.NewVar(r.nearby.Field("Segments").At(0).Offset(lane.Shl(2)))
	r.Comment("copy a segment to a lane")
	r.Range(list, func(index lanes.Ref) {
		from := lanes.NewVar(r.scene.Field("Segments").At(index.Scalar())).Get()
		for _, field := range []string{"FromX", "FromY", "ToX", "ToY", "TangentX", "TangentY", "Length", "Brightness"} {
			to.Get().Field(field).At(0).Bits().StoreScalar(from.Field(field).Bits().Scalar())
		}
		advance(to, 1)
	})
	r.Comment("take a segment from a lane")
	r.Repeat(replaced.Sub(list.Len()), func(lanes.Scalar) {
		to.Get().Field("FromX").At(0).Bits().StoreScalar(int(math.Float32bits(r.Number("Unbounded"))))
		advance(to, 1)
	})
}

// A segments visits some of a scene's, in their order. Each is a sim.Segment, or a sim.SegmentLanes.
type segments func(body func(segment lanes.Ref))

func (w walls) allSegments(body func(segment lanes.Ref)) { w.Range(w.scene.Field("Segments"), body) }

// nearSegments visits the first of each lane's list, then the second, and so on.
func (r robots) nearSegments(body func(segment lanes.Ref)) {
	r.Range(r.nearby.Field("Segments"), func(segment lanes.Ref) {
		r.BreakIf(number(segment, "FromX").Lt(r.Number("Unbounded")).None())
		body(segment)
	})
}

// pushBack is walls.pushBack, from the segments near the robot unless it strays out of their reach.
func (r robots) pushBack(to movable) lanes.Mask {
	touched := lanes.NewVar(r.pushFromBounds(r.scene, to))
	r.If(present(r.nearby, "Segments"), func() {
		start, furthest := to.get(), lanes.NewVar(r.Float(0))
		track := func() {
			move := to.get().minus(r.position())
			furthest.Set(move.dot(move).Max(furthest.Get()))
		}
		track()
		r.pushFromSegments(r.nearSegments, r.scene, to, touched, true, track)
		r.If(furthest.Get().Gt(number(r.scene, "MaxMove2")).Any(), func() {
			to.set(start)
			r.pushFromSegments(r.allSegments, r.scene, to, touched, true, func() {})
		})
	})
	return touched.Get()
}

// jammed is walls.jammed, for a move from where the robot is.
func (r robots) jammed(to point) lanes.Mask {
	return r.walls.jammed(r.nearSegments, r.scene, r.position(), to)
}
