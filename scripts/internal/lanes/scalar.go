package lanes

import "fmt"

// A Scalar is one int64 for all lanes: a counter, an index or a set of flags.
type Scalar struct {
	k *Kernel
	v value
}

// Scalar returns n.
func (k *Kernel) Scalar(n int) Scalar {
	return Scalar{k, k.define(scalarClass, instruction{op: opScalarSet, imm: n})}
}

func (k *Kernel) scalar(o Operand) Scalar {
	switch x := o.(type) {
	case Scalar:
		return x
	case int:
		return k.Scalar(x)
	}
	panic(fmt.Sprintf("lanes: want a Scalar or an int, not %T", o))
}

// operands gives the arguments of an instruction on s and t, with t as the immediate if it fits one.
func (s Scalar) operands(t Operand) (args []value, imm int) {
	if n, ok := t.(int); ok && n == int(int32(n)) {
		return []value{s.v}, n
	}
	return []value{s.v, s.k.scalar(t).v}, 0
}

func (s Scalar) with(op opcode, t Operand) Scalar {
	args, imm := s.operands(t)
	return Scalar{s.k, s.k.define(scalarClass, instruction{op: op, args: args, imm: imm})}
}

func (s Scalar) compare(test test, t Operand) Cond {
	args, imm := s.operands(t)
	return Cond{test, args, imm}
}

// Add is s + t.
func (s Scalar) Add(t Operand) Scalar { return s.with(opScalarAdd, t) }

// Sub is s - t.
func (s Scalar) Sub(t Operand) Scalar { return s.with(opScalarSub, t) }

// Mul is s * t.
func (s Scalar) Mul(t Operand) Scalar { return s.with(opScalarMul, t) }

// And is s & t.
func (s Scalar) And(t Operand) Scalar { return s.with(opScalarAnd, t) }

// Or is s | t.
func (s Scalar) Or(t Operand) Scalar { return s.with(opScalarOr, t) }

// Shl is s << n.
func (s Scalar) Shl(n int) Scalar { return s.shift(opScalarShl, n) }

// Shr is int64(uint64(s) >> n).
func (s Scalar) Shr(n int) Scalar { return s.shift(opScalarShr, n) }

func (s Scalar) shift(op opcode, n int) Scalar {
	require(0 <= n && n < 64, "a shift by %d", n)
	if n == 0 {
		return s
	}
	return s.with(op, n)
}

// Eq is s == t.
func (s Scalar) Eq(t Operand) Cond { return s.compare(testEq, t) }

// Ne is s != t.
func (s Scalar) Ne(t Operand) Cond { return s.compare(testNe, t) }

// Lt is s < t.
func (s Scalar) Lt(t Operand) Cond { return s.compare(testLt, t) }

// Le is s <= t.
func (s Scalar) Le(t Operand) Cond { return s.compare(testLe, t) }

// Gt is s > t.
func (s Scalar) Gt(t Operand) Cond { return s.compare(testGt, t) }

// Ge is s >= t.
func (s Scalar) Ge(t Operand) Cond { return s.compare(testGe, t) }

// Broadcast is uint32(s) in every lane.
func (s Scalar) Broadcast() Int {
	return Int{s.k.uniform(s.k.define(vectorClass, instruction{op: opSplat, args: []value{s.v}}))}
}
