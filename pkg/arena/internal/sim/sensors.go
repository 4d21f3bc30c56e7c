package sim

import (
	"cmp"
	"slices"
)

// Sense toggles the lamps that are due, and returns the network's inputs: infrared, ambient light, camera,
// floor, reward, variables and compasses, pooled, with noise, and held to [0, 1]. The next call reuses the slice.
func (r *Robot) Sense() []float32 {
	s, in := r.scene, r.Inputs[:0]
	r.Lit ^= r.timer.due(s, r.Cycles)
	if s.Infrared.Needed {
		readings := r.senseInfrared()
		in, r.closest = s.Infrared.pool(in, &readings), slices.Max(readings[:s.rayCount()])
	}
	if s.Ambient.Needed {
		readings := r.senseAmbient()
		in = s.Ambient.pool(in, &readings)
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
	for i, v := range s.Variables {
		if v.Sensed {
			in = append(in, r.Variables[i])
		}
	}
	for i := range s.Mates.Compasses {
		in = r.senseCompass(in, &s.Mates.Compasses[i])
	}
	for i, reading := range in {
		in[i] = clamp(reading+r.drawNoise(r.physics.SensorNoise), 0, 1)
	}
	r.Inputs = in
	return in
}

// byRay has a number for each of the scene's rays, and zeros after them.
type byRay [MaxRays]float32

func (s *Scene) rayCount() int { return cmp.Or(len(s.Rays), Rays) }

// pool appends the ring's inputs.
func (g *Ring) pool(in []float32, readings *byRay) []float32 {
	for _, p := range g.Pools {
		var sum float32
		for _, ray := range p.Rays {
			sum += readings[ray]
		}
		in = append(in, float32(sum*p.Scale))
	}
	return in
}

// relative turns a vector of the world into the robot's frame.
func (p *Pose) relative(x, y float32) (ahead, left float32) {
	return dot(p.Cos, p.Sin, x, y), cross(p.Cos, p.Sin, x, y)
}

// view returns where a point of the world is in the robot's frame.
func (p *Pose) view(x, y float32) (ahead, left float32) { return p.relative(x-p.X, y-p.Y) }

// project returns a vector's component along each sensor's ray, in a buffer. A Khepera's go clockwise from its
// left: 90°, 45°, 10°, −10°, −45°, −90°, −170°, 170°. Their symmetry saves most of the products.
func (s *Scene) project(along *byRay, ahead, left float32) []float32 {
	if len(s.Rays) > 0 {
		for k, ray := range s.Rays {
			along[k] = dot(ahead, left, ray.X, ray.Y)
		}
		return along[:len(s.Rays)]
	}
	a, l := float32(ahead*Cos10), float32(left*Sin10)
	along[0], along[1], along[2], along[3] = left, float32((ahead+left)*Cos45), a+l, a-l
	along[4], along[5], along[6], along[7] = float32((ahead-left)*Cos45), -left, -(a + l), -(a - l)
	return along[:Rays]
}

// senseInfrared reads u² × brightness, where u falls from 1 to 0 over the sensor's range.
//
// A ray meets a line at a closeness, or 1/distance, of (normal·ray)/(distance to the line).
// That costs one division a wall, and the nearest hit is the one with the greatest closeness.
func (r *Robot) senseInfrared() (readings byRay) {
	s := r.scene
	var nearest, brightness, buffer, fromBuffer, toBuffer byRay
	for k := range nearest {
		nearest[k] = Distant
	}
	for i := range s.Bounds {
		b := &s.Bounds[i]
		for k, closeness := range r.closeness(&buffer, b.NormalX, b.NormalY, b.distance(r.X, r.Y)) {
			if closeness > nearest[k] {
				nearest[k], brightness[k] = closeness, b.Brightness
			}
		}
	}
	for _, i := range s.Grid.near(&r.Pose) {
		g := &s.Segments[i]
		dx, dy := g.away(r.X, r.Y)
		distance := cross(g.TangentX, g.TangentY, dx, dy)
		if dot(dx, dy, dx, dy) >= s.Sight2 || abs(distance) <= EdgeOn {
			continue
		}
		from, to := r.sides(&fromBuffer, g.FromX, g.FromY), r.sides(&toBuffer, g.ToX, g.ToY)
		for k, closeness := range r.closeness(&buffer, g.TangentY, -g.TangentX, distance) {
			if closeness > nearest[k] && from[k]*to[k] <= 0 {
				nearest[k], brightness[k] = closeness, g.Brightness
			}
		}
	}
	var mates, shades byRay
	if s.Mates.Count > 0 {
		mates, shades = r.infraredOfMates()
	}
	for k := range s.rayCount() {
		u := r.physics.FadeFrom - r.physics.FadeRate/nearest[k]
		brightness[k] = float32(brightness[k] * r.physics.Dimming)
		if mates[k] > u {
			u, brightness[k] = mates[k], shades[k]
		}
		u = clamp(u, 0, 1)
		readings[k] = float32(u * u * brightness[k])
	}
	return readings
}

// closeness is that of each ray to the line that lies at a distance along a normal.
func (r *Robot) closeness(buffer *byRay, normalX, normalY, distance float32) []float32 {
	ahead, left := r.relative(normalX, normalY)
	scale := 1 / distance
	return r.scene.project(buffer, float32(ahead*scale), float32(left*scale))
}

// sides returns how far to the left of each ray's line a point is.
func (r *Robot) sides(buffer *byRay, x, y float32) []float32 {
	ahead, left := r.view(x, y)
	return r.scene.project(buffer, left, -ahead)
}

// senseAmbient sums max(0, cos(angle to lamp)) × min(1, reach/distance) over the lamps that shine on the robot.
func (r *Robot) senseAmbient() (readings byRay) {
	var buffer byRay
	for i := range r.scene.Lamps {
		l := &r.scene.Lamps[i]
		if r.Lit&l.Bit == 0 || slices.ContainsFunc(l.Shadows, r.inShadow) {
			continue
		}
		dx, dy := l.X-r.X, l.Y-r.Y
		closeness := 1 / sqrt(max(dot(dx, dy, dx, dy), 1))
		glow := float32(min(float32(closeness*l.Reach), 1) * closeness)
		ahead, left := r.relative(dx, dy)
		for k, light := range r.scene.project(&buffer, float32(ahead*glow), float32(left*glow)) {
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
