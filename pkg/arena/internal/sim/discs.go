package sim

import "iter"

// A disc is a robot or an object, as the others meet it.
type disc struct {
	team  *Team
	scene *Scene
	at    *Pose
	kind  int
	ended bool // a robot's epoch

	// What one pass over the discs leaves for the next.
	nextX, nextY float32
	shown        float32 // the signal that the others sense, with the gain
}

// others yields the other discs of some kinds, but no robot that had left the arena when the cycle began.
func (d *disc) others(kinds uint32) iter.Seq2[*disc, *Contact] {
	return func(yield func(*disc, *Contact) bool) {
		contacts := d.scene.Kinds[d.kind].Contacts
		for _, other := range d.team.discs {
			if c := &contacts[other.kind]; other != d && c.Kind&kinds != 0 && !yield(other, c) {
				return
			}
		}
	}
}

// pushFrom moves the disc's centre from (x, y) out of the others of some kinds, where they stand.
func (d *disc) pushFrom(kinds uint32, x, y float32) (toX, toY float32, touched bool) {
	var pushX, pushY float32
	for other, c := range d.others(kinds) {
		dx, dy := x-other.at.X, y-other.at.Y
		if d2 := dot(dx, dy, dx, dy); d2 < c.Touch2 {
			push := overlap(c.Apart, d2)
			pushX, pushY, touched = pushX+float32(dx*push), pushY+float32(dy*push), true
		}
	}
	if touched {
		x, y = x+pushX, y+pushY
	}
	return x, y, touched
}

// overlap returns the share by which a vector must grow to have a length, given its square.
func overlap(length, d2 float32) float32 { return length/sqrt(max(d2, Slack)) - 1 }

// occupied reports whether the disc at (x, y) would overlap another of some kinds, where that one stands.
func (d *disc) occupied(kinds uint32, x, y float32) bool {
	for other, c := range d.others(kinds) {
		if dx, dy := x-other.at.X, y-other.at.Y; !other.ended && dot(dx, dy, dx, dy) < c.Clear2 {
			return true
		}
	}
	return false
}

// contested reports whether the disc's next place overlaps that of another of some kinds. Both then stay
// where they were, which is safe because every next place has been kept clear of every present one.
func (d *disc) contested(kinds uint32) bool {
	for other, c := range d.others(kinds) {
		if dx, dy := d.nextX-other.nextX, d.nextY-other.nextY; dot(dx, dy, dx, dy) < c.Clear2 {
			return true
		}
	}
	return false
}

// pushBack moves the disc's centre from (x, y) out of each wall in turn.
func (d *disc) pushBack(x, y float32) (toX, toY float32, touched bool) {
	s := d.scene
	hull := &s.Kinds[d.kind].Hull
	for i := range hull.Bounds {
		b := &hull.Bounds[i]
		if depth := b.depth(x, y); depth != 0 {
			x, y, touched = x-float32(b.NormalX*depth), y-float32(b.NormalY*depth), true
		}
	}
	strayed := d.tooFar(hull, x, y)
	pushFrom := func(segments []int32, x, y float32) (float32, float32) {
		for _, i := range segments {
			dx, dy := s.Segments[i].away(x, y)
			if d2 := dot(dx, dy, dx, dy); d2 < hull.Touch2 {
				push := overlap(hull.Radius, d2)
				x, y, touched = x+float32(dx*push), y+float32(dy*push), true
				strayed = strayed || d.tooFar(hull, x, y)
			}
		}
		return x, y
	}
	if toX, toY = pushFrom(s.segmentsNear(hull, d.at), x, y); strayed {
		toX, toY = pushFrom(s.Grid.All, x, y)
	}
	return toX, toY, touched
}

// jammed reports whether a move to (x, y) would leave the disc in a wall, or might take it through one.
func (d *disc) jammed(x, y float32) bool {
	s := d.scene
	hull := &s.Kinds[d.kind].Hull
	for i := range hull.Bounds {
		if abs(hull.Bounds[i].depth(x, y)) > Slack {
			return true
		}
	}
	for _, i := range s.segmentsNear(hull, d.at) {
		if dx, dy := s.Segments[i].away(x, y); dot(dx, dy, dx, dy) < hull.Clear2 {
			return true
		}
	}
	return d.tooFar(hull, x, y)
}

// tooFar reports whether (x, y) is more than a move from the disc.
func (d *disc) tooFar(hull *Hull, x, y float32) bool {
	dx, dy := x-d.at.X, y-d.at.Y
	return dot(dx, dy, dx, dy) > hull.MaxMove2
}
