package lanes

import (
	"fmt"
	"math"
)

// A Float is a float32 in each lane.
type Float struct{ bundle }

// An Int is a uint32 in each lane.
type Int struct{ bundle }

// A Mask is a bool in each lane.
type Mask struct{ bundle }

const signBit = 1 << 31

func (k *Kernel) float(o Operand) bundle {
	switch x := o.(type) {
	case Float:
		return x.bundle
	case float32:
		return k.Float(x).bundle
	case float64:
		return k.Float(float32(x)).bundle
	case int:
		return k.Float(float32(x)).bundle
	}
	panic(fmt.Sprintf("lanes: want a Float or a number, not %T", o))
}

func (k *Kernel) int(o Operand) bundle {
	switch x := o.(type) {
	case Int:
		return x.bundle
	case uint32:
		return k.Int(x).bundle
	case int32:
		return k.Int(uint32(x)).bundle
	case int:
		require(math.MinInt32 <= x && x <= math.MaxUint32, "%d does not fit a lane", x)
		return k.Int(uint32(x)).bundle
	}
	panic(fmt.Sprintf("lanes: want an Int or an integer, not %T", o))
}

func (k *Kernel) maskClass() class {
	if k.isa == AVX512 {
		return maskClass
	}
	return vectorClass
}

func (b bundle) with(op opcode, others ...bundle) bundle {
	return b.k.apply(op, vectorClass, 0, append([]bundle{b}, others...)...)
}

func (b bundle) mask(op opcode, others ...bundle) Mask {
	return Mask{b.k.apply(op, b.k.maskClass(), 0, append([]bundle{b}, others...)...)}
}

// Add is a + b.
func (a Float) Add(b Operand) Float { return Float{a.with(opAdd, a.k.float(b))} }

// Sub is a - b.
func (a Float) Sub(b Operand) Float { return Float{a.with(opSub, a.k.float(b))} }

// Mul is float32(a * b).
func (a Float) Mul(b Operand) Float { return Float{a.with(opMul, a.k.float(b))} }

// Div is a / b.
func (a Float) Div(b Operand) Float { return Float{a.with(opDiv, a.k.float(b))} }

// Sqrt is float32(math.Sqrt(float64(a))).
func (a Float) Sqrt() Float { return Float{a.with(opSqrt)} }

// Min is a if a < b, else b. Unlike Go's min, it gives b for two zeros and for a NaN.
func (a Float) Min(b Operand) Float { return a.extreme(opMin, opLt, a.k.float(b), signBit) }

// Max is a if a > b, else b. Unlike Go's max, it gives b for two zeros and for a NaN.
func (a Float) Max(b Operand) Float { return a.extreme(opMax, opGt, a.k.float(b), 0) }

// extreme has the meaning of x86's instructions. NEON's agree with it only when b is known
// to be a number, and if a zero, the one that NEON prefers.
func (a Float) extreme(op, compare opcode, b bundle, preferredZero uint32) Float {
	info := a.k.values[b.part(0)]
	agrees := info.constant && (info.bits == preferredZero || math.Abs(float64(math.Float32frombits(info.bits))) > 0)
	if a.k.isa == NEON && !agrees {
		return a.mask(compare, b).Select(a, Float{b})
	}
	return Float{a.with(op, b)}
}

// Clamp is a.Max(low).Min(high).
func (a Float) Clamp(low, high Operand) Float { return a.Max(low).Min(high) }

// Limit is a.Clamp(-limit, limit), for a positive limit and an a that is a number.
func (a Float) Limit(limit float32) Float {
	if a.k.isa == AVX512 {
		return Float{a.with(opLimit, a.k.float(limit))}
	}
	return a.Clamp(-limit, limit)
}

// Neg flips the sign bit.
func (a Float) Neg() Float { return a.Xor(signBit) }

// Abs clears the sign bit.
func (a Float) Abs() Float { return a.And(signBit - 1) }

// Xor flips the bits that are set in the Int b.
func (a Float) Xor(b Operand) Float { return a.Bits().Xor(b).AsFloat() }

// And keeps the bits that are set in the Int b.
func (a Float) And(b Operand) Float { return a.Bits().And(b).AsFloat() }

// Bits is math.Float32bits(a), and costs nothing.
func (a Float) Bits() Int { return Int(a) }

// Lt is a < b.
func (a Float) Lt(b Operand) Mask { return a.mask(opLt, a.k.float(b)) }

// Le is a <= b.
func (a Float) Le(b Operand) Mask { return a.mask(opLe, a.k.float(b)) }

// Gt is a > b.
func (a Float) Gt(b Operand) Mask { return a.mask(opGt, a.k.float(b)) }

// Ge is a >= b.
func (a Float) Ge(b Operand) Mask { return a.mask(opGe, a.k.float(b)) }

// Eq is a == b.
func (a Float) Eq(b Operand) Mask { return a.mask(opEq, a.k.float(b)) }

// Ne is a != b.
func (a Float) Ne(b Operand) Mask { return a.mask(opNe, a.k.float(b)) }

