package lanes

import (
	"cmp"
	"slices"
)

func (p *program) optimise() {
	p.dropDeadCode()
	p.foldLoads()
	p.coalesce()
}

// dropDeadCode keeps what stores and jumps depend on, and the labels that are jumped to or that bound a loop.
func (p *program) dropDeadCode() {
	needed, targets := map[value]bool{none: true}, map[*label]bool{}
	for size := 0; size != len(needed); {
		size = len(needed)
		for _, in := range slices.Backward(p.code) {
			if in.op == opJump {
				targets[in.label] = true
			}
			if needed[in.dst] {
				for _, v := range in.uses() {
					needed[v] = true
				}
			}
		}
	}
	p.code = slices.DeleteFunc(p.code, func(in instruction) bool {
		return !needed[in.dst] || in.op == opLabel && !targets[in.label] && !in.label.loop
	})
}

// foldLoads makes a vector that is loaded for one use a memory operand of its user.
func (p *program) foldLoads() {
	uses := make([]int, len(p.values))
	for _, in := range p.code {
		for _, v := range in.uses() {
			uses[v]++
		}
	}
	movable, folded := map[value]address{}, map[value]bool{}
	for i := range p.code {
		switch in := &p.code[i]; {
		case in.op == opLabel || in.op == opJump:
			clear(movable)
		case in.op == opStore:
			for v, from := range movable {
				if from.mayOverlap(in.mem) {
					delete(movable, v)
				}
			}
		case in.op == opLoad:
			if uses[in.dst] == 1 && p.values[in.dst].class == vectorClass && (!in.mem.broadcast || p.isa == AVX512) {
				movable[in.dst] = in.mem
			}
		case in.op != opMove && p.folds(in):
			last := len(in.args) - 1
			if movable[in.args[last]].base == none && movable[in.args[0]].base != none && in.canMirror() {
				in.mirror()
			}
			if from, ok := movable[in.args[last]]; ok {
				folded[in.args[last]] = true
				in.args[last], in.mem = none, from
			}
		}
	}
	p.code = slices.DeleteFunc(p.code, func(in instruction) bool { return folded[in.dst] })
}

func (a address) mayOverlap(b address) bool {
	if a.base != b.base || a.index != b.index || a.scale != b.scale {
		return true
	}
	return a.offset < b.offset+b.size && b.offset < a.offset+a.size
}

// coalesce gives both sides of a move one name, unless either is written while the other is live.
// It removes the copies that variables make, those in the deepest loops first.
func (p *program) coalesce() {
	live := p.analyse()
	writes, merged := make([][]int, len(p.values)), map[value]value{}
	name := func(v value) value {
		for merged[v] != none {
			v = merged[v]
		}
		return v
	}
	var moves []instruction
	for i, in := range p.code {
		writes[in.dst] = append(writes[in.dst], i)
		if in.op == opMove && !p.values[in.args[0]].constant {
			moves = append(moves, in)
		}
	}
	clobbers := func(a, b value) bool {
		return slices.ContainsFunc(writes[a], func(i int) bool {
			in := p.code[i]
			return live.ranges[b].Bit(i) == 1 && (in.op != opMove || name(in.args[0]) != b && name(in.args[0]) != a)
		})
	}
	slices.SortStableFunc(moves, func(a, b instruction) int { return cmp.Compare(b.loop.weight(), a.loop.weight()) })
	for _, move := range moves {
		if a, b := name(move.dst), name(move.args[0]); a != b && !clobbers(a, b) && !clobbers(b, a) {
			merged[b], writes[a] = a, append(writes[a], writes[b]...)
			live.ranges[a].Or(&live.ranges[a], &live.ranges[b])
		}
	}
	for i := range p.code {
		in := &p.code[i]
		in.dst, in.mem.base, in.mem.index = name(in.dst), name(in.mem.base), name(in.mem.index)
		in.args = slices.Clone(in.args)
		for j, v := range in.args {
			in.args[j] = name(v)
		}
	}
	p.code = slices.DeleteFunc(p.code, func(in instruction) bool { return in.op == opMove && in.dst == in.args[0] })
}

// weight guesses how often a loop's body runs.
func (l *loop) weight() int {
	if l == nil {
		return 1
	}
	return 1 << (3 * l.depth)
}
