package drawing

import (
	"cmp"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/pkg/arena"
)

var (
	earningZone = figure.Style{Colour: figure.Green, Dashes: []vg.Length{4, 2}}
	penaltyZone = figure.Style{Colour: figure.Vermilion, Dashes: []vg.Length{6, 2, 1.5, 2}}
	switchZone  = figure.Style{Colour: figure.Orange, Dashes: []vg.Length{1.5, 1.5}}
	endingZone  = figure.Style{Colour: figure.Purple, Dashes: []vg.Length{7, 2}}
)

func startPlace(g group) figure.Style {
	return figure.Style{Colour: g.colour, Marker: draw.RingGlyph{}}
}

func startArea(g group) figure.Style {
	return figure.Style{Colour: figure.Faded(g.colour, 0.18), Marker: draw.BoxGlyph{}}
}

// A floorPlan is a world with its walls joined into one outline.
type floorPlan struct {
	arena.Settings
	outline []point
	groups  []group
}

func newFloorPlan(s arena.Settings) (floorPlan, *Stage, error) {
	outline, err := s.World.Outline()
	if err != nil {
		return floorPlan{}, nil, err
	}
	r := floorPlan{s, outline, groupsOf(s)}
	return r, newStage(outline, "mm", r.paint), nil
}

// Arena returns the stage of a world.
func Arena(s arena.Settings) (*Stage, error) {
	_, stage, err := newFloorPlan(s)
	return stage, err
}

// within returns the part of the arena that a region covers.
func (r floorPlan) within(region arena.Region) []point {
	if hasNoArea(region) {
		return r.outline
	}
	return clip(r.outline, shape(region))
}

// shape returns the corners of a region that has an area.
func shape(region arena.Region) []point {
	if region.Radius > 0 {
		return circle(region.At, region.Radius)
	}
	return rectangle(region.At, region.Size[0], region.Size[1])
}

func hasNoArea(region arena.Region) bool { return region.Radius == 0 && region.Size == point{} }

func grey(brightness float64) color.Gray { return color.Gray{uint8(0xff * brightness)} }

func (r floorPlan) paint(p pen) {
	p.SetColor(figure.Pale)
	p.Fill(p.Path())
	p.fill(figure.White, r.outline)
	for _, shade := range r.World.Floor {
		r.paintShade(p, shade)
	}
	for _, zone := range r.World.Zones {
		if !hasNoArea(zone.Region) && zone.Round == "" {
			p.StrokeLines(zoneStyle(zone).Line(1.2), p.all(closed(r.within(zone.Region))))
		}
	}
	// A wall is a band of its own brightness between dark edges, so that a white one shows.
	p.line(figure.Ink, 3.4, closed(r.outline)...)
	for _, wall := range r.World.Walls {
		p.line(grey(wall.Brightness*r.WallBrightness), 2, wall.Points...)
	}
	for _, o := range r.World.Obstacles {
		p.fill(figure.Pale, o.Outline())
		p.line(figure.Ink, 3.4, closed(o.Outline())...)
		p.line(grey(o.Brightness*r.WallBrightness), 2, closed(o.Outline())...)
	}
	for _, mark := range r.World.Marks {
		p.line(figure.Grey, 6.4, mark.From, mark.To)
		p.line(grey(mark.Brightness*r.WallBrightness), 5, mark.From, mark.To)
	}
}

// paintShade draws a gradient as ever smaller discs.
func (r floorPlan) paintShade(p pen, shade arena.Shade) {
	r.fill(p, grey(shade.Brightness), shade.Region)
	if inner := shade.InnerBrightness; inner != nil {
		rings := max(6, min(20, 100/len(r.World.Floor)))
		for ring := 1; ring <= rings; ring++ {
			share := float64(ring) / float64(rings)
			disc := arena.Region{At: shade.At, Radius: shade.Radius + (share-0.5/float64(rings))*(shade.InnerRadius-shade.Radius)}
			r.fill(p, grey(shade.Brightness+share*(*inner-shade.Brightness)), disc)
		}
	}
}

// fill paints a region. A disc that no wall cuts is drawn as one, in a tenth of its polygon's bytes.
func (r floorPlan) fill(p pen, colour color.Color, region arena.Region) {
	corners := r.within(region)
	offRim := func(q point) bool { return distance(q, region.At) < region.Radius*(1-1e-9) }
	if region.Radius == 0 || len(corners) < sides || slices.ContainsFunc(corners, offRim) {
		p.fill(colour, corners)
		return
	}
	p.SetColor(colour)
	p.Fill(p.round(region.At, vg.Length(region.Radius)*p.scale))
}

func zoneStyle(zone arena.Zone) figure.Style {
	switch {
	case len(zone.Fitness) > 0 && zone.Weight < 0:
		return penaltyZone
	case zone.Finish || zone.Restart || zone.End:
		return endingZone
	case len(zone.Fitness) == 0:
		return switchZone
	}
	return earningZone
}

