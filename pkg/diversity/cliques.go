package diversity

import (
	"math"
	"slices"
)

// cliques visits the maximal cliques among the given vertices, by Bron and Kerbosch's search with
// Tomita's pivot. It gives up and returns false if there are more than MaxCastes.
func (g *graph) cliques(among set, visit func(members set)) bool {
	members, found := newSet(len(g.robots)), 0
	var extend func(candidates, tried set) bool
	extend = func(candidates, tried set) bool {
		if candidates.empty() {
			if tried.empty() {
				visit(members)
				found++
			}
			return found <= MaxCastes
		}
		covered := g.neighbours[g.pivot(candidates, tried)]
		for v := range candidates.all() {
			if covered.has(v) {
				continue
			}
			members.add(v)
			if !extend(candidates.intersection(g.neighbours[v]), tried.intersection(g.neighbours[v])) {
				return false
			}
			members.remove(v)
			candidates.remove(v)
			tried.add(v)
		}
		return true
	}
	return extend(slices.Clone(among), newSet(len(g.robots)))
}

// pivot returns a vertex that leaves few candidates outside its neighbours.
func (g *graph) pivot(candidates, tried set) int {
	best, fewest := 0, math.MaxInt
	for _, vertices := range []set{tried, candidates} {
		for v := range vertices.all() {
			if left := candidates.countWithout(g.neighbours[v]); left < fewest {
				best, fewest = v, left
			}
			if fewest <= 1 {
				return best
			}
		}
	}
	return best
}

// A cliqueCounter updates the sizes of a graph's maximal cliques as links are added.
type cliqueCounter struct {
	*graph
	sizes sizes
	count int
}

func newCliqueCounter(g *graph, sizes sizes) *cliqueCounter {
	t := &cliqueCounter{graph: g, sizes: sizes}
	for _, robots := range g.robots {
		t.record(len(robots), 1)
	}
	return t
}

func (t *cliqueCounter) entropy() float64 { return t.sizes.entropy() }

func (t *cliqueCounter) addLinks(pairs []pair) error {
	// Links that arrive together are added one by one. A graph on the way may have too many cliques
	// although the final one does not, so only a full recount can give ErrTooManyCastes.
	incremental := len(pairs) < len(t.robots)
	for _, p := range pairs {
		incremental = incremental && t.countLink(p.a, p.b)
		t.link(p.a, p.b)
	}
	if !incremental && !t.recount() {
		return ErrTooManyCastes
	}
	return nil
}

func (t *cliqueCounter) record(size, change int) {
	t.sizes[size] += change
	t.count += change
}

func (t *cliqueCounter) recount() bool {
	clear(t.sizes)
	t.count = 0
	return t.cliques(t.everyone(), func(members set) { t.record(t.size(members), 1) })
}

// countLink counts the effect of linking a and b. Each maximal clique K of their common
// neighbours gives the new clique K+a+b, which replaces K+a and K+b where those were maximal.
func (t *cliqueCounter) countLink(a, b int) bool {
	complete := t.cliques(t.neighbours[a].intersection(t.neighbours[b]), func(core set) {
		size := t.size(core)
		t.record(size+len(t.robots[a])+len(t.robots[b]), 1)
		outsiders := t.everyone()
		for v := range core.all() {
			outsiders.intersect(t.neighbours[v])
		}
		for _, end := range []int{a, b} {
			if outsiders.intersection(t.neighbours[end]).empty() {
				t.record(size+len(t.robots[end]), -1)
			}
		}
	})
	return complete && t.count <= MaxCastes
}
