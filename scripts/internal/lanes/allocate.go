package lanes

import (
	"math/big"
	"slices"
)

// A tenant is the value in a register.
type tenant struct {
	value value
	dirty bool // its stack slot is out of date
	// hoistedAt is the instruction that loaded it, though it could have used it from memory,
	// in the hope that it stays in the register for the whole loop.
	hoistedAt int
}

// registers says what each register holds. A live value that is in none is in its slot or in the pool.
type registers [classes][32]tenant

func (r *registers) find(c class, v value) int {
	return slices.IndexFunc(r[c][:], func(t tenant) bool { return t.value == v })
}

// registerCounts leaves out the registers that Go or the printers reserve.
var registerCounts = map[ISA][classes]int{AVX2: {16, 0, 12}, AVX512: {32, 7, 12}, NEON: {31, 0, 16}}

// An allocator walks through a program once, and evicts the value whose next use is furthest away (Belady's rule).
// What should be in registers at a label it learns from the walk before.
type allocator struct {
	*program
	live *liveness

	plans   map[*label]registers // from the walk before: the state in which each label was last reached
	evicted map[int]bool         // from all walks before: the hoists that did not last

	routine
	position int
	state    registers
	next     distances
	entries  map[*label]registers
	arrivals map[*label]registers
	hints    map[value]int
	slotOf   map[value]int
	slotUse  []*big.Int
}

// allocate returns the cheapest of several walks.
func (p *program) allocate() routine {
	const walks = 10
	var best routine
	last := &allocator{live: p.analyse(), evicted: map[int]bool{}}
	for walk := range walks {
		a := &allocator{
			program: p, live: last.live, plans: last.arrivals, evicted: last.evicted,
			entries: map[*label]registers{}, arrivals: map[*label]registers{}, hints: map[value]int{}, slotOf: map[value]int{},
		}
		a.walk()
		if walk == 0 || a.cost() < best.cost() {
			best = a.routine
		}
		last = a
	}
	return best
}

func (a *allocator) walk() {
	for _, b := range a.live.blocks {
		a.position, a.next = b.start, distances{}
		for v, d := range b.in {
			a.next[v] = b.start + d
		}
		if a.code[b.start].op == opLabel {
			a.enter(a.code[b.start].label)
		}
		a.state = a.liveOnly(a.state, b.in)
		for a.position = b.start; a.position < b.end; a.position++ {
			if in := a.code[a.position]; in.op != opLabel {
				a.translate(in)
			}
		}
	}
	a.slots = len(a.slotUse)
}

func (a *allocator) add(s step) {
	s.loop = a.code[a.position].loop
	a.steps = append(a.steps, s)
}

func (a *allocator) translate(in instruction) {
	folded := a.chooseFolded(&in) // this may mirror the operation, so it comes first
	s := step{op: in.op, imm: in.imm, test: in.test, text: in.text}
	pinned := in.uses()
	for _, v := range pinned {
		if v != folded {
			a.fetch(v, pinned)
		}
	}
	for _, v := range in.args {
		s.args = append(s.args, a.locate(v, in.mem))
	}
	if in.op == opJump {
		a.jump(s, in.label)
		return
	}
	a.release(in)
	if in.dst != none {
		a.result(&s, in.dst)
	}
	if s.op != opMove || s.dst != s.args[0] {
		a.add(s)
	}
}

// chooseFolded returns the argument that the instruction will read from its slot or the pool, if any.
func (a *allocator) chooseFolded(in *instruction) value {
	if !a.folds(in) || in.mem.base != none {
		return none
	}
	last := len(in.args) - 1
	if in.canMirror() && a.register(in.args[last]) >= 0 && a.register(in.args[0]) < 0 {
		in.mirror()
	}
	v := in.args[last]
	if a.register(v) >= 0 || slices.Index(in.args, v) < last {
		return none
	}
	// A register that is idle throughout a loop may as well hold what the loop reads.
	next, again := a.live.after[a.position][v]
	if c := a.values[v].class; again && next < leavingLoop && in.loop != nil && !a.evicted[a.position] && a.free(c, v) >= 0 {
		a.fetch(v, nil)
		a.state[c][a.register(v)].hoistedAt = a.position
	}
	return v
}

