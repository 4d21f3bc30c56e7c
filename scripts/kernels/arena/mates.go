package main

import (
	"math"

	"github.com/brood/brood/scripts/internal/lanes"
)

// withShades generates some code twice. Without objects all discs have one shade, which saves keeping track of it.
func (r robots) withShades(body func(shaded bool)) {
	r.IfElse(present(r.scene, "Objects"), func() { body(true) }, func() { body(false) })
}

// infraredOfMates leaves each ray's u in the sim.Seen, where fade finds it.
func (r robots) infraredOfMates(shaded bool) {
	// The distances are negated. Read as integers, negative floats are ordered by size and come before all others,
	// so one comparison tells whether a disc is both in front and nearer.
	var nearest, halfChord2 ring
	for ray := range rays {
		nearest[ray], halfChord2[ray] = lanes.NewVar(r.Float(-r.Number("Unbounded"))), lanes.NewVar(r.Float(0))
	}
	r.eachInSight(func(centre point, base, brightness lanes.Float) {
		for ray, along := range r.projectAhead(centre) {
			// A ray and its opposite lie on one line, which meets the disc or does not.
			h2 := along.Mul(along).Add(base)
			meets := h2.Gt(0)
			offer := func(ray int, negated lanes.Float) {
				nearer := meets.And(negated.Bits().Lt(nearest[ray].Get().Bits()))
				nearest[ray].Set(nearer.Select(negated, nearest[ray].Get()))
				halfChord2[ray].Set(nearer.Select(h2, halfChord2[ray].Get()))
				if shaded {
					storeWhere(nearer, r.mates.seen.Field("Infrared").At(ray).Field("Shade"), brightness)
				}
			}
			offer(ray, along.Neg())
			if opposite, ok := opposites[ray]; ok {
				offer(opposite, along)
			}
		}
	})
	for ray := range rays {
		r.mates.seen.Field("Infrared").At(ray).Field("U").Store(r.fadeToRim(nearest[ray].Get().Neg(), halfChord2[ray].Get()))
	}
}

// eachInSight passes on each disc that is within infrared range in some lane. A ray's squared half chord
// through the disc is base, plus the square of the centre's component along the ray.
// No ray meets a disc that is out of range.
func (r robots) eachInSight(body func(centre point, base, brightness lanes.Float)) {
	from := r.mates.ifRunning(r.position())
	r.mates.eachOther("Others", "infrared of a mate", func(other, contact lanes.Ref) {
		d := placeOf(other, "").minus(from)
		d2 := d.dot(d)
		inSight := d2.Lt(number(contact, "Sight2"))
		r.ContinueIf(inSight.None())
		body(r.relative(d), inSight.Select(number(contact, "Radius2").Sub(d2), -math.MaxFloat32), number(contact, "Brightness"))
	})
}

func (r robots) fadeToRim(along, halfChord2 lanes.Float) lanes.Float {
	return r.physics("FadeFrom").Sub(along.Sub(halfChord2.Sqrt()).Mul(r.physics("FadeRate")))
}

