package main

import "github.com/brood/brood/scripts/internal/lanes"

// This file is the infrared and the ambient light of a robot whose sensors point other ways than a Khepera's.
// It loops over the rays and keeps their numbers in memory, where sensors.go unrolls eight in registers.

func (r robots) senseAlongRays(in feed) {
	for _, ring := range []struct {
		name  string
		sense func()
	}{{"Infrared", r.infraredAlongRays}, {"Ambient", r.ambientAlongRays}} {
		use := r.scene.Field(ring.name)
		r.If(is(use.Field("Needed")), func() {
			ring.sense()
			r.Comment("pool")
			r.Range(use.Field("Pools"), func(pool lanes.Ref) {
				sum := lanes.NewVar(r.Float(0))
				r.Range(pool.Field("Rays"), func(ray lanes.Ref) { sum.Set(sum.Get().Add(r.reading(ray.Scalar()).Load())) })
				in.add(sum.Get().Mul(number(pool, "Scale")))
			})
		})
	}
}

func (r robots) reading(ray lanes.Scalar) lanes.Ref { return r.state.Field("Readings").At(ray) }

// eachRay passes on the direction of each ray, with its element of an array.
func (r robots) eachRay(array lanes.Ref, body func(direction point, element lanes.Ref)) {
	element := lanes.NewVar(array.At(0))
	r.Range(r.scene.Field("Rays"), func(ray lanes.Ref) {
		body(pointOf(ray, ""), element.Get())
		advance(element, 1)
	})
}

func (r robots) infraredAlongRays() {
	if r.mates != nil {
		r.matesAlongRays()
	}
	hits := r.state.Field("Hits")
	r.eachRay(hits, func(_ point, hit lanes.Ref) { hit.Field("Closeness").Store(r.Float(r.Number("Distant"))) })
	r.Comment("rays to a bound")
	r.Range(r.scene.Field("Bounds"), func(bound lanes.Ref) {
		facing, brightness := r.faceBound(bound), r.brightness(bound)
		r.eachRay(hits, func(ray point, hit lanes.Ref) { keepNearer(hit, facing.dot(ray), brightness) })
	})
	r.Comment("rays to a segment")
	r.nearSegments(func(segment lanes.Ref) {
		facing, brightness := r.faceSegment(segment), r.brightness(segment)
		from, to := r.sides(pointOf(segment, "From")), r.sides(pointOf(segment, "To"))
		r.eachRay(hits, func(ray point, hit lanes.Ref) {
			keepNearer(hit, from.dot(ray).Mul(to.dot(ray)).Le(0).Keep(facing.dot(ray)), brightness)
		})
	})
	r.Comment("reading along a ray")
	closest := lanes.NewVar(r.Float(0))
	r.Repeat(r.scene.Field("Rays").Len(), func(ray lanes.Scalar) {
		reading := r.readHit(ray)
		r.reading(ray).Store(reading)
		closest.Set(closest.Get().Max(reading))
	})
	r.state.Field("Closest").Store(closest.Get())
}

// matesAlongRays is infraredOfMates.
func (r robots) matesAlongRays() {
	sightings := r.mates.seen.Field("Infrared")
	r.eachRay(sightings, func(_ point, s lanes.Ref) {
		s.Field("Along").Store(r.Float(r.Number("Unbounded")))
		s.Field("HalfChord2").Store(r.Float(0))
	})
	r.eachInSight(func(centre point, base, brightness lanes.Float) {
		r.eachRay(sightings, func(ray point, s lanes.Ref) {
			along := centre.dot(ray)
			h2 := along.Mul(along).Add(base)
			nearer := h2.Gt(0).And(along.Gt(0)).And(along.Lt(s.Field("Along").Load()))
			storeWhere(nearer, s.Field("Along"), along)
			storeWhere(nearer, s.Field("HalfChord2"), h2)
			storeWhere(nearer, s.Field("Shade"), brightness)
		})
	})
	r.eachRay(sightings, func(_ point, s lanes.Ref) {
		s.Field("U").Store(r.fadeToRim(s.Field("Along").Load(), s.Field("HalfChord2").Load()))
	})
}

func (r robots) ambientAlongRays() {
	readings := r.state.Field("Readings")
	r.eachRay(readings, func(_ point, reading lanes.Ref) { reading.Store(r.Float(0)) })
	r.eachLight(func(light point) {
		r.eachRay(readings, func(ray point, reading lanes.Ref) { accumulate(reading, light.dot(ray).Max(0)) })
	})
}