// release frees the registers of the values that the instruction uses for the last time, or overwrites.
func (a *allocator) release(in instruction) {
	for _, v := range append(in.uses(), in.dst) {
		next, live := a.live.after[a.position][v]
		a.next[v] = next
		if n := a.register(v); v != none && n >= 0 && (!live || v == in.dst) {
			a.state[a.values[v].class][n] = tenant{}
		}
	}
}

func (a *allocator) result(s *step, v value) {
	c := a.values[v].class
	s.dst = operand{place: inRegister, class: c, n: a.vacate(c, v, nil)}
	if _, live := a.live.after[a.position][v]; live {
		a.state[c][s.dst.n] = tenant{value: v, dirty: true}
	}
}

func (a *allocator) register(v value) int { return a.state.find(a.values[v].class, v) }

func (a *allocator) locate(v value, mem address) operand {
	if v == none {
		return operand{place: inMemory, mem: mem, base: a.register(mem.base), index: a.register(mem.index)}
	}
	if n := a.register(v); n >= 0 {
		return operand{place: inRegister, class: a.values[v].class, n: n}
	}
	return a.home(v)
}

// home returns a value's place in memory. Values that are never live together share a slot.
func (a *allocator) home(v value) operand {
	info := a.values[v]
	if info.constant {
		return operand{place: inPool, bits: info.bits}
	}
	if _, ok := a.slotOf[v]; !ok {
		span := new(big.Int).Lsh(&a.live.ranges[v], 1) // a slot is read by the instruction after which its value is dead
		span.Or(span, &a.live.ranges[v])
		slot := slices.IndexFunc(a.slotUse, func(use *big.Int) bool { return new(big.Int).And(use, span).Sign() == 0 })
		if slot < 0 {
			slot, a.slotUse = len(a.slotUse), append(a.slotUse, new(big.Int))
		}
		a.slotOf[v] = slot
		a.slotUse[slot].Or(a.slotUse[slot], span)
	}
	return operand{place: inSlot, class: info.class, n: a.slotOf[v]}
}

func (a *allocator) move(dst, src operand) { a.add(step{op: opMove, dst: dst, args: []operand{src}}) }

// fetch brings a value into a register.
func (a *allocator) fetch(v value, pinned []value) {
	if c := a.values[v].class; a.register(v) < 0 {
		a.reload(c, a.vacate(c, v, pinned), v)
	}
}

func (a *allocator) reload(c class, n int, v value) {
	a.move(operand{place: inRegister, class: c, n: n}, a.home(v))
	a.state[c][n] = tenant{value: v}
}

// save brings a register's slot up to date.
func (a *allocator) save(c class, n int) {
	if t := &a.state[c][n]; t.dirty {
		a.move(a.home(t.value), operand{place: inRegister, class: c, n: n})
		t.dirty = false
	}
}

// free returns an empty register for v, or -1. It tries to leave values where the loop's start expects them.
func (a *allocator) free(c class, v value) int {
	if n, ok := a.hints[v]; ok && a.state[c][n].value == none {
		return n
	}
	var expected registers
	if l := a.code[a.position].loop; l != nil {
		expected = a.entries[l.head]
	}
	found := -1
	for n := range registerCounts[a.isa][c] {
		if a.state[c][n].value != none {
			continue
		}
		if expected[c][n].value == none {
			return n
		}
		found = n
	}
	return found
}

// vacate returns an empty register for v, and evicts a value that is not pinned if it must.
func (a *allocator) vacate(c class, v value, pinned []value) int {
	if n := a.free(c, v); n >= 0 {
		return n
	}
	victim, furthest := -1, -1
	for n, t := range a.state[c][:registerCounts[a.isa][c]] {
		distance := a.next[t.value] - a.position + 1
		switch {
		case a.isa != NEON && (a.values[t.value].constant || t.hoistedAt != 0):
			distance *= 16 // most of its uses can be memory operands
		case !t.dirty:
			distance *= 2
		}
		if distance > furthest && !slices.Contains(pinned, t.value) {
			victim, furthest = n, distance
		}
	}
	if at := a.state[c][victim].hoistedAt; at != 0 && a.code[at].loop.contains(a.position) {
		a.evicted[at] = true
	}
	a.save(c, victim)
	a.state[c][victim] = tenant{}
	return victim
}
