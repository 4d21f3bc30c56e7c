package diversity

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A Caste lists robots that are all ε-equivalent, in rising order. Castes may overlap.
type Caste []int

// A Method is a way to find castes. The two agree wherever castes are disjoint.
type Method string

const (
	// Cliques finds every maximal set of mutually equivalent robots. Their number can grow
	// exponentially, so past [MaxCastes] it fails with [ErrTooManyCastes].
	Cliques Method = "cliques"
	// Greedy is Balch's clustering, which finds at most one of those sets for each robot: starting
	// from that robot, it admits each other in turn who is equivalent to all members so far. The
	// order of the turns depends on the differences, not on the robots' numbers.
	Greedy Method = "greedy"
)

// MaxCastes is the largest number of castes that [Cliques] finds at one ε.
const MaxCastes = 10000

// ErrTooManyCastes is the error of [Cliques] for a society with more than [MaxCastes] castes.
var ErrTooManyCastes = fmt.Errorf("more than %d overlapping castes, the limit of method %s: use method %s", MaxCastes, Cliques, Greedy)

// DefaultMethod returns [Cliques] for a society of at most 25 distinct robots, which cannot reach
// [MaxCastes], and [Greedy] for a larger one.
func (s *Society) DefaultMethod() Method {
	if len(s.clones()) <= 25 {
		return Cliques
	}
	return Greedy
}

// Castes returns the castes at epsilon, the largest first.
func (s *Society) Castes(epsilon float64, method Method) ([]Caste, error) {
	if epsilon < 0 || math.IsNaN(epsilon) {
		return nil, fmt.Errorf("epsilon is %v, and must be 0 or more", epsilon)
	}
	g, err := s.graph(method)
	if err != nil {
		return nil, err
	}
	for a := range g.robots {
		for b := range a {
			if s.Equivalent(g.robots[a][0], g.robots[b][0], epsilon) {
				g.link(a, b)
			}
		}
	}
	var castes []Caste
	collect := func(members set) { castes = append(castes, g.caste(members)) }
	if method == Greedy {
		for seed := range g.robots {
			collect(g.greedyCaste(seed))
		}
	} else if !g.cliques(g.everyone(), collect) {
		return nil, fmt.Errorf("at ε = %v: %w", epsilon, ErrTooManyCastes)
	}
	slices.SortFunc(castes, func(a, b Caste) int { return cmp.Or(len(b)-len(a), slices.Compare(a, b)) })
	return slices.CompactFunc(castes, slices.Equal), nil
}

// A graph links the groups of clones that are ε-equivalent.
type graph struct {
	robots     [][]int // of each vertex
	neighbours []set
}

// graph returns the society's graph without links, its vertices in the order that method needs.
func (s *Society) graph(method Method) (*graph, error) {
	g := &graph{}
	switch method {
	case Cliques:
		g.robots = s.clones()
	case Greedy:
		g.robots = s.greedyOrder()
	default:
		return nil, fmt.Errorf("unknown method %q: use %s or %s", method, Cliques, Greedy)
	}
	for range g.robots {
		g.neighbours = append(g.neighbours, newSet(len(g.robots)))
	}
	return g, nil
}

func (g *graph) link(a, b int) {
	g.neighbours[a].add(b)
	g.neighbours[b].add(a)
}

func (g *graph) everyone() set {
	all := newSet(len(g.robots))
	for v := range g.robots {
		all.add(v)
	}
	return all
}

func (g *graph) caste(members set) Caste {
	var caste Caste
	for v := range members.all() {
		caste = append(caste, g.robots[v]...)
	}
	slices.Sort(caste)
	return caste
}

// size returns the number of robots in members.
func (g *graph) size(members set) int {
	size := 0
	for v := range members.all() {
		size += len(g.robots[v])
	}
	return size
}
