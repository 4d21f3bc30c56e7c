package lanes

import (
	"fmt"
	"math"
)

// An operation has its meaning in plain Go beside it. Floats go in and out as bits.
type operation struct {
	lanes func(a, b Int) Int
	plain func(a, b uint32) uint32
}

// onFloats turns every NaN result into 7, as processors differ in their NaNs' bits.
func onFloats(lanes func(a, b Float) Float, plain func(a, b float32) float32) operation {
	return operation{
		func(a, b Int) Int {
			x := lanes(a.AsFloat(), b.AsFloat())
			return x.Eq(x).Select(x, 7).Bits()
		},
		func(a, b uint32) uint32 {
			x := plain(math.Float32frombits(a), math.Float32frombits(b))
			return math.Float32bits(pick(math.IsNaN(float64(x)), 7, x))
		},
	}
}

func comparison(lanes func(a Float, b Operand) Mask, plain func(a, b float32) bool) operation {
	return operation{
		func(a, b Int) Int { return lanes(a.AsFloat(), b.AsFloat()).Int() },
		func(a, b uint32) uint32 { return ones(plain(math.Float32frombits(a), math.Float32frombits(b))) },
	}
}

func logic(lanes func(m, n Mask) Mask, plain func(m, n bool) bool) operation {
	return operation{
		func(a, b Int) Int { return lanes(a.Lt(0), b.Lt(0)).Int() },
		func(a, b uint32) uint32 { return ones(plain(int32(a) < 0, int32(b) < 0)) },
	}
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func ones(set bool) uint32 { return pick[uint32](set, math.MaxUint32, 0) }

// Min and Max multiply by 1 first, since arithmetic never gives them a signalling NaN.
var operations = []operation{
	onFloats(func(a, b Float) Float { return a.Add(b) }, func(a, b float32) float32 { return a + b }),
	onFloats(func(a, b Float) Float { return a.Sub(b) }, func(a, b float32) float32 { return a - b }),
	onFloats(func(a, b Float) Float { return a.Mul(b) }, func(a, b float32) float32 { return a * b }),
	onFloats(func(a, b Float) Float { return a.Div(b) }, func(a, b float32) float32 { return a / b }),
	onFloats(func(a, b Float) Float { return a.Mul(1).Min(b) }, func(a, b float32) float32 { return pick(a < b, a, b) }),
	onFloats(func(a, b Float) Float { return a.Mul(1).Max(b) }, func(a, b float32) float32 { return pick(a > b, a, b) }),
	onFloats(func(a, _ Float) Float { return a.Mul(1).Clamp(0, 1) }, func(a, _ float32) float32 { return pick(a > 0, min(a, 1), 0) }),
	onFloats(func(a, _ Float) Float { return a.Eq(a).Keep(a).Limit(1.5) }, func(a, _ float32) float32 { return pick(math.IsNaN(float64(a)), 0, max(-1.5, min(a, 1.5))) }),
	onFloats(func(a, _ Float) Float { return a.Sqrt() }, func(a, _ float32) float32 { return float32(math.Sqrt(float64(a))) }),
	onFloats(func(a, _ Float) Float { return a.Abs() }, func(a, _ float32) float32 { return float32(math.Abs(float64(a))) }),
	onFloats(func(a, _ Float) Float { return a.Neg() }, func(a, _ float32) float32 { return -a }),
	onFloats(func(a, b Float) Float { return a.Lt(1).Keep(b) }, func(a, b float32) float32 { return pick(a < 1, b, 0) }),
	comparison(Float.Lt, func(a, b float32) bool { return a < b }),
	comparison(Float.Le, func(a, b float32) bool { return a <= b }),
	comparison(Float.Gt, func(a, b float32) bool { return a > b }),
	comparison(Float.Ge, func(a, b float32) bool { return a >= b }),
	comparison(Float.Eq, func(a, b float32) bool { return a == b }),
	comparison(Float.Ne, func(a, b float32) bool { return a != b }),
	logic(Mask.And, func(m, n bool) bool { return m && n }),
	logic(Mask.Or, func(m, n bool) bool { return m || n }),
	logic(Mask.Xor, func(m, n bool) bool { return m != n }),
	logic(Mask.AndNot, func(m, n bool) bool { return m && !n }),
	logic(func(m, _ Mask) Mask { return m.Not().And(m.k.Mask(true)).Or(m.k.Mask(false)) }, func(m, _ bool) bool { return !m }),
	{func(a, b Int) Int { return a.Add(b) }, func(a, b uint32) uint32 { return a + b }},
	{func(a, b Int) Int { return a.Sub(b) }, func(a, b uint32) uint32 { return a - b }},
	{func(a, b Int) Int { return a.Mul(b) }, func(a, b uint32) uint32 { return a * b }},
	{func(a, b Int) Int { return a.And(b) }, func(a, b uint32) uint32 { return a & b }},
	{func(a, b Int) Int { return a.Or(b) }, func(a, b uint32) uint32 { return a | b }},
	{func(a, b Int) Int { return a.Xor(b) }, func(a, b uint32) uint32 { return a ^ b }},
	{func(a, b Int) Int { return a.AndNot(b) }, func(a, b uint32) uint32 { return a &^ b }},
	{func(a, b Int) Int { return a.Min(b) }, func(a, b uint32) uint32 { return uint32(min(int32(a), int32(b))) }},
	{func(a, b Int) Int { return a.Max(b) }, func(a, b uint32) uint32 { return uint32(max(int32(a), int32(b))) }},
	{func(a, b Int) Int { return a.Eq(b).Int() }, func(a, b uint32) uint32 { return ones(a == b) }},
	{func(a, b Int) Int { return a.Gt(b).Int() }, func(a, b uint32) uint32 { return ones(int32(a) > int32(b)) }},
	{func(a, b Int) Int { return a.Lt(5).SelectInt(b, a) }, func(a, b uint32) uint32 { return pick(int32(a) < 5, b, a) }},
	{func(a, _ Int) Int { return a.Shl(5) }, func(a, _ uint32) uint32 { return a << 5 }},
	{func(a, _ Int) Int { return a.Shr(9) }, func(a, _ uint32) uint32 { return a >> 9 }},
	{func(a, _ Int) Int { return a.ToFloat().Bits() }, func(a, _ uint32) uint32 { return math.Float32bits(float32(int32(a))) }},
}

// operationTwins tries each operation with its operands in registers, in memory, broadcast and constant.
func operationTwins() []twins {
	const inputs = 2
	sources := []func(k *Kernel, s Ref, i int) Int{
		func(_ *Kernel, s Ref, i int) Int { return s.Field("Row").At(i).LoadInt() },
		func(_ *Kernel, s Ref, i int) Int { return s.Field("Table").At(i).BroadcastInt() },
	}
	plain := []func(s *state, i, lane int) uint32{
		func(s *state, i, lane int) uint32 { return s.Row[i][lane] },
		func(s *state, i, _ int) uint32 { return s.Table[i] },
	}
	for _, x := range awkward {
		sources = append(sources, func(k *Kernel, _ Ref, _ int) Int { return k.Float(x).Bits() })
		plain = append(plain, func(*state, int, int) uint32 { return math.Float32bits(x) })
	}
	var all []twins
	for n := range sources {
		all = append(all, twins{
			name: fmt.Sprint("operations", n), interleaved: n == 0,
			kernel: func(k *Kernel, s Ref) {
				for i, op := range operations {
					s.Field("Row").At(inputs + 2*i).Store(op.lanes(sources[0](k, s, 0), sources[n](k, s, 1)))
					s.Field("Row").At(inputs + 2*i + 1).Store(op.lanes(sources[n](k, s, 1), sources[0](k, s, 0)))
				}
			},
			plain: func(s *state, width int) {
				for i, op := range operations {
					for l := range width {
						a, b := s.Row[0][l], plain[n](s, 1, l)
						s.Row[inputs+2*i][l], s.Row[inputs+2*i+1][l] = op.plain(a, b), op.plain(b, a)
					}
				}
			},
		})
	}
	return all
}

// spilledTwins tries each operation with its first operand on the stack, where x86 would rather have its second.
var spilledTwins = twins{
	name: "spilled",
	kernel: func(_ *Kernel, s Ref) {
		rows := s.Field("Row")
		waiting := make([]Int, 2*len(operations))
		for i := range waiting {
			waiting[i] = rows.At(1 + i).LoadInt().Add(0)
		}
		second := rows.At(0).LoadInt().Add(0)
		for i, first := range waiting {
			rows.At(1 + i).Store(operations[i%len(operations)].lanes(first, second))
		}
	},
	plain: func(s *state, width int) {
		for i := range 2 * len(operations) {
			for l := range width {
				s.Row[1+i][l] = operations[i%len(operations)].plain(s.Row[1+i][l], s.Row[0][l])
			}
		}
	},
}

var memoryTwins = twins{
	name: "memory", interleaved: true,
	kernel: func(k *Kernel, s Ref) {
		rows, three, table := s.Field("Row"), k.Count("three"), s.Field("Table")
		x := rows.At(0).LoadInt()
		rows.At(three).Store(s.Field("Triples").At(three).At(three.Sub(1)).BroadcastInt())
		rows.At(0).Offset(three.Add(1).Shl(6)).Store(k.Param("via").Field("Table").Len().Broadcast())
		k.Param("via").Field("State").Field("Row").At(k.Const("Rows") - 1).Store(table.At(1).Skip(three).LoadInt())
		s.Field("Float").Store(s.Field("Float").Load().Sub(s.Field("Float").At(2).Broadcast()))
		old := rows.At(5).LoadInt() // must not sink past the store below
		rows.At(three.Add(2)).Store(x)
		rows.At(6).Store(x.Sub(old))
	},
	plain: func(s *state, _ int) {
		third := s.Float[2]
		for l, x := range s.Row[0] {
			s.Row[3][l], s.Row[4][l] = s.Triples[3][2], 5
			s.Row[159][l], s.Row[5][l], s.Row[6][l] = s.Table[4+l], x, x-s.Row[5][l]
			s.Float[l] -= third
		}
	},
}

var scalarTwins = twins{
	name: "scalars", interleaved: true,
	kernel: func(k *Kernel, s Ref) {
		out := s.Field("Scalar")
		a, b := out.At(0).Scalar(), out.At(1).Scalar()
		results := []Scalar{
			a.Add(b), a.Sub(b), a.Mul(b), a.And(b), a.Or(b), a.Add(-70000), a.Sub(1 << 40), a.Mul(-3), a.And(-6), a.Or(0), a.Shl(33), a.Shr(7),
			s.Field("Row").LoadInt().Lt(0).Bits(),
		}
		for _, name := range []string{"U32", "I32", "U16", "I16", "U8", "I8"} {
			s.Field("Narrow").Field(name).StoreScalar(a)
			results = append(results, s.Field("Narrow").Field(name).Scalar())
		}
		for _, compare := range []func(Scalar, Operand) Cond{Scalar.Eq, Scalar.Ne, Scalar.Lt, Scalar.Le, Scalar.Gt, Scalar.Ge} {
			for _, other := range []Operand{a, b, -1} {
				holds := NewVar(k.Scalar(0))
				k.If(compare(a, other), func() { holds.Set(k.Scalar(1)) })
				results = append(results, holds.Get())
			}
		}
		for i, r := range results {
			out.At(i).StoreScalar(r)
		}
	},
	plain: func(s *state, _ int) {
		a, b, n := s.Scalar[0], s.Scalar[1], &s.Narrow
		n.U32, n.I32, n.U16, n.I16, n.U8, n.I8 = uint32(a), int32(a), uint16(a), int16(a), uint8(a), int8(a)
		var negative int64
		for l, x := range s.Row[0] {
			negative |= int64(x>>31) << l
		}
		results := []int64{
			a + b, a - b, a * b, a & b, a | b, a - 70000, a - 1<<40, a * -3, a & -6, a, a << 33, int64(uint64(a) >> 7), negative,
			int64(n.U32), int64(n.I32), int64(n.U16), int64(n.I16), int64(n.U8), int64(n.I8),
		}
		for i := range 6 {
			for _, b := range []int64{a, b, -1} {
				results = append(results, pick[int64]([]bool{a == b, a != b, a < b, a <= b, a > b, a >= b}[i], 1, 0))
			}
		}
		copy(s.Scalar[:], results)
	},
}

var controlTwins = twins{
	name: "control", interleaved: true,
	kernel: func(k *Kernel, s Ref) {
		x, out := NewVar(s.Field("Row").LoadInt()), NewVar(s.Field("Row").At(1))
		for _, list := range []Ref{k.Param("via").Field("Table"), k.Param("empty"), s.Field("Triples").At(1)} {
			k.Range(list, func(element Ref) {
				x.Set(x.Get().Mul(3).Add(element.BroadcastInt()))
				out.Get().Store(x.Get())
				out.Set(out.Get().Skip(1))
			})
		}
		k.Loop(func() {
			k.BreakIf(x.Get().Eq(0).Not().None())
			x.Set(x.Get().Shr(1))
			out.Get().Store(x.Get())
			out.Set(out.Get().Skip(1))
		})
	},
	plain: func(s *state, _ int) {
		x, out := s.Row[0], 1
		for _, element := range append(s.Table[:5:5], s.Triples[1][:]...) {
			for l := range x {
				x[l] = x[l]*3 + element
			}
			s.Row[out], out = x, out+1
		}
		for x != (row{}) {
			for l := range x {
				x[l] >>= 1
			}
			s.Row[out], out = x, out+1
		}
	},
}
