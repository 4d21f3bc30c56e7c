package main

import "github.com/brood/brood/scripts/internal/lanes"

// tiny keeps a root above zero, as in the plain model.
const tiny = 1e-18

// A point holds a place or a displacement in each lane.
type point struct{ x, y lanes.Float }

func (p point) plus(q point) point        { return point{p.x.Add(q.x), p.y.Add(q.y)} }
func (p point) minus(q point) point       { return point{p.x.Sub(q.x), p.y.Sub(q.y)} }
func (p point) times(k lanes.Float) point { return point{p.x.Mul(k), p.y.Mul(k)} }
func (p point) length2() lanes.Float      { return p.x.Mul(p.x).Add(p.y.Mul(p.y)) }
func (p point) dot(q point) lanes.Float   { return p.x.Mul(q.x).Add(p.y.Mul(q.y)) }
func (p point) left() point               { return point{p.y.Neg(), p.x} }

func choose(m lanes.Mask, p, q point) point { return point{m.Select(p.x, q.x), m.Select(p.y, q.y)} }

func root(length2 lanes.Float) lanes.Float { return length2.Add(tiny).Sqrt() }

// noise is the state of xorshift128.
type noise struct{ x, y, z, w lanes.Int }

func loadNoise(r lanes.Ref) *noise {
	return &noise{r.At(0).LoadInt(), r.At(1).LoadInt(), r.At(2).LoadInt(), r.At(3).LoadInt()}
}

func (n *noise) store(r lanes.Ref) {
	for i, word := range []lanes.Int{n.x, n.y, n.z, n.w} {
		r.At(i).Store(word)
	}
}

func (n *noise) next() lanes.Int {
	t := n.x.Xor(n.x.Shl(11))
	n.x, n.y, n.z, n.w = n.y, n.z, n.w, t.Xor(t.Shr(8)).Xor(n.w.Xor(n.w.Shr(19)))
	return n.w
}

func (n *noise) uniform() lanes.Float { return n.next().ToFloat() }

func (n *noise) uniformPair() point {
	word := n.next()
	return point{word.ToFloat(), word.Shl(16).ToFloat()}
}
