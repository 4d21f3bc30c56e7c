package drawing

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/brood/brood/cli/internal/present/figure"
)

// A body is a robot, an object or a ball. Its lists have an item for each frame.
type body struct {
	radius      float64
	fill, ink   color.NRGBA
	track       []point
	headings    []float64 // in degrees; nil for a body without a front
	label       string
	trail       int // how many frames of its track show behind it, in trailColour
	trailColour color.NRGBA
	legs        []leg // nil for a body that is never put back at its start
	gone        int   // the frame from which others may pass through it, or 0
	rings       []ring
	signal      []float32   // shown as a halo; nil for a body without one
	variables   [][]float32 // a list for each, shown as a bar
}

var signalColour, variableColour = figure.Orange, figure.Green

// haloSize is the radius of a signal's halo, in the body's radii.
const haloSize = 1.7

// labelRoom is how far from the centre a label reaches, in the body's radii.
const labelRoom = 0.62

// stress returns the values that set the width of the body's path: its first variable, or else its signal.
func (b body) stress() []float32 {
	if len(b.variables) > 0 {
		return b.variables[0]
	}
	return b.signal
}

// pathWidths is the number of widths that a path can have. Few of them keep a picture's file small.
const pathWidths = 5

// drawPath draws the track from one frame to another, with its width changed by some points.
func (b body) drawPath(p pen, colour color.Color, extra vg.Length, from, to int) {
	stress := b.stress()
	width := func(frame int) vg.Length {
		if stress == nil {
			return 1
		}
		return vg.Length(0.7 + 0.5*math.Round(float64(stress[frame])*(pathWidths-1)))
	}
	for from < to {
		end := from + 1
		for end < to && width(end+1) == width(end) {
			end++
		}
		p.line(colour, width(end)+extra, b.track[from:end+1]...)
		from = end
	}
}

// drawTrail draws where the body has been up to a frame, from no earlier than since.
func (b body) drawTrail(p pen, since, frame int) {
	if b.legs != nil {
		b.drawLegs(p, frame)
	} else if b.trail > 0 {
		from := max(since, frame-b.trail)
		b.drawPath(p, figure.Faded(figure.White, 0.7), 1, from, frame)
		b.drawPath(p, b.trailColour, 0, from, frame)
		p.DrawGlyphNoClip(draw.GlyphStyle{Color: b.trailColour, Radius: 2, Shape: draw.CircleGlyph{}}, p.at(b.track[from]))
	}
}

func (b body) isGone(frame int) bool { return b.gone > 0 && frame >= b.gone }

// drawAround draws what lies under all bodies: this one's zones, as far as they are in the room, and its signal.
func (b body) drawAround(p pen, frame int, room []point) {
	if b.isGone(frame) {
		return
	}
	at := b.track[frame]
	for _, r := range b.rings {
		corners := make([]point, len(r.corners))
		for i, corner := range r.corners {
			corners[i] = point{at[0] + corner[0], at[1] + corner[1]}
		}
		for _, part := range partsWithin(corners, room) {
			p.StrokeLines(r.style.Line(1.2), p.all(part))
		}
	}
	if b.signal != nil {
		p.SetColor(figure.Faded(signalColour, 0.8*float64(b.signal[frame])))
		p.Fill(p.round(at, haloSize*b.pageRadius(p)))
	}
}

func (b body) pageRadius(p pen) vg.Length { return max(2, vg.Length(b.radius)*p.scale) }

func (b body) draw(p pen, frame int) {
	at, radius := b.track[frame], b.pageRadius(p)
	if b.isGone(frame) {
		b.fill, b.ink = figure.Faded(figure.White, 0.55), figure.Ink
	}
	p.disc(b.fill, at, radius)
	if b.headings != nil {
		from := at
		if b.label != "" {
			from = towards(at, b.headings[frame], labelRoom*b.radius)
		}
		p.line(b.ink, 1.2, from, towards(at, b.headings[frame], b.radius))
	}
	if b.label != "" {
		style := figure.Text(min(1.15*radius, figure.Large), draw.XCenter)
		style.Color = b.ink
		p.FillText(style, p.at(at), b.label)
	}
}

// drawVariables draws a bar for each under the body, or over it where the stage ends.
func (b body) drawVariables(p pen, frame int) {
	const height, pitch vg.Length = 2.5, 3.5
	radius, all := b.pageRadius(p), pitch*vg.Length(len(b.variables))
	top := p.at(b.track[frame]).Sub(vg.Point{X: radius, Y: radius + 1})
	if top.Y-all < p.Min.Y {
		top.Y += 2*radius + 1 + all
	}
	for _, values := range b.variables {
		bar := func(share float32) vg.Path {
			return vg.Rectangle{Min: top.Sub(vg.Point{Y: height}), Max: top.Add(vg.Point{X: 2 * radius * vg.Length(share)})}.Path()
		}
		p.SetColor(figure.White)
		p.Fill(bar(1))
		p.SetColor(variableColour)
		p.Fill(bar(values[frame]))
		p.SetLineStyle(draw.LineStyle{Color: figure.Ink, Width: 0.4})
		p.Stroke(bar(1))
		top.Y -= pitch
	}
}
