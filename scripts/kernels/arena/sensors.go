package main

import "github.com/brood/brood/scripts/internal/lanes"

const rays = 8

// A feed hands readings to the sensory neurons, one after another.
type feed struct{ next *lanes.Var[lanes.Ref] }

func (f feed) add(readings ...lanes.Float) {
	for i, reading := range readings {
		f.next.Get().Skip(i).Field("Reading").Store(reading)
	}
	f.next.Set(f.next.Get().Skip(len(readings)))
}

// A ring has a reading for each ray, in registers as far as they last.
type ring [rays]*lanes.Var[lanes.Float]

// senseRings and senseRest are the halves of Robot.Sense. The noise is left to robots.networks.
func (r robots) senseRings(in feed) {
	r.IfElse(present(r.scene, "Rays"), func() { r.senseAlongRays(in) }, func() {
		r.feedRing("Infrared", r.senseInfrared, in, 2, 2, 2, 2)
		r.feedRing("Ambient", r.senseAmbient, in, 3, 3, 2)
	})
}

func (r robots) senseRest(in feed) {
	camera := r.scene.Field("Camera")
	first := in.next.Get()
	r.IfElse(camera.Field("Rays").Len().Gt(0), func() { r.castPixels(camera, in) }, func() { r.integratePixels(camera, in) })
	r.If(is(r.scene.Field("Dims")), func() { r.dimPixels(camera, first) })
	if r.mates != nil {
		r.If(present(camera, "Pixels"), func() { r.withShades(func(shaded bool) { r.coverPixels(camera, first, shaded) }) })
	}
	r.If(is(camera.Field("Thresholded")), func() { r.threshold(camera, first) })
	r.If(is(r.scene.Field("SensesFloor")), func() { in.add(r.senseFloor()) })
	r.If(is(r.scene.Field("SensesReward")), func() { in.add(r.state.Field("Reward").Load().Clamp(0, 1)) })
	r.senseVariables(in)
	if r.mates != nil { // a lone robot's compasses come last, and stay at 0
		r.Comment("compass")
		r.rangeIfAny(r.mates.lists, "Bearings", func(compass lanes.Ref) {
			r.IfElse(is(compass.Field("Signals")),
				func() { r.senseCompass(in, compass, true) }, func() { r.senseCompass(in, compass, false) })
		})
	}
}

// feedRing reads eight sensors if they are needed, and feeds them singly or as the means of pools of the given sizes.
// The readings are 0 until sense sets them.
func (r robots) feedRing(name string, sense func(readings ring), in feed, pools ...int) {
	use := r.scene.Field(name)
	r.If(is(use.Field("Needed")), func() {
		var readings ring
		for ray := range readings {
			readings[ray] = lanes.NewVar(r.Float(0))
		}
		sense(readings)
		r.Comment("feed a ring")
		r.If(is(use.Field("Each")), func() {
			for _, reading := range readings {
				in.add(reading.Get())
			}
		})
		r.If(is(use.Field("Pooled")), func() { in.add(readings.means(pools)...) })
	})
}

func (readings ring) means(pools []int) (means []lanes.Float) {
	rest := readings[:]
	for _, size := range pools {
		sum := rest[0].Get()
		for _, reading := range rest[1:size] {
			sum = sum.Add(reading.Get())
		}
		means, rest = append(means, sum.Mul(1/float32(size))), rest[size:]
	}
	return means
}

func (r robots) relative(v point) point {
	heading := r.heading()
	return point{heading.dot(v), heading.cross(v)}
}

func (r robots) view(p point) point { return r.relative(p.minus(r.position())) }

// opposites gives the ray that points the other way, for those of the first five that have one.
var opposites = map[int]int{0: 5, 2: 6, 3: 7}

// projectAhead returns a vector's component along each of the first five rays.
func (r robots) projectAhead(v point) [5]lanes.Float {
	a, l, diagonal := v.x.Mul(r.Number("Cos10")), v.y.Mul(r.Number("Sin10")), r.Number("Cos45")
	return [...]lanes.Float{v.y, v.x.Add(v.y).Mul(diagonal), a.Add(l), a.Sub(l), v.x.Sub(v.y).Mul(diagonal)}
}

