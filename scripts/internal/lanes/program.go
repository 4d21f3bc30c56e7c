package lanes

import "slices"

// A value is a virtual register: an index into program.values.
type value int

// none marks an absent value. Among an instruction's arguments it stands for the memory operand.
const none value = 0

// A class is a kind of register.
type class int

const (
	vectorClass class = iota
	maskClass         // AVX-512 only: elsewhere a mask is a vector
	scalarClass
	classes
)

type valueInfo struct {
	class    class
	constant bool // lives in the constant pool, and no instruction defines it
	bits     uint32
	scope    *scope
}

// An address is base + index × scale + offset.
type address struct {
	base, index   value
	scale, offset int
	size          int  // bytes touched
	signed        bool // of a scalar
	broadcast     bool // one element fills all lanes
}

type opcode int

// Where x86 lets an argument be in memory, it is the last.
const (
	opAdd opcode = iota
	opSub
	opMul
	opDiv
	opSqrt
	opMin
	opMax
	opLimit // AVX-512 only
	opToFloat
	opLt
	opLe
	opGt
	opGe
	opEq
	opNe
	opIntAdd
	opIntSub
	opIntMul
	opIntMin
	opIntMax
	opIntEq
	opIntGt
	opAnd
	opOr
	opXor
	opNotAnd // ^first & second
	opSelect // mask, where clear, where set
	opKeep   // mask, where set
	opMove

	opShl
	opShr
	opMaskNot
	opMaskInt
	opMaskBits
	opSplat

	opLoad
	opStore // value, memory

	opParam
	opScalarSet
	opScalarAdd // with one argument, these take imm for the second
	opScalarSub
	opScalarMul
	opScalarAnd
	opScalarOr
	opScalarShl
	opScalarShr

	opLabel
	opJump
	opComment
	opReturn
)

// mirrors gives the opcode that has the same result with its two arguments swapped.
var mirrors = map[opcode]opcode{
	opAdd: opAdd, opMul: opMul, opEq: opEq, opNe: opNe, opLt: opGt, opGt: opLt, opLe: opGe, opGe: opLe,
	opIntAdd: opIntAdd, opIntMul: opIntMul, opIntMin: opIntMin, opIntMax: opIntMax,
	opIntEq: opIntEq, opAnd: opAnd, opOr: opOr, opXor: opXor,
}

// A test is the condition of a jump. Each stands beside its opposite.
type test int

const (
	testEq test = iota
	testNe
	testLt
	testGe
	testGt
	testLe
	testAny
	testNone
	always
)

func (t test) not() test { return t ^ 1 }

type label struct {
	name string
	at   int  // its instruction
	loop bool // the start or end of a loop, where the loop's own needs decide what is in registers
}

type loop struct {
	name       string
	head, exit *label
	next       *label
	depth      int
	outer      *loop
}

func (l *loop) contains(position int) bool {
	return l != nil && l.head.at <= position && position < l.exit.at
}

type instruction struct {
	op    opcode
	dst   value
	args  []value
	mem   address
	imm   int
	test  test
	label *label
	text  string
	loop  *loop // the innermost that holds it
}

// uses lists the values that the instruction reads, those of its address included.
func (in *instruction) uses() []value {
	all := append(slices.Clone(in.args), in.mem.base, in.mem.index)
	return slices.DeleteFunc(all, func(v value) bool { return v == none })
}

func (in *instruction) mirror() {
	in.op, in.args = mirrors[in.op], []value{in.args[1], in.args[0]}
}

func (in *instruction) canMirror() bool {
	_, ok := mirrors[in.op]
	return ok
}

// A program is a kernel for one instruction set, on virtual registers.
type program struct {
	isa    ISA
	code   []instruction
	values []valueInfo
}

// folds reports whether the instruction can take its last argument from memory.
func (p *program) folds(in *instruction) bool {
	if in.op == opMove {
		return true
	}
	return p.isa != NEON && in.op < opMove && p.values[in.args[len(in.args)-1]].class == vectorClass
}
