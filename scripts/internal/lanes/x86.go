package lanes

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/ir"
	avo "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// extensions lists what each kernel may use: no more than package kernel checks for.
var extensions = map[ISA][]string{AVX2: {"AVX", "AVX2"}, AVX512: {"AVX", "AVX512F", "AVX512DQ"}}

var (
	x86Scalars = []reg.GPPhysical{reg.RAX, reg.RBX, reg.RCX, reg.RDX, reg.RSI, reg.RDI, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13}
	// x86Frame points at the slots, which it aligns to a cache line. Go's calling wrapper restores it.
	x86Frame = reg.R14
)

// An x86File prints routines for AVX2 and AVX-512.
type x86File struct {
	*build.Context
	isas  []ISA // of each function
	isa   ISA
	pools map[ISA]*pool
}

func newX86File() *x86File {
	return &x86File{Context: build.NewContext(), pools: map[ISA]*pool{AVX2: {}, AVX512: {}}}
}

func (f *x86File) add(name string, signature *types.Signature, isa ISA, r routine) {
	f.isa, f.isas = isa, append(f.isas, isa)
	f.Function(name)
	f.Signature(gotypes.NewSignature(signature.Params().At(0).Pkg(), signature))
	if r.slots > 0 {
		const line = 64
		f.LEAQ(f.AllocLocal(r.slots*4*isa.Lanes()+line).Offset(line-1), x86Frame)
		f.ANDQ(avo.I8(-line), x86Frame)
	}
	for _, s := range r.steps {
		f.step(s)
	}
}

// entrySize is the size of a constant. AVX-512 can broadcast a memory operand, and AVX2 cannot.
func entrySize(isa ISA) int {
	if isa == AVX512 {
		return 4
	}
	return 4 * isa.Lanes()
}

func (f *x86File) text() ([]byte, error) {
	for _, isa := range []ISA{AVX2, AVX512} {
		if len(*f.pools[isa]) == 0 {
			continue
		}
		f.StaticGlobal(string(isa))
		f.DataAttributes(attr.RODATA | attr.NOPTR)
		for _, bits := range *f.pools[isa] {
			if isa == AVX512 {
				f.AppendDatum(avo.U32(bits))
			}
			for range entrySize(isa) / 8 {
				f.AppendDatum(avo.U64(uint64(bits)<<32 | uint64(bits)))
			}
		}
	}
	file, err := f.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Concat(pass.Verify, pass.Func(pass.IncludeTextFlagHeader), pass.FunctionPass(pass.RequiredISAExtensions)).Execute(file); err != nil {
		return nil, err
	}
	for i, function := range file.Functions() {
		for _, needed := range function.ISA {
			if !slices.Contains(extensions[f.isas[i]], needed) {
				return nil, fmt.Errorf("%s needs %s", function.Name, needed)
			}
		}
	}
	return printer.NewGoAsm(printer.Config{Name: generator}).Print(file)
}

func (f *x86File) operand(o operand) avo.Op {
	width := 4 * f.isa.Lanes()
	switch o.place {
	case inSlot:
		return avo.Mem{Base: x86Frame, Disp: o.n * width}
	case inPool:
		return avo.NewDataAddr(avo.NewStaticSymbol(string(f.isa)), f.pools[f.isa].index(o.bits)*entrySize(f.isa))
	case inMemory:
		mem := avo.Mem{Base: x86Scalars[o.base], Disp: o.mem.offset}
		if o.mem.index != none {
			return mem.Idx(x86Scalars[o.index], uint8(o.mem.scale))
		}
		return mem
	}
	switch {
	case o.class == scalarClass:
		return x86Scalars[o.n]
	case o.class == maskClass:
		return reg.Opmask.Lookup(reg.Index(o.n+1), reg.S64) // K0 cannot mask
	case f.isa == AVX512:
		return reg.Vector.Lookup(reg.Index(o.n), reg.S512)
	}
	return reg.Vector.Lookup(reg.Index(o.n), reg.S256)
}

// broadcasts reports whether an operand is one element in memory that fills all lanes.
func (f *x86File) broadcasts(o operand) bool {
	return o.mem.broadcast || o.place == inPool && f.isa == AVX512
}

