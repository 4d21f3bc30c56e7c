package results

import (
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Replication holds the history of one replication.
type Replication struct {
	Rows []*broodv1.Row
	// Ended is set once it has reached its length, its budget or its target, or its own optimiser has returned.
	Ended bool
	// zeroed names the series in which an empty value counts as 0, since some replication of its condition has one.
	zeroed []string
}

// Len returns the number of its rows.
func (r Replication) Len() int { return len(r.Rows) }

// Last returns its latest row, or nil.
func (r Replication) Last() *broodv1.Row {
	if len(r.Rows) == 0 {
		return nil
	}
	return r.Rows[len(r.Rows)-1]
}

// First returns the replication as it was when it had n rows.
func (r Replication) First(n int) Replication { return Replication{Rows: r.Rows[:n], zeroed: r.zeroed} }

// ended reports whether a replication has come to any of the limits of its condition.
func (r Replication) ended(c *Condition) bool { return r.rowsLeft(c) == 0 }

func (r Replication) rowsLeft(c *Condition) int {
	best := r.Last().GetGeneration().GetBest()
	return c.ends.RowsLeft(search.Progress{Rows: r.Len(), Evaluations: r.Evaluations(), Best: best, Population: r.PopulationSize()})
}

// RecentGames is how many of its last games a learning team is judged on.
const RecentGames = 20

// Recent returns the last games, RecentGames of them if there are so many.
func (r Replication) Recent() []*broodv1.Game {
	return each(r.Rows[max(0, r.Len()-RecentGames):], (*broodv1.Row).GetGame)
}

// RecentShare returns the team's share of the points in its recent games.
func (r Replication) RecentShare() float64 {
	var scored, conceded uint32
	for _, game := range r.Recent() {
		scored, conceded = scored+game.GetScored(), conceded+game.GetConceded()
	}
	return search.Share(scored, conceded)
}

// LastChange returns the last game that changed the team's policies.
func (r Replication) LastChange() int {
	game := max(0, r.Len()-1)
	for game > 0 && r.Rows[game].GetGame().GetPolicies() == r.Rows[game-1].GetGame().GetPolicies() {
		game--
	}
	return game
}
