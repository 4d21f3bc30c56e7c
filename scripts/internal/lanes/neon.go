package lanes

import (
	"bytes"
	"fmt"
	"go/types"
	"strings"
)

// Registers that the allocator leaves to this printer, beside R16 and R17.
const (
	neonScratch = 31
	neonPool    = "R19"
)

// A neonFile prints routines for arm64. Go's assembler lacks most vector arithmetic, so that is encoded here.
type neonFile struct {
	code bytes.Buffer
	pool pool
}

func (f *neonFile) line(format string, args ...any) { fmt.Fprintf(&f.code, "\t"+format+"\n", args...) }

func (f *neonFile) add(name string, signature *types.Signature, r routine) {
	frame, arguments := 0, int64(0)
	if r.slots > 0 {
		frame = 16*r.slots + 8 // the slots start 16 bytes above the stack pointer, and the frame 8
	}
	for p := range signature.Params().Variables() {
		arguments += sizes.Sizeof(p.Type())
	}
	fmt.Fprintf(&f.code, "\nTEXT ·%s(SB), $%d-%d\n", name, frame, arguments)
	f.line("MOVD $neon<>(SB), %s", neonPool)
	for _, s := range r.steps {
		f.step(s)
	}
}

func (f *neonFile) text() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s\n#include \"textflag.h\"\n%s\n", header, &f.code)
	f.pool.index(0) // a symbol cannot be empty
	for i, bits := range f.pool {
		for half := range 2 {
			fmt.Fprintf(&out, "DATA neon<>+%d(SB)/8, $0x%08x%08[2]x\n", 16*i+8*half, bits)
		}
	}
	fmt.Fprintf(&out, "GLOBL neon<>(SB), RODATA|NOPTR, $%d\n", 16*len(f.pool))
	return out.Bytes()
}

func (f *neonFile) operand(o operand) string {
	switch {
	case o.place == inSlot:
		return fmt.Sprintf("%d(RSP)", 16+16*o.n)
	case o.place == inPool:
		return fmt.Sprintf("%d(%s)", 16*f.pool.index(o.bits), neonPool)
	case o.place == inMemory:
		return fmt.Sprintf("%d(R%d)", o.mem.offset, o.base)
	case o.class == scalarClass:
		return fmt.Sprint("R", o.n)
	}
	return fmt.Sprint("F", o.n)
}

