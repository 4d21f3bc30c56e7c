package diversity

import (
	"encoding/binary"
	"slices"
)

// grow returns the caste that Balch's clustering builds round seed.
func (g *graph) grow(seed int) set {
	members := slices.Clone(g.neighbours[seed])
	for v := range members.all() {
		members.keep(g.neighbours[v])
		members.add(v)
	}
	members.add(seed)
	return members
}

// A greedyTally follows the sizes of a graph's greedy castes as links are added.
type greedyTally struct {
	*graph
	sizes  sizes
	castes []set          // grown from each seed
	seeds  map[string]int // how many seeds grow each distinct caste
}

func newGreedyTally(g *graph, sizes sizes) *greedyTally {
	t := &greedyTally{graph: g, sizes: sizes, seeds: map[string]int{}}
	for seed := range g.robots {
		t.castes = append(t.castes, g.grow(seed))
		t.record(t.castes[seed], 1)
	}
	return t
}

func (t *greedyTally) entropy() float64 { return t.sizes.entropy() }

func (t *greedyTally) join(pairs []pair) error {
	stale := newSet(len(t.robots))
	for _, p := range pairs {
		t.link(p.a, p.b)
		t.markAdmissions(stale, p.a, p.b)
		t.markAdmissions(stale, p.b, p.a)
	}
	for seed := range stale.all() {
		t.record(t.castes[seed], -1)
		t.castes[seed] = t.grow(seed)
		t.record(t.castes[seed], 1)
	}
	return nil
}

// markAdmissions marks the seeds whose castes refused newcomer only for want of its link to member.
func (t *greedyTally) markAdmissions(stale set, member, newcomer int) {
	links := t.neighbours[newcomer]
	if t.castes[member].withinBelow(links, newcomer) {
		stale.add(member)
	}
	if member > newcomer {
		return
	}
	for seed := range links.intersection(t.neighbours[member]).all() {
		if caste := t.castes[seed]; caste.has(member) && caste.withinBelow(links, newcomer) {
			stale.add(seed)
		}
	}
}

// record notes that one seed more, or one fewer, grows caste.
func (t *greedyTally) record(caste set, change int) {
	bytes, _ := binary.Append(nil, binary.LittleEndian, []uint64(caste)) // words always encode
	key := string(bytes)
	before := t.seeds[key]
	if t.seeds[key] += change; before+change == 0 {
		delete(t.seeds, key)
	}
	if before == 0 || before+change == 0 {
		t.sizes[t.size(caste)] += change
	}
}
