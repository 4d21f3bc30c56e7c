package random

import (
	"math"
	"sync"

	"github.com/brood/brood/internal/fmath"
)

// The constants of Marsaglia and Tsang, "The Ziggurat Method for Generating Random Variables", for 256 layers.
const (
	layers    = 256
	tailStart = 3.6541528853610088
	layerArea = 0.00492867323399
)

// A ziggurat covers the normal density with layers of equal area. Layer i is width[i] wide, and
// lies between height[i] and height[i+1]. Layer 0 also stands for the tail.
type ziggurat struct{ width, height [layers + 1]float64 }

func density(x float64) float64 { return fmath.Exp(-0.5 * x * x) }

var theZiggurat = sync.OnceValue(func() *ziggurat {
	var z ziggurat
	z.width[0], z.width[1] = layerArea/density(tailStart), tailStart
	z.height[1], z.height[layers] = density(tailStart), 1
	for i := 2; i < layers; i++ {
		z.height[i] = z.height[i-1] + layerArea/z.width[i-1]
		z.width[i] = math.Sqrt(-2 * fmath.Log(z.height[i]))
	}
	return &z
})

// Normals fills out with standard normal numbers. It is about ten times as fast as Normal, which
// stays because stored results depend on its draws.
func (s *Stream) Normals(out []float64) {
	z, stream := theZiggurat(), *s
	for i := 0; i < len(out); {
		// The layer and the position take different bits, so they are independent.
		stream += golden
		word := mix(uint64(stream))
		layer := int(word % layers)
		x := float64(float64(int64(word)>>11) * 0x1p-52 * z.width[layer])
		if math.Abs(x) >= z.width[layer+1] {
			var accepted bool
			if x, accepted, stream = z.edge(layer, x, stream); !accepted {
				continue
			}
		}
		out[i] = x
		i++
	}
	*s = stream
}

// edge handles a point in the part of a layer that the density does not cover fully.
func (z *ziggurat) edge(layer int, x float64, s Stream) (float64, bool, Stream) {
	if layer > 0 {
		y := z.height[layer] + float64(s.Float64()*(z.height[layer+1]-z.height[layer]))
		// The density is height[layer] times exp(t), with t below 1. Its series brackets it, and decides most cases.
		const margin = 1e-9
		t := float64(0.5 * (float64(z.width[layer]*z.width[layer]) - float64(x*x)))
		ratio, below := y/z.height[layer], 1+t+float64(0.5*t*t)
		if ratio < below-margin || ratio > below+float64(t*t*t/3)+margin {
			return x, ratio < below, s
		}
		return x, y < density(x), s
	}
	for {
		excess, y := -fmath.Log(1-s.Float64())/tailStart, -fmath.Log(1-s.Float64())
		if 2*y > excess*excess {
			return math.Copysign(tailStart+excess, x), true, s
		}
	}
}
