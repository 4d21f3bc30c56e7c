package drawing

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg/draw"

	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/pkg/arena"
)

// A group is one of two that share an arena, or else the team, which has no name.
type group struct {
	arena.Settings
	name   string
	colour color.NRGBA
}

var groupColours = [...]color.NRGBA{figure.Vermilion, figure.Blue}

func groupsOf(s arena.Settings) (groups []group) {
	for i, name := range s.GroupNames() {
		groups = append(groups, group{s.InGroup(i), name, groupColours[i]})
	}
	if groups == nil {
		return []group{{Settings: s, colour: figure.Blue}}
	}
	return groups
}

// robot returns the body of one of its robots, without a track. The first group's are dark and the second's light,
// so that they differ in grey too.
func (g group) robot(legs []leg) body {
	b := body{radius: g.Diameter / 2, fill: figure.Faded(figure.White, 0.85), ink: figure.Ink, trailColour: g.colour, legs: legs}
	if g.name == "" {
		return b
	}
	if b.fill = g.fill(); g.colour == groupColours[0] {
		b.ink = figure.White
	}
	for i := range legs {
		legs[i].colour = g.colour
	}
	b.rings = ringsRound(g.World, g.name)
	return b
}

var lightBlue = color.NRGBA{0xa0, 0xcb, 0xe2, 0xff}

func (g group) fill() color.NRGBA {
	if g.colour == groupColours[0] {
		return g.colour
	}
	return lightBlue
}

func groupKeys(groups []group) (keys []figure.Key) {
	for _, g := range groups {
		if g.name != "" {
			style := figure.Style{Colour: g.fill(), Marker: draw.CircleGlyph{}}
			keys = append(keys, figure.Key{Label: g.name, Style: style, Bare: true})
		}
	}
	return keys
}

// starting returns the group that a start is for, or one without a name if it is for all.
func (r floorPlan) starting(start arena.Start) group {
	if i := slices.IndexFunc(r.groups, func(g group) bool { return g.name == start.For }); i >= 0 {
		return r.groups[i]
	}
	all := r.groups[0]
	all.name, all.colour = "", figure.Blue
	return all
}

// annotateGroups draws a robot of each group that zones are round, at one of its starts.
func (r floorPlan) annotateGroups(p pen, tags *tags) {
	for _, g := range r.groups {
		b := g.robot(nil)
		if len(b.rings) == 0 {
			continue
		}
		at := centre(r.outline)
		for _, start := range r.World.Starts {
			if start.For == g.name || start.For == "" {
				at = start.At
			}
		}
		b.track = []point{at}
		b.drawAround(p, 0, r.outline)
		b.draw(p, 0)
		tags.add(g.name, p.at(point{at[0], at[1] - b.radius}).Sub(belowTag))
		r.tagRings(p, tags, g.name, at)
	}
}