// withOpposites visits a vector's component along each sensor's ray, given those along the first five.
func withOpposites(components [5]lanes.Float, visit func(ray int, component lanes.Float)) {
	for ray, component := range components {
		visit(ray, component)
		if opposite, ok := opposites[ray]; ok {
			visit(opposite, component.Neg())
		}
	}
}

func (r robots) senseInfrared(readings ring) {
	if r.mates != nil {
		r.withShades(r.infraredOfMates)
	}
	r.IfElse(is(r.scene.Field("Boxed")), func() { r.senseBox(readings) }, func() { r.senseWalls(readings) })
	r.If(is(r.scene.Field("Clearance")), func() {
		closest := readings[0].Get()
		for _, reading := range readings[1:] {
			closest = closest.Max(reading.Get())
		}
		r.state.Field("Closest").Store(closest)
	})
}

// fade returns a reading from u, which is FadeFrom − FadeRate·distance or else 0.
func (r robots) fade(ray lanes.Operand, u, brightness lanes.Float) lanes.Float {
	if r.mates != nil {
		sighting := r.mates.seen.Field("Infrared").At(ray)
		mate := sighting.Field("U").Load()
		u, brightness = mate.Max(u), mate.Gt(u).Select(sighting.Field("Shade").Load(), brightness)
	}
	u = u.Min(1)
	return u.Mul(u).Mul(brightness)
}

func (r robots) senseWalls(readings ring) {
	nearest := func(ray int) lanes.Ref { return r.state.Field("Hits").At(ray).Field("Closeness") }
	for ray := range rays {
		nearest(ray).Store(r.Float(r.Number("Distant")))
	}
	r.Comment("infrared of a bound")
	r.Range(r.scene.Field("Bounds"), r.meetBound)
	r.Comment("infrared of a segment")
	r.nearSegments(r.meetSegment)

	// A ray that has hit nothing has a stale brightness, but multiplies it by 0.
	r.Comment("infrared readings")
	for ray := range rays {
		readings[ray].Set(r.readHit(ray))
	}
}

func (r robots) readHit(ray lanes.Operand) lanes.Float {
	hit := r.state.Field("Hits").At(ray)
	u := r.physics("FadeFrom").Sub(r.physics("FadeRate").Div(hit.Field("Closeness").Load()))
	return r.fade(ray, u.Max(0), hit.Field("Shade").Load())
}

// faceBound returns the vector whose projection on a ray is the ray's closeness to a wall.
// It goes on to the loop's next wall if no lane can see this one.
func (r robots) faceBound(bound lanes.Ref) point {
	d := distance(bound, height(bound, r.position()))
	r.ContinueIf(d.Abs().Lt(number(r.scene, "Sight")).None())
	return r.facing(pointOf(bound, "Normal"), d)
}

// faceSegment is as faceBound.
func (r robots) faceSegment(segment lanes.Ref) point {
	d := away(segment, r.position())
	inSight := d.dot(d).Lt(number(r.scene, "Sight2"))
	r.ContinueIf(inSight.None())
	tangent := pointOf(segment, "Tangent")
	across := tangent.cross(d)
	seen := inSight.And(across.Abs().Gt(r.Number("EdgeOn")))
	facing := r.facing(point{tangent.y, tangent.x.Neg()}, across)
	return point{seen.Keep(facing.x), seen.Keep(facing.y)}
}

func (r robots) meetBound(bound lanes.Ref) { r.meet(bound, r.projectAhead(r.faceBound(bound))) }

func (r robots) meetSegment(segment lanes.Ref) {
	facing := r.faceSegment(segment)
	// A ray and its opposite lie on one line, which passes between the segment's ends or does not.
	from, to := r.projectAhead(r.sides(pointOf(segment, "From"))), r.projectAhead(r.sides(pointOf(segment, "To")))
	closeness := r.projectAhead(facing)
	for ray := range closeness {
		closeness[ray] = from[ray].Mul(to[ray]).Le(0).Keep(closeness[ray])
	}
	r.meet(segment, closeness)
}

func (r robots) brightness(wall lanes.Ref) lanes.Float {
	return number(wall, "Brightness").Mul(r.physics("Dimming"))
}