func (f *x86File) step(s step) {
	switch {
	case s.op == opLabel:
		f.Label(s.text)
	case s.op == opComment:
		f.Comment(s.text)
	case s.op == opReturn:
		f.VZEROUPPER()
		f.RET()
	case s.op == opJump:
		f.jump(s)
	case s.op == opMove || s.op == opLoad:
		f.move(s.dst.class, s.args[0], s.dst)
	case s.op == opStore:
		f.move(s.args[0].class, s.args[0], s.args[1])
	case s.op >= opParam:
		f.scalar(s)
	default:
		f.vector(s)
	}
}

func (f *x86File) move(c class, from, to operand) {
	src, dst := f.operand(from), f.operand(to)
	switch {
	case c == maskClass:
		f.KMOVW(src, dst)
	case c == vectorClass && f.broadcasts(from):
		f.VBROADCASTSS(src, dst)
	case c == vectorClass:
		f.VMOVUPS(src, dst)
	case from.place == inMemory && from.mem.signed:
		map[int]func(src, dst avo.Op){1: f.MOVBQSX, 2: f.MOVWQSX, 4: f.MOVLQSX, 8: f.MOVQ}[from.mem.size](src, dst)
	case from.place == inMemory:
		map[int]func(src, dst avo.Op){1: f.MOVBQZX, 2: f.MOVWQZX, 4: f.MOVLQZX, 8: f.MOVQ}[from.mem.size](src, dst)
	case to.mem.size == 1:
		f.MOVB(x86Scalars[from.n].As8(), dst)
	case to.mem.size == 2:
		f.MOVW(x86Scalars[from.n].As16(), dst)
	case to.mem.size == 4:
		f.MOVL(x86Scalars[from.n].As32(), dst)
	default:
		f.MOVQ(src, dst)
	}
}

func (f *x86File) second(s step) avo.Op {
	if len(s.args) == 2 {
		return f.operand(s.args[1])
	}
	return avo.I32(s.imm)
}

func (f *x86File) jump(s step) {
	switch {
	case s.test == always:
	case s.test < testAny:
		f.CMPQ(f.operand(s.args[0]), f.second(s))
	case f.isa == AVX512:
		f.KORTESTW(f.operand(s.args[0]), f.operand(s.args[0]))
	default:
		f.VTESTPS(f.operand(s.args[0]), f.operand(s.args[0]))
	}
	jumps := [...]func(avo.Op){
		testEq: f.JEQ, testNe: f.JNE, testLt: f.JLT, testGe: f.JGE, testGt: f.JGT, testLe: f.JLE,
		testAny: f.JNE, testNone: f.JEQ, always: f.JMP,
	}
	jumps[s.test](avo.LabelRef(s.text))
}

func (f *x86File) scalar(s step) {
	dst := f.operand(s.dst)
	switch s.op {
	case opParam:
		f.MOVQ(avo.NewParamAddr(s.text, s.imm), dst)
		return
	case opScalarSet:
		f.MOVQ(avo.I64(s.imm), dst)
		return
	}
	a, b := f.operand(s.args[0]), f.second(s)
	switch {
	case s.op == opScalarMul && len(s.args) == 1:
		f.IMUL3Q(b, a, dst)
		return
	case s.op == opScalarShl || s.op == opScalarShr:
		b = avo.U8(s.imm)
	case b == dst && a != dst && s.op == opScalarSub:
		f.NEGQ(dst)
		f.ADDQ(a, dst)
		return
	case b == dst:
		a, b = b, a
	}
	if a != dst {
		f.MOVQ(a, dst)
	}
	switch s.op {
	case opScalarAdd:
		f.ADDQ(b, dst)
	case opScalarSub:
		f.SUBQ(b, dst)
	case opScalarMul:
		f.IMULQ(b, dst)
	case opScalarAnd:
		f.ANDQ(b, dst)
	case opScalarOr:
		f.ORQ(b, dst)
	case opScalarShl:
		f.SHLQ(b, dst)
	case opScalarShr:
		f.SHRQ(b, dst)
	}
}

type constructor = func(...avo.Op) (*ir.Instruction, error)

