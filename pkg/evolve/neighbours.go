package evolve

import "slices"

// A pointTree is a k-d tree that finds the distances from each of its points to the nearest others. They are the same
// bits as a comparison with every point gives: the distance to a box is summed in the same order as that to a point,
// from terms that are no larger, so rounding never hides a point.
type pointTree struct {
	dimensions int
	points     []float64 // end to end, leaf by leaf
	numbers    []int     // the place that each had at first
	nodes      []treeNode
	boxes      []float64 // for each node, the lowest corner of its points and then the highest

	// The present search:
	own     int
	nearest []float64
}

// A treeNode holds a range of the points. Unless it is a leaf, the next node and the node second share them.
type treeNode struct{ from, to, second int }

const pointsInALeaf = 24

func newPointTree(points []float64, dimensions int) *pointTree {
	t := &pointTree{dimensions: dimensions, points: slices.Clone(points), numbers: make([]int, len(points)/dimensions)}
	for i := range t.numbers {
		t.numbers[i] = i
	}
	t.divide(0, len(t.numbers))
	return t
}

func (t *pointTree) point(at int) []float64 { return t.points[at*t.dimensions:][:t.dimensions] }

func (t *pointTree) box(node int) (low, high []float64) {
	corners := t.boxes[2*node*t.dimensions:]
	return corners[:t.dimensions], corners[t.dimensions:][:t.dimensions]
}

// divide adds the nodes for a range of the points, which it splits at their mean along their widest side.
func (t *pointTree) divide(from, to int) {
	node := len(t.nodes)
	t.nodes, t.boxes = append(t.nodes, treeNode{from: from, to: to}), append(append(t.boxes, t.point(from)...), t.point(from)...)
	low, high := t.box(node)
	for at := from; at < to; at++ {
		for i, x := range t.point(at) {
			low[i], high[i] = min(low[i], x), max(high[i], x)
		}
	}
	if to-from <= pointsInALeaf {
		return
	}
	axis, sum := 0, 0.0
	for i := range low {
		if high[i]-low[i] > high[axis]-low[axis] {
			axis = i
		}
	}
	for at := from; at < to; at++ {
		sum += t.point(at)[axis]
	}
	middle, mean := from, sum/float64(to-from)
	for at := from; at < to; at++ {
		if t.point(at)[axis] < mean {
			t.swap(at, middle)
			middle++
		}
	}
	if middle == from || middle == to { // The points coincide, or their sum overflows.
		middle = (from + to) / 2
	}
	t.divide(from, middle)
	t.nodes[node].second = len(t.nodes)
	t.divide(middle, to)
}

func (t *pointTree) swap(a, b int) {
	p, q := t.point(a), t.point(b)
	for i := range p {
		p[i], q[i] = q[i], p[i]
	}
	t.numbers[a], t.numbers[b] = t.numbers[b], t.numbers[a]
}

// nearestTo returns the squared distances from a point to its neighbours, in order. They last until the next call.
func (t *pointTree) nearestTo(at int) []float64 {
	t.own, t.nearest = at, t.nearest[:0]
	t.visit(0)
	return t.nearest
}

// wants reports whether a point at a squared distance would be among the nearest so far.
func (t *pointTree) wants(squared float64) bool {
	return len(t.nearest) < neighbours || squared < t.nearest[neighbours-1]
}

func (t *pointTree) visit(node int) {
	n := t.nodes[node]
	if n.second == 0 {
		t.scan(n.from, n.to)
		return
	}
	near, far := node+1, n.second
	toNear, toFar := t.distanceTo(near), t.distanceTo(far)
	if toFar < toNear {
		near, far, toNear, toFar = far, near, toFar, toNear
	}
	if t.wants(toNear) {
		t.visit(near)
	}
	if t.wants(toFar) {
		t.visit(far)
	}
}

// distanceTo returns the squared distance to a node's box.
func (t *pointTree) distanceTo(node int) (squared float64) {
	low, high := t.box(node)
	for i, x := range t.point(t.own) {
		squared += square(x - interval{low[i], high[i]}.clip(x))
	}
	return squared
}

func (t *pointTree) scan(from, to int) {
	point := t.point(t.own)
	for at := from; at < to; at++ {
		var squared float64
		for i, x := range t.points[at*len(point):][:len(point)] {
			squared += square(point[i] - x)
		}
		if !t.wants(squared) || at == t.own {
			continue
		}
		if len(t.nearest) < neighbours {
			t.nearest = append(t.nearest, 0)
		}
		place := len(t.nearest) - 1
		for ; place > 0 && t.nearest[place-1] > squared; place-- {
			t.nearest[place] = t.nearest[place-1]
		}
		t.nearest[place] = squared
	}
}