// zoneLabel says what a zone does.
func (r floorPlan) zoneLabel(zone arena.Zone) string {
	var acts []string
	switch {
	case len(zone.Fitness) > 0 && zone.Weight < 0:
		acts = append(acts, "costs fitness")
	case len(zone.Fitness) > 0:
		acts = append(acts, "earns fitness")
	case len(zone.SwitchOn)+len(zone.SwitchOff) > 0:
		acts = append(acts, "switches lamps")
	}
	if len(zone.Set)+len(zone.Add) > 0 {
		acts = append(acts, "changes variables")
	}
	forObjects := slices.ContainsFunc(r.World.Objects, func(o arena.Object) bool { return o.Name == zone.For })
	switch {
	case zone.Finish && forObjects:
		acts = append(acts, "removes it")
	case zone.Restart && forObjects:
		acts = append(acts, "restarts it")
	case zone.Finish || zone.End:
		acts = append(acts, "ends the epoch")
	case zone.Restart:
		acts = append(acts, "restarts the robot")
	}
	label := cmp.Or(strings.Join(acts, " and "), "is only measured")
	if zone.AtEnd {
		label += " at the end"
	}
	if r.covers(zone) {
		label += " (everywhere)"
	}
	if forObjects {
		return "for an object: " + label
	}
	if zone.For != "" {
		return zone.For + ": " + label
	}
	return label
}

// covers reports whether the whole arena always lies in a zone.
func (r floorPlan) covers(zone arena.Zone) bool {
	return zone.Round == "" && slices.Equal(r.within(zone.Region), r.outline)
}

// lamps returns those that pictures show.
func (r floorPlan) lamps() []arena.Lamp {
	return slices.DeleteFunc(slices.Clone(r.World.Lamps), func(l arena.Lamp) bool { return l.Hidden })
}

const lampRadius = 4.5

func (p pen) lamp(at point, lit bool) {
	if !lit {
		p.disc(figure.Grey, at, lampRadius)
		return
	}
	p.fill(figure.Faded(figure.Yellow, 0.5), circle(at, float64(2*lampRadius/p.scale)))
	p.disc(figure.Yellow, at, lampRadius)
}

// World returns a plan of a world, with its zones, lamps, objects and starts named.
func World(s arena.Settings, width vg.Length) (figure.Figure, error) {
	r, stage, err := newFloorPlan(s)
	if err != nil {
		return figure.Figure{}, err
	}
	return stage.picture(s.World.Name, r.legend(), width, r.annotate), nil
}

func (r floorPlan) legend() (keys []figure.Key) {
	add := func(label string, style figure.Style) {
		if !slices.ContainsFunc(keys, func(k figure.Key) bool { return k.Label == label }) {
			keys = append(keys, figure.Key{Label: label, Style: style, Bare: style.Marker != nil})
		}
	}
	for _, zone := range r.World.Zones {
		add(r.zoneLabel(zone), zoneStyle(zone))
	}
	for _, l := range r.lamps() {
		if l.Lit {
			add("lamp, on at first", figure.Style{Colour: figure.Yellow, Marker: draw.CircleGlyph{}})
		} else {
			add("lamp, off at first", figure.Style{Colour: figure.Grey, Marker: draw.CircleGlyph{}})
		}
	}
	for _, o := range r.World.Objects {
		if add(objectKey.Label, objectKey.Style); o.Size != (point{}) {
			add("objects start here", objectArea)
		}
	}
	for _, start := range r.World.Starts {
		if g := r.starting(start); hasNoArea(start.Region) {
			add(strings.TrimPrefix(g.name+": start", ": "), startPlace(g))
		} else {
			add(strings.TrimPrefix(g.name+": starts anywhere here", ": "), startArea(g))
		}
	}
	return keys
}

func (r floorPlan) annotate(p pen) {
	var tags tags
	fixed := 0
	for _, start := range r.World.Starts {
		g := r.starting(start)
		radius := g.Diameter / 2
		if hasNoArea(start.Region) {
			p.fill(figure.Faded(figure.White, 0.8), circle(start.At, radius))
			p.line(g.colour, 1.2, closed(circle(start.At, radius))...)
		} else {
			p.fill(startArea(g).Colour, r.within(start.Region))
		}
		if start.Heading != nil {
			p.line(g.colour, 1.2, start.At, towards(start.At, *start.Heading, 1.5*radius))
		}
		if hasNoArea(start.Region) && start.Heading != nil {
			tags.add(strconv.Itoa(fixed), p.at(towards(start.At, *start.Heading+90, radius+float64(8/p.scale))))
			fixed++
		}
	}
	r.annotateObjects(p, &tags)
	r.annotateGroups(p, &tags)
	for _, zone := range r.World.Zones {
		corners := r.within(zone.Region)
		if r.covers(zone) {
			p.StrokeLines(zoneStyle(zone).Line(1.2), p.all(closed(corners)))
		}
		if !hasNoArea(zone.Region) && zone.Round == "" && zone.Name != "" && len(corners) > 0 {
			tags.add(zone.Name, p.at(centre(corners)))
		}
	}
	var bulbs []vg.Rectangle
	for _, l := range r.lamps() {
		p.lamp(l.At, l.Lit)
		half := vg.Point{X: lampRadius, Y: lampRadius}
		bulbs = append(bulbs, vg.Rectangle{Min: p.at(l.At).Sub(half), Max: p.at(l.At).Add(half)})
		tags.add(cmp.Or(l.Name, "lamp"), p.at(l.At).Add(vg.Point{Y: 3.2 * lampRadius}))
	}
	tags.draw(p, bulbs)
}
