// Package sim implements the arena's model twice: as plain Go, one epoch at a time, and as vector
// kernels that run an epoch in each lane. The plain model is the specification. Its order of
// operations is the contract that scripts/kernels/arena follows, file for file.
//
// Each product is converted before it is added, which stops the compiler from fusing the two.
package sim

import "math"

// A Pose is the robot's centre, and the unit vector of its heading.
type Pose struct{ X, Y, Cos, Sin float32 }

// An EpochStart holds an epoch's random draws.
type EpochStart struct {
	Pose
	Physics Physics // only if the scene's are Drawn
	Lit     uint32  // a bit for each lamp
	Noise   uint32  // the state of the sensors' and the motors' noise, which is odd
	Weights uint64  // the seed of a plastic network
	Toggles uint64  // the seed of the cycles at which lamps toggle
}

// An Outcome is where an epoch has got to, and what it has added up.
type Outcome struct {
	Pose
	Lit                  uint32
	Earned               float32 // Σ f(c)
	Once                 float32 // what zones that finish or restart have given
	Distance, Collisions float32 // only if the scene has an Odometer
	Reached              uint32  // the Measure bits of the zones that have acted
	Scatter              float32 // Σ (1 − cohesion)
	Variables            [MaxVariables]float32
	Cycles               int
}

// An Ending is how an epoch ended.
type Ending struct {
	Robots []Outcome
	Field  *Field // nil if no scene has objects
}

// A Robot is one of a Team. In each cycle it senses, its controller sets its motors, and the team drives.
type Robot struct {
	Outcome
	disc
	Left, Right float32 // the activations of the motor neurons
	Signal      float32 // the activation of the signal's neuron

	// Of the last cycle.
	Inputs                     []float32
	EarnedInCycle, OnceInCycle float32
	Touched, Restarted         bool

	start   Pose
	timer   lampTimer
	noise   uint32
	physics *Physics
	closest float32 // the highest infrared reading

	// What one pass over the team leaves for the next.
	scatter float32
	acts    bool // the zone whose turn it is
	d2      float32
}

// Ended reports whether a collision, a zone or a variable has ended the epoch.
func (r *Robot) Ended() bool { return r.ended }

// wheels returns the wheels' speeds, in [−½, ½].
func (r *Robot) wheels() (left, right float32) { return r.Left - 0.5, r.Right - 0.5 }

// drawNoise returns the next uniform number from −2³¹·scale to 2³¹·scale.
func (r *Robot) drawNoise(scale float32) float32 {
	r.noise *= NoiseMultiplier
	return float32(float32(int32(r.noise)) * scale)
}

// propose turns the robot by its wheels, with their noise, and finds its next place.
func (r *Robot) propose() {
	left, right := r.wheels()
	if r.scene.Slips {
		left += r.drawNoise(r.physics.MotorNoise)
		right += r.drawNoise(r.physics.MotorNoise)
	}
	r.turn(float32((right - left) * r.physics.Turn))
	r.advance(float32((left + right) * r.physics.Step))
}

// settle moves the robot to its next place, unless another robot wants that too.
func (r *Robot) settle() {
	from := r.Pose
	if r.contested(AnyRobot) {
		r.Touched = true
	} else {
		r.X, r.Y = r.nextX, r.nextY
	}
	if r.scene.Odometer {
		dx, dy := r.X-from.X, r.Y-from.Y
		if r.Distance += sqrt(dot(dx, dy, dx, dy)); r.Touched {
			r.Collisions++
		}
	}
	r.Cycles, r.ended = r.Cycles+1, r.Touched && r.scene.Ends
	r.EarnedInCycle, r.OnceInCycle, r.Restarted = 0, 0, false
	r.shown = r.Signal * r.scene.Mates.SignalGain
	r.drift()
}

// turn rotates the heading by Taylor's series, and takes one step of Newton's towards unit length.
func (r *Robot) turn(angle float32) {
	q := float32(angle * angle)
	series := func(a, b, c float32) float32 { return float32((float32((float32(q*c)+b)*q)+a)*q) + 1 }
	c := series(-1.0/2, 1.0/24, -1.0/720)
	s := float32(series(-1.0/6, 1.0/120, -1.0/5040) * angle)
	cos, sin := cross(r.Cos, r.Sin, s, c), dot(r.Cos, r.Sin, s, c)
	unit := 1.5 - float32(dot(cos, sin, cos, sin)*0.5)
	r.Cos, r.Sin = float32(cos*unit), float32(sin*unit)
}

// advance finds the robot's next place, a step along its heading. The other robots push it back out, and then
// each wall in turn. If that does not leave it clear of them all, as in a sharp corner, it stays where it was.
func (r *Robot) advance(distance float32) {
	x, y, metMate := r.pushFrom(AnyRobot, r.X+float32(r.Cos*distance), r.Y+float32(r.Sin*distance))
	x, y, metWall := r.pushBack(x, y)
	if r.Touched = metMate || metWall; r.Touched && (r.scene.Stops || r.jammed(x, y) || r.occupied(AnyRobot, x, y)) {
		x, y = r.X, r.Y
	}
	r.nextX, r.nextY = x, y
}

// locate returns the squared distance of a point from the region's centre, and whether it is inside.
func (g *Region) locate(x, y float32) (d2 float32, inside bool) {
	dx, dy := x-g.X, y-g.Y
	d2 = dot(dx, dy, dx, dy)
	if g.Rectangle {
		return d2, abs(dx) <= g.HalfWidth && abs(dy) <= g.HalfHeight
	}
	return d2, d2 <= g.Radius2
}

// height returns how far along the line's normal a point is.
func (l *Line) height(x, y float32) float32 { return dot(l.NormalX, l.NormalY, x, y) }

// depth returns how far along the normal a disc at a point reaches into either wall.
func (b *Bound) depth(x, y float32) float32 {
	height := b.height(x, y)
	return height - clamp(height, b.Low, b.High)
}

// distance returns how far along the normal it is from a point to the nearer wall.
func (b *Bound) distance(x, y float32) float32 {
	height := b.height(x, y)
	if height < b.Middle {
		return b.Opposite - height
	}
	return b.Offset - height
}

// away returns the vector to a point from the nearest one of the segment.
func (g *Segment) away(x, y float32) (dx, dy float32) {
	dx, dy = x-g.FromX, y-g.FromY
	along := clamp(dot(g.TangentX, g.TangentY, dx, dy), 0, g.Length)
	return dx - float32(g.TangentX*along), dy - float32(g.TangentY*along)
}

func dot(ax, ay, bx, by float32) float32   { return float32(ax*bx) + float32(ay*by) }
func cross(ax, ay, bx, by float32) float32 { return float32(ax*by) - float32(ay*bx) }
func clamp(x, low, high float32) float32   { return min(max(x, low), high) }
func sqrt(x float32) float32               { return float32(math.Sqrt(float64(x))) }
func abs(x float32) float32                { return float32(math.Abs(float64(x))) }