// Add is a + b.
func (a Int) Add(b Operand) Int { return Int{a.with(opIntAdd, a.k.int(b))} }

// Sub is a - b.
func (a Int) Sub(b Operand) Int { return Int{a.with(opIntSub, a.k.int(b))} }

// Mul is a * b.
func (a Int) Mul(b Operand) Int { return Int{a.with(opIntMul, a.k.int(b))} }

// Min is the lesser of int32(a) and int32(b).
func (a Int) Min(b Operand) Int { return Int{a.with(opIntMin, a.k.int(b))} }

// Max is the greater of int32(a) and int32(b).
func (a Int) Max(b Operand) Int { return Int{a.with(opIntMax, a.k.int(b))} }

// And is a & b.
func (a Int) And(b Operand) Int { return Int{a.with(opAnd, a.k.int(b))} }

// Or is a | b.
func (a Int) Or(b Operand) Int { return Int{a.with(opOr, a.k.int(b))} }

// Xor is a ^ b.
func (a Int) Xor(b Operand) Int { return Int{a.with(opXor, a.k.int(b))} }

// AndNot is a &^ b.
func (a Int) AndNot(b Operand) Int { return Int{a.k.int(b).with(opNotAnd, a.bundle)} }

// Shl is a << n.
func (a Int) Shl(n int) Int { return a.shift(opShl, n) }

// Shr is a >> n.
func (a Int) Shr(n int) Int { return a.shift(opShr, n) }

func (a Int) shift(op opcode, n int) Int {
	require(0 <= n && n < 32, "a shift by %d", n)
	if n == 0 {
		return a
	}
	return Int{a.k.apply(op, vectorClass, n, a.bundle)}
}

// Eq is a == b.
func (a Int) Eq(b Operand) Mask { return a.mask(opIntEq, a.k.int(b)) }

// Gt is int32(a) > int32(b).
func (a Int) Gt(b Operand) Mask { return a.mask(opIntGt, a.k.int(b)) }

// Lt is int32(a) < int32(b).
func (a Int) Lt(b Operand) Mask { return a.k.int(b).mask(opIntGt, a.bundle) }

// AsFloat is math.Float32frombits(a), and costs nothing.
func (a Int) AsFloat() Float { return Float(a) }

// ToFloat is float32(int32(a)).
func (a Int) ToFloat() Float { return Float{a.with(opToFloat)} }

// And is m && n.
func (m Mask) And(n Mask) Mask { return m.mask(opAnd, n.bundle) }

// Or is m || n.
func (m Mask) Or(n Mask) Mask { return m.mask(opOr, n.bundle) }

// Xor is m != n.
func (m Mask) Xor(n Mask) Mask { return m.mask(opXor, n.bundle) }

// AndNot is m && !n.
func (m Mask) AndNot(n Mask) Mask { return n.mask(opNotAnd, m.bundle) }

// Not is !m.
func (m Mask) Not() Mask {
	if m.k.isa == AVX512 {
		return m.mask(opMaskNot)
	}
	return m.mask(opXor, m.k.int(-1))
}

// Select is a where m is set, and b elsewhere.
func (m Mask) Select(a, b Operand) Float { return Float{m.with(opSelect, m.k.float(b), m.k.float(a))} }

// SelectInt is a where m is set, and b elsewhere.
func (m Mask) SelectInt(a, b Operand) Int { return Int{m.with(opSelect, m.k.int(b), m.k.int(a))} }

// Keep is a where m is set, and +0 elsewhere. It is cheaper than Select.
func (m Mask) Keep(a Operand) Float { return m.KeepInt(Int{m.k.float(a)}).AsFloat() }

// KeepInt is a where m is set, and 0 elsewhere.
func (m Mask) KeepInt(a Operand) Int {
	if m.k.isa == AVX512 {
		return Int{m.with(opKeep, m.k.int(a))}
	}
	return m.Int().And(a)
}

// Int has all bits set where m is set, and none elsewhere.
func (m Mask) Int() Int {
	if m.k.isa == AVX512 {
		return Int{m.with(opMaskInt)}
	}
	return Int(m)
}

// Bits has bit l set where lane l is.
func (m Mask) Bits() Scalar {
	var all Scalar
	for i := range m.k.vectors {
		bits := Scalar{m.k, m.k.define(scalarClass, instruction{op: opMaskBits, args: []value{m.part(i)}})}.Shl(i * m.k.isa.Lanes())
		if i > 0 {
			bits = all.Or(bits)
		}
		all = bits
	}
	return all
}

// Any holds if a lane is set.
func (m Mask) Any() Cond {
	union := m.part(0)
	for i := 1; i < m.k.vectors; i++ {
		union = m.k.define(m.k.maskClass(), instruction{op: opOr, args: []value{union, m.part(i)}})
	}
	return Cond{test: testAny, args: []value{union}}
}

// None holds if no lane is set.
func (m Mask) None() Cond { return m.Any().Not() }
