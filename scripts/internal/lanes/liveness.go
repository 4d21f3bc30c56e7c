package lanes

import (
	"maps"
	"math/big"
)

// leavingLoop is added to the distance of a use that comes only after the present loop has ended.
const leavingLoop = 1 << 20

// distances maps each live value to the number of instructions before its next use.
type distances map[value]int

// A block is the instructions from start up to end, which are entered at the top and left at the bottom.
type block struct {
	start, end int
	in, out    distances
}

// liveness is the global next-use analysis of Braun and Hack's "Register spilling and live-range splitting".
type liveness struct {
	blocks  []*block
	blockAt map[int]*block // by first instruction
	// after holds, for each instruction, where its values are next used, as a position
	// that may lie past the end of its block. Those that die are absent.
	after []distances
	// ranges holds, for each value, the instructions after which it is live.
	ranges []big.Int
}

func (p *program) analyse() *liveness {
	l := &liveness{blockAt: map[int]*block{}, after: make([]distances, len(p.code)), ranges: make([]big.Int, len(p.values))}
	for i, in := range p.code {
		if in.op == opLabel {
			in.label.at = i
		}
		if i == 0 || in.op == opLabel || p.code[i-1].op == opJump {
			l.blockAt[i] = &block{start: i}
			l.blocks = append(l.blocks, l.blockAt[i])
		}
		l.blocks[len(l.blocks)-1].end = i + 1
	}
	for changed := true; changed; {
		changed = false
		for i := range l.blocks {
			b := l.blocks[len(l.blocks)-1-i]
			before := b.in
			l.flow(p, b)
			changed = changed || !maps.Equal(before, b.in)
		}
	}
	for _, b := range l.blocks {
		l.walk(p, b, func(i int, next distances) {
			l.after[i] = distances{}
			for _, v := range append(p.code[i].uses(), p.code[i].dst) {
				if at, live := next[v]; live {
					l.after[i][v] = at
				}
			}
			for v := range next {
				l.ranges[v].SetBit(&l.ranges[v], i, 1)
			}
		})
	}
	return l
}

// flow recomputes a block's distances from those of its successors.
func (l *liveness) flow(p *program, b *block) {
	b.out = distances{}
	last := p.code[b.end-1]
	merge := func(start int) {
		penalty := 0
		if last.loop != nil && !last.loop.contains(start) {
			penalty = leavingLoop
		}
		for v, d := range l.blockAt[start].in {
			if known, ok := b.out[v]; !ok || d+penalty < known {
				b.out[v] = d + penalty
			}
		}
	}
	if last.op == opJump {
		merge(last.label.at)
	}
	if last.op != opReturn && (last.op != opJump || last.test != always) {
		merge(b.end)
	}
	b.in = l.walk(p, b, func(int, distances) {})
	for v := range b.in {
		b.in[v] -= b.start
	}
}

// walk goes backwards through a block. It shows visit the positions of the next uses after each instruction,
// and returns those at the block's start.
func (l *liveness) walk(p *program, b *block, visit func(i int, next distances)) distances {
	next := distances{}
	for v, d := range b.out {
		next[v] = b.end + d
	}
	for i := b.end - 1; i >= b.start; i-- {
		visit(i, next)
		delete(next, p.code[i].dst)
		for _, v := range p.code[i].uses() {
			next[v] = i
		}
	}
	return next
}
