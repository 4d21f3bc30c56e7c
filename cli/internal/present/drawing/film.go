package drawing

import (
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/brood/brood/cli/internal/analysis/replay"
	"github.com/brood/brood/cli/internal/present/figure"
)

// A Film is an epoch or a game, frame by frame. Frame 0 is the start.
type Film struct {
	Stage *Stage
	// Ending is the frame that a picture shows by default: the last of an epoch, or that before a game's first goal.
	Ending int
	// step is the time between frames, in seconds.
	step   float64
	bodies []body // the robots come first
	// grouped says that the robots have the colours of their groups.
	grouped bool
	lamps   []lamp
	meters  []meter
	legend  []figure.Key
	// learning is nil unless the player is to show the weights.
	learning *replay.Learning
	// cuts are the frames at which a body is moved to a new place, so that trails start again.
	cuts   []int
	status func(frame int) string
}

type lamp struct {
	at  point
	lit []bool
}

// A meter is a sensor, an output or a variable, whose values lie in [0, 1] and rest at its zero.
type meter struct {
	name   string
	zero   float64
	values []float32
}

// Narrow is the width of a picture in a row of several.
const Narrow vg.Length = 220

// Frames returns the length of the film.
func (f Film) Frames() int { return len(f.bodies[0].track) }

// Frame returns the last frame at or before a time.
func (f Film) Frame(seconds float64) int { return int(min(seconds/f.step+1e-9, float64(f.Frames()-1))) }

// Still returns a picture of one frame, with the whole paths since the start, or the last kick-off.
func (f Film) Still(title string, width vg.Length, frame int) figure.Figure {
	f.bodies = slices.Clone(f.bodies)
	for i := range f.bodies {
		f.bodies[i].trail *= f.Frames()
	}
	return f.Stage.picture(title, f.legend, width, func(p pen) { f.draw(p, frame) })
}

func (f Film) draw(p pen, frame int) {
	since := 0
	for _, cut := range f.cuts {
		if cut <= frame {
			since = cut
		}
	}
	for _, b := range f.bodies {
		b.drawTrail(p, since, frame)
	}
	for _, b := range f.bodies {
		b.drawAround(p, frame, f.Stage.room)
	}
	for _, l := range f.lamps {
		p.lamp(l.at, l.lit[frame])
	}
	for _, b := range slices.Backward(f.bodies) { // robots drive over the objects that are gone
		b.draw(p, frame)
	}
	for _, b := range f.bodies {
		b.drawVariables(p, frame)
	}
}

// stride returns the smallest step between frames that keeps to maxFrames in all, and to perSecond.
func (f Film) stride(maxFrames int, perSecond float64) int {
	return max(1+(f.Frames()-1)/maxFrames, int(1/(perSecond*f.step)+1e-9))
}

// sample returns the frames that are a stride apart, and the last.
func (f Film) sample(stride int) (frames []int) {
	for frame := 0; frame < f.Frames()-1; frame += stride {
		frames = append(frames, frame)
	}
	return append(frames, f.Frames()-1)
}
