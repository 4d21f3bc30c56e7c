package diversity

import (
	"encoding/binary"
	"slices"
)

// greedyCaste returns the caste that Balch's clustering builds round seed.
func (g *graph) greedyCaste(seed int) set {
	members := slices.Clone(g.neighbours[seed])
	for v := range members.all() {
		members.intersect(g.neighbours[v])
		members.add(v)
	}
	members.add(seed)
	return members
}

// A greedyCounter updates the sizes of a graph's greedy castes as links are added.
type greedyCounter struct {
	*graph
	sizes  sizes
	castes []set          // grown from each seed
	seeds  map[string]int // how many seeds grow each distinct caste
}

func newGreedyCounter(g *graph, sizes sizes) *greedyCounter {
	t := &greedyCounter{graph: g, sizes: sizes, seeds: map[string]int{}}
	for seed := range g.robots {
		t.castes = append(t.castes, g.greedyCaste(seed))
		t.record(t.castes[seed], 1)
	}
	return t
}

func (t *greedyCounter) entropy() float64 { return t.sizes.entropy() }

func (t *greedyCounter) addLinks(pairs []pair) error {
	stale := newSet(len(t.robots))
	for _, p := range pairs {
		t.link(p.a, p.b)
		t.markStaleSeeds(stale, p.a, p.b)
		t.markStaleSeeds(stale, p.b, p.a)
	}
	for seed := range stale.all() {
		t.record(t.castes[seed], -1)
		t.castes[seed] = t.greedyCaste(seed)
		t.record(t.castes[seed], 1)
	}
	return nil
}

// markStaleSeeds marks the seeds whose castes left newcomer out only because it had no link to member.
func (t *greedyCounter) markStaleSeeds(stale set, member, newcomer int) {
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
func (t *greedyCounter) record(caste set, change int) {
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
