package lanes

import "fmt"

// enter falls into a label, unless the instruction before it always jumps.
func (a *allocator) enter(l *label) {
	_, reached := a.entries[l]
	if a.position == 0 || !reached || a.code[a.position-1].op != opJump || a.code[a.position-1].test != always {
		first := len(a.steps)
		a.arrive(l)
		if in := a.code[a.position].loop; in != nil && in.head == l {
			for i := first; i < len(a.steps); i++ {
				a.steps[i].loop = in.outer
			}
		}
	}
	a.state = a.entries[l]
	a.add(step{op: opLabel, text: l.name})
}

// jump adds a jump, with the moves that its label needs on the taken path alone.
func (a *allocator) jump(s step, to *label) {
	state, first := a.state, len(a.steps)
	a.add(s)
	a.arrive(to)
	a.state = state
	if len(a.steps) == first+1 {
		a.steps[first].text = to.name
		return
	}
	a.add(step{op: opJump, test: always, text: to.name})
	if s.test == always {
		a.steps = append(a.steps[:first], a.steps[first+1:]...)
		return
	}
	stay := fmt.Sprint("stay", a.position)
	a.steps[first].test, a.steps[first].text = s.test.not(), stay
	a.add(step{op: opLabel, text: stay})
}

// arrive brings the registers into the state that a label expects. The first arrival settles that state.
func (a *allocator) arrive(l *label) {
	a.state = a.liveOnly(a.state, a.live.blockAt[l.at].in)
	a.arrivals[l] = a.state
	if _, settled := a.entries[l]; !settled {
		a.entries[l] = a.settle(l)
	}
	entry := a.entries[l]
	for c := range classes {
		a.conform(c, &entry)
	}
}

func (a *allocator) liveOnly(r registers, live distances) registers {
	for c := range classes {
		for n, t := range r[c] {
			if _, ok := live[t.value]; !ok {
				r[c][n] = tenant{}
			}
		}
	}
	return r
}

// settle chooses a label's state. A loop gets the values with which its body ended in the walk before.
// The end of a branch keeps the present ones, but for those that are free to drop and that the other path drops.
func (a *allocator) settle(l *label) registers {
	entry := a.state
	if plan, ok := a.plans[l]; ok {
		for c := range classes {
			for n, t := range entry[c] {
				switch planned := plan.find(c, t.value); {
				case t.value == none:
				case planned >= 0 && l.loop:
					entry[c][n] = plan[c][planned]
				case planned >= 0:
					entry[c][n].dirty = t.dirty || plan[c][planned].dirty
				case l.loop || !t.dirty:
					entry[c][n] = tenant{}
				}
			}
			for _, t := range plan[c] {
				if l.loop && t.value != none && entry.find(c, t.value) < 0 {
					entry[c][entry.find(c, none)] = t
				}
			}
		}
	}
	for c := range classes {
		for n, t := range entry[c] {
			if t.value != none {
				a.hints[t.value] = n
			}
		}
	}
	return entry
}

// conform saves, moves and reloads the registers of one class until they match entry.
func (a *allocator) conform(c class, entry *registers) {
	for n, t := range a.state[c] {
		if t.value == none {
			continue
		}
		to := entry.find(c, t.value)
		if to < 0 || !entry[c][to].dirty {
			a.save(c, n)
		}
		if to < 0 {
			a.state[c][n] = tenant{}
		}
	}
	for a.shuffle(c, entry) {
		continue
	}
	for n, t := range entry[c] {
		if t.value != a.state[c][n].value {
			a.reload(c, n, t.value)
		}
	}
}

// shuffle moves one value towards its register, and reports whether any was out of place.
func (a *allocator) shuffle(c class, entry *registers) bool {
	shift := func(from, to int) {
		a.move(operand{place: inRegister, class: c, n: to}, operand{place: inRegister, class: c, n: from})
		a.state[c][to], a.state[c][from] = a.state[c][from], tenant{}
	}
	blocked := -1
	for n, t := range a.state[c] {
		if t.value == none || t.value == entry[c][n].value {
			continue
		}
		if to := entry.find(c, t.value); a.state[c][to].value == none {
			shift(n, to)
			return true
		}
		blocked = n
	}
	if blocked < 0 {
		return false
	}
	// Only cycles remain. Break one through a spare register, or else through memory.
	if spare := a.free(c, none); spare >= 0 {
		shift(blocked, spare)
	} else {
		a.save(c, blocked)
		a.state[c][blocked] = tenant{}
	}
	return true
}