// meet offers a wall to every ray as its nearest hit, given the closeness along the first five.
func (r robots) meet(wall lanes.Ref, closeness [5]lanes.Float) {
	hits := r.state.Field("Hits")
	r.IfElse(is(r.scene.Field("Varied")), func() {
		brightness := r.brightness(wall)
		withOpposites(closeness, func(ray int, c lanes.Float) { keepNearer(hits.At(ray), c, brightness) })
	}, func() {
		withOpposites(closeness, func(ray int, c lanes.Float) {
			nearest := hits.At(ray).Field("Closeness")
			nearest.Store(c.Max(nearest.Load()))
		})
	})
}

// keepNearer makes a surface a ray's sim.Hit in the lanes where it is the nearest so far.
func keepNearer(hit lanes.Ref, closeness, shade lanes.Float) {
	nearest := hit.Field("Closeness").Load()
	hit.Field("Shade").Store(closeness.Gt(nearest).Select(shade, hit.Field("Shade").Load()))
	hit.Field("Closeness").Store(closeness.Max(nearest))
}

// facing is the vector that Pose.closeness projects.
func (r robots) facing(normal point, distance lanes.Float) point {
	scale := r.Float(1).Div(distance)
	return r.relative(normal).times(scale)
}

// sides is the vector that Pose.sides projects.
func (r robots) sides(p point) point {
	v := r.view(p)
	return point{v.y, v.x.Neg()}
}

// eachLight passes on, for each lamp that shines in some lane, the vector whose projection on a ray is its light.
func (r robots) eachLight(body func(light point)) {
	r.Comment("light of a lamp")
	r.Range(r.scene.Field("Lamps"), func(lamp lanes.Ref) {
		bit := lamp.Field("Bit").BroadcastInt()
		shines := lanes.NewVar(r.state.Field("Lit").LoadInt().And(bit).Eq(bit))
		r.ContinueIf(shines.Get().None())
		r.Comment("shadow")
		r.Range(lamp.Field("Shadows"), func(shadow lanes.Ref) { shines.Set(shines.Get().AndNot(r.inShadow(shadow))) })

		d := pointOf(lamp, "").minus(r.position())
		closeness := r.Float(1).Div(d.dot(d).Max(1).Sqrt())
		bearing := r.relative(d)
		glow := shines.Get().Keep(closeness.Mul(number(lamp, "Reach")).Min(1).Mul(closeness))
		body(bearing.times(glow))
	})
}

func (r robots) senseAmbient(readings ring) {
	r.eachLight(func(from point) {
		var lights [rays]lanes.Float
		for ray, light := range r.projectAhead(from) {
			lights[ray] = light.Max(0)
			if opposite, ok := opposites[ray]; ok {
				lights[opposite] = lights[ray].Sub(light) // exactly max(−light, 0)
			}
		}
		r.IfElse(r.scene.Field("Lamps").Len().Eq(1), func() {
			for ray, light := range lights {
				readings[ray].Set(light)
			}
		}, func() {
			for ray, light := range lights {
				readings[ray].Set(readings[ray].Get().Add(light))
			}
		})
	})
}

func (r robots) inShadow(shadow lanes.Ref) lanes.Mask {
	p := r.position()
	beyond := func(line int) lanes.Mask { return height(shadow.At(line), p).Ge(number(shadow.At(line), "Offset")) }
	return beyond(0).And(beyond(1)).And(beyond(2))
}

func (r robots) senseFloor() lanes.Float {
	topmost := lanes.NewVar(r.Float(1))
	r.Comment("shade of the floor")
	r.Range(r.scene.Field("Floor"), func(shade lanes.Ref) {
		d2, inside := r.locate(shade, r.position())
		brightness := lanes.NewVar(number(shade, "Brightness"))
		r.If(is(shade.Field("Gradient")), func() {
			brightness.Set(brightness.Get().Add(d2.Sqrt().Sub(number(shade, "InnerRadius")).Max(0).Mul(number(shade, "Slope"))))
		})
		topmost.Set(inside.Select(brightness.Get(), topmost.Get()))
	})
	return topmost.Get()
}
