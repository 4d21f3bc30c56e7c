package lanes

import (
	"fmt"
	"go/types"
)

// A Cond is a condition to branch on.
type Cond struct {
	test test
	args []value
	imm  int
}

// Not holds when c does not.
func (c Cond) Not() Cond {
	c.test = c.test.not()
	return c
}

func (k *Kernel) newLabel(name string) *label {
	k.labels++
	return &label{name: fmt.Sprint(name, k.labels)}
}

func (k *Kernel) place(l *label) { k.emit(instruction{op: opLabel, label: l}) }

func (k *Kernel) jump(c Cond, to *label) {
	k.emit(instruction{op: opJump, test: c.test, args: c.args, imm: c.imm, label: to})
}

// If runs body when c holds.
func (k *Kernel) If(c Cond, body func()) {
	end := k.newLabel("endif")
	k.jump(c.Not(), end)
	k.nested(body)
	k.place(end)
}

// IfElse runs then when c holds, and otherwise when it does not.
func (k *Kernel) IfElse(c Cond, then, otherwise func()) {
	other, end := k.newLabel("else"), k.newLabel("endif")
	k.jump(c.Not(), other)
	k.nested(then)
	k.jump(Cond{test: always}, end)
	k.place(other)
	k.nested(otherwise)
	k.place(end)
}

// Loop runs body until it breaks.
func (k *Kernel) Loop(body func()) {
	k.iterate(nil, body, func() Cond { return Cond{test: always} })
}

// While runs body for as long as a condition holds.
func (k *Kernel) While(holds func() Cond, body func()) { k.iterate(new(holds().Not()), body, holds) }

// Repeat runs body for i from 0 up to n, an int or a Scalar.
func (k *Kernel) Repeat(n Operand, body func(i Scalar)) {
	i := NewVar(k.Scalar(0))
	k.iterate(i.Get().Ge(n).unless(n), func() { body(i.Get()) }, func() Cond {
		i.Set(i.Get().Add(1))
		return i.Get().Lt(n)
	})
}

// Range runs body for each element of an array or slice.
func (k *Kernel) Range(list Ref, body func(element Ref)) {
	first, n := list.element(), list.count()
	cursor, end := NewVar(first), first.Skip(n).pointer()
	k.iterate(cursor.Get().pointer().Eq(end).unless(n), func() { body(cursor.Get().follow()) }, func() Cond {
		cursor.Set(cursor.Get().Skip(1))
		return cursor.Get().pointer().Ne(end)
	})
}

// unless drops a loop's test for emptiness if its count is a positive constant.
func (c Cond) unless(count Operand) *Cond {
	if n, ok := count.(int); ok && n > 0 {
		return nil
	}
	return &c
}

// iterate records a loop with its test at the bottom.
func (k *Kernel) iterate(empty *Cond, body func(), again func() Cond) {
	l := &loop{name: k.heading, head: k.newLabel("loop"), next: k.newLabel("next"), exit: k.newLabel("done"), depth: 1, outer: k.loop}
	l.head.loop, l.exit.loop = true, true
	if l.outer != nil {
		l.depth += l.outer.depth
	}
	if empty != nil {
		k.jump(*empty, l.exit)
	}
	k.loop = l
	k.place(l.head)
	k.nested(body)
	k.place(l.next)
	k.jump(again(), l.head)
	k.loop = l.outer
	k.place(l.exit)
}

// Interleave records body for i from 0 up to n, and lets their instructions alternate, so that each one's latency is
// hidden by the others' work. The bodies must not branch, set a Var, or read what another stores.
func (k *Kernel) Interleave(n int, body func(i int)) {
	before, bodies := k.code, make([][]instruction, n)
	for i := range bodies {
		k.code = nil
		body(i)
		bodies[i] = k.code
		require(len(k.code) == len(bodies[0]), "interleaved bodies differ in length")
	}
	k.code = before
	for position := range bodies[0] {
		for _, code := range bodies {
			require(code[position].label == nil, "an interleaved body branches")
			k.code = append(k.code, code[position])
		}
	}
}

// BreakIf leaves the innermost loop when c holds.
func (k *Kernel) BreakIf(c Cond) { k.jump(c, k.loop.exit) }

// ContinueIf starts the innermost loop's next round when c holds.
func (k *Kernel) ContinueIf(c Cond) { k.jump(c, k.loop.next) }

// Variable lists the types that a Var can hold.
type Variable[T any] interface {
	Float | Int | Mask | Scalar | Ref
	// clone copies the value into new virtual registers.
	clone() T
	// assign overwrites the receiver's virtual registers.
	assign(T)
}

// A Var holds whatever a loop carries or a branch changes. All other values are immutable.
type Var[T Variable[T]] struct{ cell T }

// NewVar returns a variable that holds x.
func NewVar[T Variable[T]](x T) *Var[T] { return &Var[T]{x.clone()} }

// Get returns what the variable holds now.
func (v *Var[T]) Get() T { return v.cell.clone() }

// Set makes the variable hold x.
func (v *Var[T]) Set(x T) { v.cell.assign(x) }

func (k *Kernel) clone(v value) value {
	return k.define(k.values[v].class, instruction{op: opMove, args: []value{v}})
}

func (k *Kernel) assign(dst, src value) {
	k.emit(instruction{op: opMove, dst: dst, args: []value{src}})
}

func (b bundle) copy() bundle { return b.k.each(func(i int) value { return b.k.clone(b.part(i)) }) }

func (b bundle) overwrite(x bundle) {
	for i := range b.k.vectors {
		b.k.assign(b.part(i), x.part(i))
	}
}

func (a Float) clone() Float     { return Float{a.copy()} }
func (a Int) clone() Int         { return Int{a.copy()} }
func (m Mask) clone() Mask       { return Mask{m.copy()} }
func (s Scalar) clone() Scalar   { return Scalar{s.k, s.k.clone(s.v)} }
func (a Float) assign(x Float)   { a.overwrite(x.bundle) }
func (a Int) assign(x Int)       { a.overwrite(x.bundle) }
func (m Mask) assign(x Mask)     { m.overwrite(x.bundle) }
func (s Scalar) assign(x Scalar) { s.k.assign(s.v, x.v) }

func (r Ref) clone() Ref {
	r.at = address{base: r.pointer().clone().v}
	if r.length != none {
		r.length = r.k.clone(r.length)
	}
	return r
}

func (r Ref) assign(x Ref) {
	require(types.Identical(r.typ, x.typ), "a variable for %s is set to %s", r.typ, x.typ)
	r.k.assign(r.at.base, x.pointer().v)
	if r.length != none {
		r.k.assign(r.length, x.length)
	}
}
