package drawing

import (
	"fmt"
	"image/color"
	"math"
	"slices"
)

// A Clip is a film as the report's player reads it. Lengths are in parts of the backdrop's width,
// from its top left corner, and each list has an item for each frame.
type Clip struct {
	// Parts is the number of length units in the width.
	Parts int `json:"parts"`
	// Step is the time between frames, and Length that of the whole, in seconds.
	Step    float64      `json:"step"`
	Length  float64      `json:"length"`
	Bodies  []clipBody   `json:"bodies"`
	Room    [][2]int     `json:"room,omitempty"` // its corners, if there are rings to cut off at the walls
	Lamps   []clipLamp   `json:"lamps,omitempty"`
	Meters  []clipMeter  `json:"meters,omitempty"`
	Weights *clipWeights `json:"weights,omitempty"`
	// Status has a text for each frame at which it changes.
	Status map[int]string `json:"status"`
}

type clipBody struct {
	Radius      int    `json:"radius"`
	Fill        string `json:"fill"`
	Ink         string `json:"ink"`
	TrailColour string `json:"trailColour"`
	Label       string `json:"label,omitempty"`
	Trail       int    `json:"trail"`
	Gone        int    `json:"gone,omitempty"`
	X           []int  `json:"x"`
	Y           []int  `json:"y"`
	Headings    []int  `json:"headings,omitempty"`
	// Cuts are the frames at which it has jumped, so that its trail begins anew.
	Cuts  []int      `json:"cuts,omitempty"`
	Rings []clipRing `json:"rings,omitempty"`
	// These are in 255ths.
	Signal    []byte   `json:"signal,omitempty"`
	Variables [][]byte `json:"variables,omitempty"`
}

// A clipRing's corners are counted from its body's centre.
type clipRing struct {
	Colour  string   `json:"colour"`
	Corners [][2]int `json:"corners"`
}

type clipLamp struct {
	X   int    `json:"x"`
	Y   int    `json:"y"`
	Lit []byte `json:"lit"`
}

// A clipMeter's values are in 255ths.
type clipMeter struct {
	Name   string  `json:"name"`
	Zero   float64 `json:"zero"`
	Values []byte  `json:"values"`
}

// clipParts keeps a coordinate to three digits, which is still finer than a screen's pixels.
const clipParts = 999

// Clip samples the film, with at most maxFrames in all and ten a second.
func (f Film) Clip(maxFrames int) Clip {
	stride := f.stride(maxFrames, 10)
	frames := f.sample(stride)
	parts := func(length float64) int { return int(math.Round(length / f.Stage.size(0) * clipParts)) }
	across := func(p point) int { return parts(p[0] - f.Stage.low[0]) }
	down := func(p point) int { return parts(f.Stage.high[1] - p[1]) }

	c := Clip{Parts: clipParts, Step: f.step * float64(stride), Length: f.step * float64(f.Frames()-1), Status: map[int]string{}}
	for _, b := range f.bodies {
		sampled := clipBody{
			Radius: parts(b.radius), Fill: css(b.fill), Ink: css(b.ink), TrailColour: css(b.trailColour), Label: b.label, Trail: (b.trail + stride - 1) / stride,
			Gone: (b.gone + stride - 1) / stride, X: pick(b.track, frames, across), Y: pick(b.track, frames, down),
			Headings: pick(b.headings, frames, func(degrees float64) int { return int(math.Round(degrees)) }),
			Signal:   pick(b.signal, frames, toByte),
		}
		for _, values := range b.variables {
			sampled.Variables = append(sampled.Variables, pick(values, frames, toByte))
		}
		for _, r := range b.rings {
			outline := clipRing{Colour: css(r.style.Colour)}
			for _, corner := range r.corners {
				outline.Corners = append(outline.Corners, [2]int{parts(corner[0]), -parts(corner[1])})
			}
			sampled.Rings = append(sampled.Rings, outline)
		}
		for _, cut := range f.cuts {
			sampled.Cuts = append(sampled.Cuts, (cut+stride-1)/stride)
		}
		for _, l := range b.legs { // a film with cuts has no legs
			sampled.Cuts = append(sampled.Cuts, (l.from+stride-1)/stride)
		}
		c.Bodies = append(c.Bodies, sampled)
	}
	if slices.ContainsFunc(f.bodies, func(b body) bool { return b.rings != nil }) {
		for _, corner := range f.Stage.room {
			c.Room = append(c.Room, [2]int{across(corner), down(corner)})
		}
	}
	for _, l := range f.lamps {
		c.Lamps = append(c.Lamps, clipLamp{across(l.at), down(l.at), pick(l.lit, frames, func(lit bool) byte {
			if lit {
				return 1
			}
			return 0
		})})
	}
	for _, m := range f.meters {
		c.Meters = append(c.Meters, clipMeter{m.name, m.zero, pick(m.values, frames, toByte)})
	}
	if f.learning != nil {
		c.Weights = sampleWeights(*f.learning, frames)
	}
	last := ""
	for i, frame := range frames {
		if status := f.status(frame); status != last {
			c.Status[i], last = status, status
		}
	}
	return c
}

// pick converts the values at some frames, if there are any values.
func pick[T, U any](values []T, frames []int, convert func(T) U) (picked []U) {
	if values == nil {
		return nil
	}
	for _, frame := range frames {
		picked = append(picked, convert(values[frame]))
	}
	return picked
}

func toByte(share float32) byte { return byte(share*0xff + 0.5) }

func css(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x%02x", c.R, c.G, c.B, c.A) }
