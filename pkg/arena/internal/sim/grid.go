package sim

import (
	"encoding/binary"
	"slices"
)

// A robot visits only the segments that a Grid lists for its place. That changes no bit, because a list keeps the
// scene's order and leaves out only segments that the robot's own tests of distance would pass over:
//
//   - Infrared ignores a segment beyond Sight.
//   - A move longer than MaxMove is jammed in any case. A shorter one can end only in segments within MaxMove + Radius.
//   - Pushes reach no further segment either, for as long as they keep the robot within MaxMove of its place.
//     If they do not, pushBack starts again with all segments.
const (
	// gridMargin, in millimetres, is over ten times what rounding can move a distance or a place in the largest world.
	gridMargin = 0.5
	// Smaller cells have shorter lists, but a lane must change its list more often.
	cellsInReach = 4
	maxColumns   = 256
)

// NewGrid lists the segments that a body may sense or touch from each cell.
func NewGrid(segments []Segment, body Body) Grid {
	b := gridBuilder{
		Grid: Grid{Lists: [][]int32{nil}}, segments: segments, numbers: map[string]int32{"": 0},
		reach: max(body.Sight, sqrt(body.MaxMove2)+body.Radius) + gridMargin,
	}
	var xs, ys []float32
	for i, g := range segments {
		b.All, xs, ys = append(b.All, int32(i)), append(xs, g.FromX, g.ToX), append(ys, g.FromY, g.ToY)
	}
	if len(segments) == 0 {
		xs, ys = []float32{0}, []float32{0}
	}
	// No segment is in reach from outside the grid, so any cell's list will do there.
	b.X, b.Y = slices.Min(xs)-b.reach, slices.Min(ys)-b.reach
	width := max(slices.Max(xs)-b.X, slices.Max(ys)-b.Y) + b.reach
	b.side = max(b.reach/cellsInReach, width/(maxColumns-1))
	columns := int(width/b.side) + 1
	b.PerSide, b.Columns, b.Cells = 1/b.side, float32(columns), make([]int32, columns*columns)
	b.fill(0, 0, maxColumns, b.All)
	return b.Grid
}

type gridBuilder struct {
	Grid
	segments    []Segment
	reach, side float32
	numbers     map[string]int32 // of the lists, by their bytes
	key         []byte
}

// fill finds the lists of a square of cells, among the segments that are in reach of a square round it.
func (b *gridBuilder) fill(column, row, cells int, candidates []int32) {
	columns := int(b.Columns)
	if max(column, row) >= columns || len(candidates) == 0 {
		return
	}
	middle := func(first int) float32 { return float32(float32(2*first+cells-1) * (b.side / 2)) }
	x, y, limit := b.X+middle(column), b.Y+middle(row), b.reach+float32(float32(cells)*b.side*Cos45)
	near := slices.DeleteFunc(slices.Clone(candidates), func(i int32) bool {
		dx, dy := b.segments[i].away(x, y)
		return dot(dx, dy, dx, dy) > limit*limit
	})
	if cells == 1 {
		b.Cells[row*columns+column] = b.number(near)
		return
	}
	for quarter := range 4 {
		b.fill(column+quarter%2*cells/2, row+quarter/2*cells/2, cells/2, near)
	}
}

// number gives equal lists one number, so that a lane need not change its list between their cells.
func (b *gridBuilder) number(list []int32) int32 {
	b.key, _ = binary.Append(b.key[:0], binary.NativeEndian, list) // it takes any []int32
	number, known := b.numbers[string(b.key)]
	if !known {
		number = int32(len(b.Lists))
		b.numbers[string(b.key)], b.Lists = number, append(b.Lists, list)
	}
	return number
}

// near returns the list of the cell whose middle is nearest to a place.
func (g *Grid) near(at *Pose) []int32 {
	index := func(offset float32) int { return int(clamp(float32(offset*g.PerSide), 0, g.Columns-1) + 0.5) }
	return g.Lists[g.Cells[index(at.Y-g.Y)*int(g.Columns)+index(at.X-g.X)]]
}

// longest returns the most segments that a list has.
func (g *Grid) longest() (most int) {
	for _, list := range g.Lists {
		most = max(most, len(list))
	}
	return most
}

// segmentsNear returns those that a hull may touch within a move from a place. The grid is for none above the robot's size.
func (s *Scene) segmentsNear(hull *Hull, at *Pose) []int32 {
	if hull.Radius > s.Radius {
		return s.Grid.All
	}
	return s.Grid.near(at)
}

// newNearby returns lanes that hold the empty list.
func newNearby(g *Grid) *Nearby {
	n := &Nearby{Segments: make([]SegmentLanes, g.longest())}
	for i := range len(n.Segments) * Lanes {
		n.Segments[i/Lanes].FromX[i%Lanes] = Unbounded
	}
	return n
}
