package drawing

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg/draw"

	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/pkg/arena"
)

var (
	objectKey  = figure.Key{Label: "object", Style: figure.Style{Colour: figure.Grey, Marker: draw.CircleGlyph{}}, Bare: true}
	objectArea = figure.Style{Colour: figure.Faded(figure.Ink, 0.12), Marker: draw.BoxGlyph{}}
)

// A ring is the outline of a zone that moves with an object or a robot, which is at its origin.
type ring struct {
	style   figure.Style
	corners []point
}

// objectAt returns an object that lies still.
func objectAt(w arena.World, o arena.Object, at point) body {
	shade := grey(o.Brightness).Y
	b := body{radius: o.Radius, fill: figure.White, trailColour: figure.Ink, track: []point{at}}
	b.fill.R, b.fill.G, b.fill.B = shade, shade, shade
	b.rings = ringsRound(w, o.Name)
	return b
}

func ringsRound(w arena.World, name string) (rings []ring) {
	for _, zone := range w.Zones {
		if zone.Round == name {
			rings = append(rings, ring{zoneStyle(zone), closed(shape(zone.Region))})
		}
	}
	return rings
}

// tagRings names the zones round a disc at a place.
func (r floorPlan) tagRings(p pen, tags *tags, name string, at point) {
	for _, zone := range r.World.Zones {
		if zone.Round == name && zone.Name != "" {
			tags.add(zone.Name, p.at(point{at[0], at[1] + max(zone.Radius, zone.Size[1]/2)}))
		}
	}
}

// objects returns the bodies of a world's objects. One that a zone removes stays in the picture, faint, where it was last.
func objects(w arena.World, frames []arena.Cycle) (bodies []body) {
	for i, o := range w.Discs() {
		b := objectAt(w, o, frames[0].Objects[i].At)
		b.trail, b.legs = len(frames), []leg{{0, b.trailColour}}
		for frame := 1; frame < len(frames); frame++ {
			before, now := frames[frame-1].Objects[i], frames[frame].Objects[i]
			switch {
			case now.Gone:
				now.At = b.track[frame-1]
			case before.Gone || now.Starts != before.Starts:
				b.legs, b.gone = append(b.legs, leg{frame, b.trailColour}), 0
			}
			if now.Gone && !before.Gone {
				b.gone = frame
			}
			b.track = append(b.track, now.At)
		}
		bodies = append(bodies, b)
	}
	return bodies
}

// annotateObjects draws one object of each entry: at its start, or in the rectangle that it starts in.
func (r floorPlan) annotateObjects(p pen, tags *tags) {
	var taken []body
	for _, o := range r.World.Objects {
		region, fixed := o.Start()
		at := region.At
		if !fixed {
			area := r.within(region)
			if len(area) == 0 {
				continue
			}
			if !hasNoArea(region) {
				p.fill(objectArea.Colour, area)
			}
			at = centre(area)
			// Move down from the centre, to leave room for earlier objects and their names.
			room := o.Radius + float64(2*tagHeight/p.scale)
			near := func(b body) bool { return distance(at, b.track[0]) < b.radius+room }
			for slices.ContainsFunc(taken, near) && at[1]-room > p.origin[1] {
				at[1] -= room / 4
			}
		}
		b := objectAt(r.World, o, at)
		b.drawAround(p, 0, r.outline)
		b.draw(p, 0)
		taken = append(taken, b)
		tags.add(objectName(o), p.at(point{at[0], at[1] - o.Radius}).Sub(belowTag))
		r.tagRings(p, tags, o.Name, at)
	}
}

func objectName(o arena.Object) string {
	name := o.Name
	if o.Count > 1 {
		name = fmt.Sprintf("%d × %s", o.Count, name)
	}
	if o.At == nil {
		name += ", anywhere"
	}
	return name
}
