// Package unportable breaks each rule of portable arithmetic once.
package unportable

import (
	"math"
	"math/rand/v2"
)

func Fused(x, y, z float32) float32 { return x*y + z }

func Unfused(x, y, z float32) float32 { return float32(x*y) + z }

var Decay = math.Exp(-math.Sqrt(math.Pi))

func Noise(r *rand.Rand) float64 { return r.NormFloat64() }