// coverPixels changes the readings of the pixels, which start at a sensory neuron.
func (r robots) coverPixels(camera, first lanes.Ref, shaded bool) {
	count, far := r.Const("RaysAPixel"), r.Number("Unbounded")
	eachPixel := func(body func(rays, nearest lanes.Ref)) {
		ray, nearest := lanes.NewVar(r.mates.tables.Field("CameraRays").At(0)), lanes.NewVar(r.mates.seen.Field("Camera").At(0))
		r.Range(camera.Field("Pixels"), func(lanes.Ref) {
			body(ray.Get(), nearest.Get())
			advance(ray, count)
			advance(nearest, count)
		})
	}
	r.Comment("clear a pixel of mates")
	eachPixel(func(_, nearest lanes.Ref) {
		for k := range count {
			nearest.Skip(k).Field("Along").Store(r.Float(far))
		}
	})
	// A lane sees few of the others. So each lane keeps one that it sees, and the rays are cast only when some lane sees a second.
	// Casting them at a robot twice changes nothing.
	kept, waiting := newMovable(point{r.Float(0), r.Float(0)}), lanes.NewVar(r.Mask(false))
	keptTangent2, keptShade := lanes.NewVar(r.Float(far)), lanes.NewVar(r.Float(0))
	cast := func() {
		centre, tangent := kept.get(), keptTangent2.Get().Max(0).Sqrt()
		r.Comment("mate in a pixel")
		eachPixel(func(rays, nearest lanes.Ref) {
			for k := range count {
				glimpse := nearest.Skip(k)
				along, held := centre.dot(pointOf(rays.Skip(k), "")), glimpse.Field("Along").Load()
				meets := along.Gt(tangent)
				glimpse.Field("Along").Store(meets.Select(along.Min(held), held))
				if shaded {
					storeWhere(meets.And(along.Lt(held)), glimpse.Field("Shade"), keptShade.Get())
				}
			}
		})
		waiting.Set(r.Mask(false))
	}
	r.mates.eachOther("Others", "view a mate", func(other, contact lanes.Ref) {
		d := placeOf(other, "").minus(r.position())
		centre, edge := r.relative(d), pointOf(r.mates.tables.Field("CameraRays").At(0), "")
		inView := centre.y.Abs().Mul(edge.x).Sub(centre.x.Mul(edge.y)).Le(number(contact, "Radius"))
		r.If(inView.And(waiting.Get()).Any(), cast)
		kept.moveWhere(inView, centre)
		keptTangent2.Set(inView.Select(d.dot(d).Sub(number(contact, "Radius2")), keptTangent2.Get()))
		if shaded {
			keptShade.Set(inView.Select(number(contact, "Shade"), keptShade.Get()))
		}
		waiting.Set(waiting.Get().Or(inView))
	})
	r.If(waiting.Get().Any(), cast)
	r.Comment("cover a pixel")
	neuron, walls := lanes.NewVar(first), lanes.NewVar(r.state.Field("CameraHits").At(0))
	eachPixel(func(rays, nearest lanes.Ref) {
		covered, bright := r.Float(0), r.Float(0)
		for k := range count {
			along := nearest.Skip(k).Field("Along").Load()
			inFront := along.Mul(number(rays.Skip(k), "X")).Mul(walls.Get().Skip(k).Field("Closeness").Load()).Lt(1)
			covers := along.Lt(far).And(inFront)
			if covered = covered.Add(covers.Keep(1)); shaded {
				bright = bright.Add(covers.Keep(nearest.Skip(k).Field("Shade").Load()))
			}
		}
		reading := neuron.Get().Field("Reading")
		accumulate(reading, covered.Mul(1/float32(count)).Mul(r.Float(1).Sub(reading.Load())))
		if shaded {
			reading.Store(reading.Load().Sub(bright.Mul(1 / float32(count))))
		}
		advance(neuron, 1)
		advance(walls, count)
	})
}

// senseCompass takes the robot's sim.Bearings.
func (r robots) senseCompass(in feed, compass lanes.Ref, signals bool) {
	first, sectors := in.next.Get(), compass.Field("Sectors")
	r.Comment("clear a sector")
	r.Range(sectors, func(lanes.Ref) { in.add(r.Float(0)) })
	r.Comment("bearing of a disc")
	r.Range(compass.Field("Discs"), func(contact lanes.Ref) {
		other := contact.Field("Discs")
		d := placeOf(other, "").minus(r.position())
		centre, distance := r.relative(d), d.dot(d).Sqrt()
		nearness := number(contact, "NeighbourFrom").Sub(distance.Mul(number(r.mates.tables, "NeighbourRate")))
		if signals {
			nearness = nearness.Mul(other.Field("Signal").Load())
		}
		limit, neuron := distance.Mul(number(compass, "Cos")), lanes.NewVar(first)
		r.Comment("neighbour in a sector")
		r.Range(sectors, func(axis lanes.Ref) {
			reading := neuron.Get().Field("Reading")
			reading.Store(centre.dot(pointOf(axis, "")).Ge(limit).Keep(nearness).Max(reading.Load()))
			advance(neuron, 1)
		})
	})
}
