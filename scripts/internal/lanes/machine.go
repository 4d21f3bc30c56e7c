package lanes

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// A place is the kind of location that an operand names.
type place int

const (
	nowhere place = iota
	inRegister
	inSlot // of the stack frame
	inPool // of constants
	inMemory
)

// An operand is a location after register allocation.
type operand struct {
	place       place
	class       class
	n           int     // the register or slot
	bits        uint32  // the constant
	mem         address // of which base and index say only whether they are present
	base, index int     // registers
}

// A step is an instruction after register allocation.
type step struct {
	op   opcode
	dst  operand
	args []operand
	imm  int
	test test
	text string // a label, parameter or comment
	loop *loop
}

// A routine is a function ready to be printed.
type routine struct {
	steps []step
	slots int
}

// cost estimates a routine's time, to choose between allocations.
func (r routine) cost() int {
	total := 0
	for _, s := range r.steps {
		cost := 4
		if s.dst.place == inSlot {
			cost += 4
		}
		if s.reads(inSlot) || s.reads(inPool) {
			cost++
		}
		total += cost * s.loop.weight()
	}
	return total
}

func (s step) reads(p place) bool {
	return slices.ContainsFunc(s.args, func(o operand) bool { return o.place == p })
}

// A pool numbers the constants of one assembly file.
type pool []uint32

func (p *pool) index(bits uint32) int {
	if !slices.Contains(*p, bits) {
		*p = append(*p, bits)
	}
	return slices.Index(*p, bits)
}

type tally struct{ instructions, arithmetic, divides, loads, stores, spills, reloads int }

func (t *tally) add(s step) {
	count := func(n *int, yes bool) {
		if yes {
			*n++
		}
	}
	count(&t.instructions, s.op != opLabel && s.op != opComment)
	count(&t.arithmetic, s.op < opLoad && s.op != opMove)
	count(&t.divides, s.op == opDiv || s.op == opSqrt)
	count(&t.loads, s.op != opStore && (s.reads(inMemory) || s.reads(inPool)))
	count(&t.stores, s.op == opStore)
	count(&t.spills, s.dst.place == inSlot)
	count(&t.reloads, s.reads(inSlot))
}

// report prints a line for each loop of the routine, without the loops inside it.
func (r routine) report(w io.Writer, name string) {
	order, tallies := []*loop{nil}, map[*loop]*tally{nil: {}}
	for _, s := range r.steps {
		if tallies[s.loop] == nil {
			order, tallies[s.loop] = append(order, s.loop), &tally{}
		}
		tallies[s.loop].add(s)
	}
	for _, l := range order {
		if l != nil {
			name = fmt.Sprintf("%s%s: %s", strings.Repeat("  ", l.depth), l.head.name, l.name)
		}
		t := tallies[l]
		fmt.Fprintf(w, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n", name, t.instructions, t.arithmetic, t.divides, t.loads, t.stores, t.spills, t.reloads)
	}
}

const reportHeader = "loop\tinstructions\tarithmetic\tdivides\tloads\tstores\tspills\treloads"