// x86Vector gives the instruction for an operation, where AVX2 and AVX-512 share its name.
var x86Vector = map[opcode]constructor{
	opAdd: x86.VADDPS, opSub: x86.VSUBPS, opMul: x86.VMULPS, opDiv: x86.VDIVPS, opSqrt: x86.VSQRTPS,
	opMin: x86.VMINPS, opMax: x86.VMAXPS, opToFloat: x86.VCVTDQ2PS,
	opIntAdd: x86.VPADDD, opIntSub: x86.VPSUBD, opIntMul: x86.VPMULLD,
	opIntMin: x86.VPMINSD, opIntMax: x86.VPMAXSD, opIntEq: x86.VPCMPEQD, opIntGt: x86.VPCMPGTD,
	opAnd: x86.VANDPS, opOr: x86.VORPS, opXor: x86.VXORPS, opNotAnd: x86.VANDNPS,
	opShl: x86.VPSLLD, opShr: x86.VPSRLD,
}

// predicates are VCMPPS's quiet comparisons. Only != holds for a NaN, as in Go.
var predicates = map[opcode]avo.U8{opEq: 0x00, opNe: 0x04, opLt: 0x11, opLe: 0x12, opGe: 0x1d, opGt: 0x1e}

func (f *x86File) vector(s step) {
	// Go's assembler lists operands from the last argument to the first, then the result.
	var ops []avo.Op
	for _, o := range slices.Backward(s.args) {
		ops = append(ops, f.operand(o))
	}
	ops = append(ops, f.operand(s.dst))
	special := f.avx2
	if f.isa == AVX512 {
		special = f.avx512
	}
	in, err := special(s, ops)
	if in == nil && err == nil {
		in, err = shared(s, ops)
	}
	require(err == nil, "operation %d on %v: %v", s.op, ops, err)
	if f.broadcasts(s.args[len(s.args)-1]) && in.Opcode != "VBROADCASTSS" {
		in.Suffixes = append([]string{"BCST"}, in.Suffixes...)
	}
	f.Instruction(in)
}

func shared(s step, ops []avo.Op) (*ir.Instruction, error) {
	if predicate, ok := predicates[s.op]; ok {
		return x86.VCMPPS(slices.Insert(ops, 0, avo.Op(predicate))...)
	}
	if s.op == opShl || s.op == opShr {
		ops = slices.Insert(ops, 0, avo.Op(avo.U8(s.imm)))
	}
	return x86Vector[s.op](ops...)
}

// avx2 returns the last instruction of an operation that is particular to AVX2, having added any before it.
func (f *x86File) avx2(s step, ops []avo.Op) (*ir.Instruction, error) {
	switch s.op {
	case opSelect:
		return x86.VBLENDVPS(ops[2], ops[0], ops[1], ops[3])
	case opMaskBits:
		return x86.VMOVMSKPS(ops[0], x86Scalars[s.dst.n].As32())
	case opSplat:
		low := reg.Vector.Lookup(reg.Index(s.dst.n), reg.S128)
		f.VMOVD(x86Scalars[s.args[0].n].As32(), low)
		return x86.VPBROADCASTD(low, ops[1])
	}
	return nil, nil
}

// avx512 is as avx2.
func (f *x86File) avx512(s step, ops []avo.Op) (*ir.Instruction, error) {
	onMasks := map[opcode]func(a, b, dst avo.Op) (*ir.Instruction, error){
		opAnd: x86.KANDW, opOr: x86.KORW, opXor: x86.KXORW, opNotAnd: x86.KANDNW,
	}
	if logic, ok := onMasks[s.op]; ok && s.dst.class == maskClass {
		return logic(ops[0], ops[1], ops[2])
	}
	switch s.op {
	case opSelect:
		return x86.VBLENDMPS(ops...)
	case opLimit:
		const lesserSizeWithFirstSign = 0b0010
		return x86.VRANGEPS(avo.U8(lesserSizeWithFirstSign), ops[0], ops[1], ops[2])
	case opKeep:
		if f.broadcasts(s.args[1]) {
			return x86.VBROADCASTSS_Z(ops[0], ops[1], ops[2])
		}
		return x86.VMOVUPS_Z(ops[0], ops[1], ops[2])
	case opMaskNot:
		return x86.KNOTW(ops[0], ops[1])
	case opMaskInt:
		return x86.VPMOVM2D(ops[0], ops[1])
	case opMaskBits:
		return x86.KMOVW(ops[0], x86Scalars[s.dst.n].As32())
	case opSplat:
		return x86.VPBROADCASTD(x86Scalars[s.args[0].n].As32(), ops[1])
	}
	return nil, nil
}