func (f *neonFile) step(s step) {
	switch {
	case s.op == opLabel:
		fmt.Fprintf(&f.code, "\n%s:\n", s.text)
	case s.op == opComment:
		fmt.Fprintf(&f.code, "\n\t// %s\n", s.text)
	case s.op == opReturn:
		f.line("RET")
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

func (f *neonFile) move(c class, from, to operand) {
	src, dst := f.operand(from), f.operand(to)
	switch {
	case c == scalarClass:
		name := map[int]string{0: "MOVD", 1: "MOVB", 2: "MOVH", 4: "MOVW", 8: "MOVD"}[from.mem.size+to.mem.size]
		if from.place == inMemory && !from.mem.signed && from.mem.size < 8 {
			name += "U"
		}
		f.line("%s %s, %s", name, src, dst)
	case from.mem.broadcast:
		f.line("ADD $%d, R%d, R16", from.mem.offset, from.base)
		f.line("VLD1R (R16), [V%d.S4]", to.n)
	case from.place == inRegister && to.place == inRegister:
		f.line("VMOV V%d.B16, V%d.B16", from.n, to.n)
	default:
		f.line("FMOVQ %s, %s", src, dst)
	}
}

func (f *neonFile) second(s step) string {
	if len(s.args) == 2 {
		return f.operand(s.args[1])
	}
	return fmt.Sprint("$", s.imm)
}

func (f *neonFile) jump(s step) {
	switch s.test {
	case always:
		f.line("B %s", s.text)
	case testAny, testNone:
		f.narrow(s.args[0].n)
		f.line("%s R16, %s", map[test]string{testAny: "CBNZ", testNone: "CBZ"}[s.test], s.text)
	default:
		f.line("CMP %s, %s", f.second(s), f.operand(s.args[0]))
		f.line("%s %s", [...]string{testEq: "BEQ", testNe: "BNE", testLt: "BLT", testGe: "BGE", testGt: "BGT", testLe: "BLE"}[s.test], s.text)
	}
}

// narrow puts 16 bits of each lane of a mask in R16.
func (f *neonFile) narrow(mask int) {
	f.word(0x0e612800|mask<<5|neonScratch, "xtn v%d.4h, v%d.4s", neonScratch, mask)
	f.line("FMOVD F%d, R16", neonScratch)
}

func (f *neonFile) scalar(s step) {
	dst := f.operand(s.dst)
	switch {
	case s.op == opParam:
		f.line("MOVD %s+%d(FP), %s", s.text, s.imm, dst)
	case s.op == opScalarSet:
		f.line("MOVD $%d, %s", s.imm, dst)
	case s.op == opScalarMul && len(s.args) == 1:
		f.line("MOVD $%d, R16", s.imm)
		f.line("MUL R16, %s, %s", f.operand(s.args[0]), dst)
	default:
		name := map[opcode]string{
			opScalarAdd: "ADD", opScalarSub: "SUB", opScalarMul: "MUL", opScalarAnd: "AND", opScalarOr: "ORR",
			opScalarShl: "LSL", opScalarShr: "LSR",
		}[s.op]
		f.line("%s %s, %s, %s", name, f.second(s), f.operand(s.args[0]), dst)
	}
}

// An encoding is an instruction of the Arm manual with all its registers zero.
type encoding struct {
	bits        int
	name, shape string
	swapped     bool // it takes the operation's arguments in the other order
}

var (
	encodings = map[opcode]encoding{
		opAdd: {0x4e20d400, "fadd", "4s", false}, opSub: {0x4ea0d400, "fsub", "4s", false},
		opMul: {0x6e20dc00, "fmul", "4s", false}, opDiv: {0x6e20fc00, "fdiv", "4s", false},
		opMin: {0x4ea0c400, "fminnm", "4s", false}, opMax: {0x4e20c400, "fmaxnm", "4s", false},
		opSqrt: {0x6ea1f800, "fsqrt", "4s", false}, opToFloat: {0x4e21d800, "scvtf", "4s", false},
		opGt: {0x6ea0e400, "fcmgt", "4s", false}, opLt: {0x6ea0e400, "fcmgt", "4s", true},
		opGe: {0x6e20e400, "fcmge", "4s", false}, opLe: {0x6e20e400, "fcmge", "4s", true},
		opEq:     {0x4e20e400, "fcmeq", "4s", false},
		opIntAdd: {0x4ea08400, "add", "4s", false}, opIntSub: {0x6ea08400, "sub", "4s", false},
		opIntMul: {0x4ea09c00, "mul", "4s", false},
		opIntMin: {0x4ea06c00, "smin", "4s", false}, opIntMax: {0x4ea06400, "smax", "4s", false},
		opIntEq: {0x6ea08c00, "cmeq", "4s", false}, opIntGt: {0x4ea03400, "cmgt", "4s", false},
		opAnd: {0x4e201c00, "and", "16b", false}, opOr: {0x4ea01c00, "orr", "16b", false},
		opXor: {0x6e201c00, "eor", "16b", false}, opNotAnd: {0x4e601c00, "bic", "16b", true},
		opMaskNot: {0x6e205800, "mvn", "16b", false},
	}
	bsl = encoding{0x6e601c00, "bsl", "16b", false}
	bit = encoding{0x6ea01c00, "bit", "16b", false}
	bif = encoding{0x6ee01c00, "bif", "16b", false}
)

func (f *neonFile) word(bits int, format string, args ...any) {
	f.line("WORD $0x%08x // %s", bits, fmt.Sprintf(format, args...))
}

// encode adds an instruction on a result register and one or two more.
func (f *neonFile) encode(e encoding, registers ...int) {
	if e.swapped {
		registers[1], registers[2] = registers[2], registers[1]
	}
	var names []string
	for i, n := range registers {
		e.bits |= n << []int{0, 5, 16}[i]
		names = append(names, fmt.Sprintf("v%d.%s", n, e.shape))
	}
	f.word(e.bits, "%s %s", e.name, strings.Join(names, ", "))
}

func (f *neonFile) vector(s step) {
	registers := []int{s.dst.n}
	for _, o := range s.args {
		registers = append(registers, o.n)
	}
	dst, first := registers[0], registers[1]
	switch s.op {
	case opNe:
		f.encode(encodings[opEq], registers...)
		f.encode(encodings[opMaskNot], dst, dst)
	case opSelect:
		f.blend(dst, first, registers[3], registers[2])
	case opShl:
		f.line("VSHL $%d, V%d.S4, V%d.S4", s.imm, first, dst)
	case opShr:
		f.line("VUSHR $%d, V%d.S4, V%d.S4", s.imm, first, dst)
	case opSplat:
		f.line("VDUP R%d, V%d.S4", first, dst)
	case opMaskBits:
		// Keep a different bit of each lane, and let a multiplication add them up in the top 16.
		f.narrow(first)
		f.line("AND $0x0008000400020001, R16")
		f.line("MOVD $0x0001000100010001, R17")
		f.line("MUL R17, R16")
		f.line("LSR $48, R16, R%d", dst)
	default:
		f.encode(encodings[s.op], registers...)
	}
}

// blend chooses among NEON's three selections, each of which overwrites a different argument.
func (f *neonFile) blend(dst, mask, set, unset int) {
	switch dst {
	case mask:
		f.encode(bsl, dst, set, unset)
	case unset:
		f.encode(bit, dst, set, mask)
	case set:
		f.encode(bif, dst, unset, mask)
	default:
		f.line("VMOV V%d.B16, V%d.B16", mask, dst)
		f.encode(bsl, dst, set, unset)
	}
}
