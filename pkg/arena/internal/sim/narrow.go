package sim

import "math/bits"

// This file spares the kernels the robots that have left the arena. In each lane, those that are left move up to
// the first members, in their order, and the kernel runs only as many members as the fullest lane needs.

// narrow lowers the width if no live lane needs all of it.
func (v *vector) narrow() {
	needed := 1
	for live := v.live; live != 0; live &= live - 1 {
		needed = max(needed, bits.OnesCount32(v.epochs[bits.TrailingZeros32(live)].running))
	}
	for live := v.live; live != 0 && needed < v.width; live &= live - 1 {
		if lane := bits.TrailingZeros32(live); v.epochs[lane].running>>needed != 0 {
			v.closeRanks(lane)
		}
	}
	v.width = needed
}

// closeRanks moves the running robots of a lane to its first members.
func (v *vector) closeRanks(lane int) {
	e, members, to := &v.epochs[lane], v.teams.Members, 0
	for running := e.running; running != 0; running, to = running&(running-1), to+1 {
		if from := bits.TrailingZeros32(running); from != to {
			members[to].take(lane, &members[from])
			e.robots[to] = e.robots[from]
		}
	}
	e.running = 1<<to - 1
}

// take moves a robot from another member, with all that lasts from cycle to cycle. Their physics are the same.
func (m *Member) take(lane int, from *Member) {
	lane %= Lanes // spares the bounds checks
	move := func(to, from *Vector) { to[lane] = from[lane] }
	a, b := m.Robots, from.Robots
	a.X[lane], a.Y[lane], a.Cos[lane], a.Sin[lane] = b.X[lane], b.Y[lane], b.Cos[lane], b.Sin[lane]
	a.Lit[lane], a.Noise[lane], a.Reached[lane] = b.Lit[lane], b.Noise[lane], b.Reached[lane]
	move(&a.StartX, &b.StartX)
	move(&a.StartY, &b.StartY)
	move(&a.StartCos, &b.StartCos)
	move(&a.StartSin, &b.StartSin)
	move(&a.Earned, &b.Earned)
	move(&a.Once, &b.Once)
	move(&a.Reward, &b.Reward)
	move(&a.Distance, &b.Distance)
	move(&a.Collisions, &b.Collisions)
	for i := range m.Scene.Variables {
		move(&a.Variables[i], &b.Variables[i])
	}
	move(&m.Own.Scatter, &from.Own.Scatter)
	move(&m.Own.NextSignal, &from.Own.NextSignal)
	m.Own.Running[lane], from.Own.Running[lane] = 1, 0
	m.Networks.TakeMemory(lane, from.Networks)
}

// refills reports whether free lanes should take new epochs, which need the full width. They wait while
// a greater share of the members is spared than of the lanes is idle.
func (v *vector) refills() bool {
	idle, spared := Lanes-bits.OnesCount32(v.live), len(v.sources)-v.width
	return idle*len(v.sources) >= spared*Lanes
}
