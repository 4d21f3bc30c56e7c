package sim

import "slices"

// Sense toggles the lamps that are due, and returns the network's inputs: infrared, ambient light, camera,
// floor, reward and neighbours, pooled, with noise, and held to [0, 1]. The next call reuses the slice.
func (r *Robot) Sense() []float32 {
	s, in := r.scene, r.Inputs[:0]
	r.Lit ^= r.timer.due(s, r.Cycles)
	if s.Infrared.Needed {
		r.infrared = r.senseInfrared()
	}
	switch v := &r.infrared; {
	case s.Infrared.Each:
		in = append(in, v[:]...)
	case s.Infrared.Pooled:
		in = append(in, (v[0]+v[1])*0.5, (v[2]+v[3])*0.5, (v[4]+v[5])*0.5, (v[6]+v[7])*0.5)
	}
	if s.Ambient.Needed {
		if v := r.senseAmbient(); s.Ambient.Each {
			in = append(in, v[:]...)
		} else {
			in = append(in, (v[0]+v[1]+v[2])*(1.0/3), (v[3]+v[4]+v[5])*(1.0/3), (v[6]+v[7])*0.5)
		}
	}
	if len(s.Camera.Pixels) > 0 {
		in = r.senseCamera(in)
	}
	if s.SensesFloor {
		in = append(in, r.senseFloor())
	}
	if s.SensesReward {
		in = append(in, clamp(r.EarnedInCycle+r.OnceInCycle, 0, 1))
	}
	if len(s.Mates.Sectors) > 0 {
		in = r.senseNeighbours(in)
	}
	for i, reading := range in {
		r.noise *= NoiseMultiplier
		in[i] = clamp(reading+float32(float32(int32(r.noise))*s.Noise), 0, 1)
	}
	r.Inputs = in
	return in
}

// relative turns a vector of the world into the robot's frame.
func (p *Pose) relative(x, y float32) (ahead, left float32) {
	return dot(p.Cos, p.Sin, x, y), cross(p.Cos, p.Sin, x, y)
}

// view returns where a point of the world is in the robot's frame.
func (p *Pose) view(x, y float32) (ahead, left float32) { return p.relative(x-p.X, y-p.Y) }

// project returns a vector's component along each sensor's ray. The rays go clockwise from the
// robot's left: 90°, 45°, 10°, −10°, −45°, −90°, −170°, 170°.
func project(ahead, left float32) [Rays]float32 {
	a, l := float32(ahead*Cos10), float32(left*Sin10)
	return [Rays]float32{
		left, float32((ahead + left) * Cos45), a + l, a - l, float32((ahead - left) * Cos45), -left, -(a + l), -(a - l),
	}
}

// senseInfrared reads u² × brightness, where u falls from 1 to 0 over the sensor's range.
//
// A ray meets a line at a closeness, or 1/distance, of (normal·ray)/(distance to the line).
// That costs one division a wall, and the nearest hit is the one with the greatest closeness.
func (r *Robot) senseInfrared() (readings [Rays]float32) {
	s := r.scene
	var nearest, brightness [Rays]float32
	for k := range nearest {
		nearest[k] = Distant
	}
	for i := range s.Bounds {
		b := &s.Bounds[i]
		for k, closeness := range r.closeness(b.NormalX, b.NormalY, b.distance(r.X, r.Y)) {
			if closeness > nearest[k] {
				nearest[k], brightness[k] = closeness, b.Brightness
			}
		}
	}
	for i := range s.Segments {
		g := &s.Segments[i]
		dx, dy := g.away(r.X, r.Y)
		distance := cross(g.TangentX, g.TangentY, dx, dy)
		if dot(dx, dy, dx, dy) >= s.Sight2 || abs(distance) <= EdgeOn {
			continue
		}
		from, to := r.sides(g.FromX, g.FromY), r.sides(g.ToX, g.ToY)
		for k, closeness := range r.closeness(g.TangentY, -g.TangentX, distance) {
			if closeness > nearest[k] && from[k]*to[k] <= 0 {
				nearest[k], brightness[k] = closeness, g.Brightness
			}
		}
	}
	var mates [Rays]float32
	if s.Mates.Count > 0 {
		mates = r.infraredOfMates()
	}
	for k := range readings {
		u := s.FadeFrom - s.FadeRate/nearest[k]
		if mates[k] > u { // robots are white to infrared
			u, brightness[k] = mates[k], 1
		}
		u = clamp(u, 0, 1)
		readings[k] = float32(u * u * brightness[k])
	}
	return readings
}

// closeness is that of each ray to the line that lies at a distance along a normal.
func (p *Pose) closeness(normalX, normalY, distance float32) [Rays]float32 {
	ahead, left := p.relative(normalX, normalY)
	scale := 1 / distance
	return project(float32(ahead*scale), float32(left*scale))
}

// sides returns how far to the left of each ray's line a point is.
func (p *Pose) sides(x, y float32) [Rays]float32 {
	ahead, left := p.view(x, y)
	return project(left, -ahead)
}

// senseAmbient sums max(0, cos(angle to lamp)) × min(1, reach/distance) over the lamps that shine on the robot.
func (r *Robot) senseAmbient() (readings [Rays]float32) {
	for i := range r.scene.Lamps {
		l := &r.scene.Lamps[i]
		if r.Lit&l.Bit == 0 || slices.ContainsFunc(l.Shadows, r.inShadow) {
			continue
		}
		dx, dy := l.X-r.X, l.Y-r.Y
		closeness := 1 / sqrt(max(dot(dx, dy, dx, dy), 1))
		glow := float32(min(float32(closeness*l.Reach), 1) * closeness)
		ahead, left := r.relative(dx, dy)
		for k, light := range project(float32(ahead*glow), float32(left*glow)) {
			readings[k] += max(light, 0)
		}
	}
	return readings
}

func (p *Pose) inShadow(s Shadow) bool {
	return !slices.ContainsFunc(s[:], func(l Line) bool { return l.height(p.X, p.Y) < l.Offset })
}

// senseFloor reads the topmost shade under the robot's centre.
func (r *Robot) senseFloor() float32 {
	brightness := float32(1)
	for i := range r.scene.Floor {
		shade := &r.scene.Floor[i]
		if d2, inside := shade.locate(r.X, r.Y); inside {
			brightness = shade.Brightness
			if shade.Gradient {
				brightness += float32(max(sqrt(d2)-shade.InnerRadius, 0) * shade.Slope)
			}
		}
	}
	return brightness
}
