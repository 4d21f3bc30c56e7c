package results

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Standing is a team's result in a census, over all replications.
type Standing struct {
	Team             string
	Entropy          float64
	Scored, Conceded uint64
}

// Share returns the team's share of the points.
func (s Standing) Share() float64 { return Share(s.Scored, s.Conceded) }

// Standings rank teams by their share of the points, best first.
type Standings []Standing

// Census ranks the teams of one condition. It adds up rows of the same team, and leaves out a
// team in whose games nobody scored.
func Census(teams []*broodv1.Team) Standings {
	totals := map[string]Standing{}
	for _, team := range teams {
		if scored, conceded := uint64(team.GetScored()), uint64(team.GetConceded()); scored+conceded > 0 {
			sum := totals[team.GetTeam()]
			totals[team.GetTeam()] = Standing{team.GetTeam(), team.GetEntropy(), sum.Scored + scored, sum.Conceded + conceded}
		}
	}
	return slices.SortedFunc(maps.Values(totals), func(a, b Standing) int {
		return cmp.Or(cmp.Compare(b.Share(), a.Share()), cmp.Compare(a.Team, b.Team))
	})
}

// Levels groups the teams by social entropy, lowest first.
func (s Standings) Levels() []Standings {
	byEntropy := map[float64]Standings{}
	for _, team := range s {
		byEntropy[team.Entropy] = append(byEntropy[team.Entropy], team)
	}
	return slices.SortedFunc(maps.Values(byEntropy), func(a, b Standings) int { return cmp.Compare(a[0].Entropy, b[0].Entropy) })
}

// MeanShare returns the mean of the teams' shares.
func (s Standings) MeanShare() float64 { return stat.Mean(each(s, Standing.Share), nil) }

// Correlation returns Pearson's r between the teams' entropies and their shares.
func (s Standings) Correlation() float64 {
	return stat.Correlation(each(s, func(team Standing) float64 { return team.Entropy }), each(s, Standing.Share), nil)
}

// Verdict answers the question "does diversity win games?" in a few sentences.
func (s Standings) Verdict() string {
	homogeneous := slices.IndexFunc(s, func(team Standing) bool { return team.Entropy == 0 })
	mixed := slices.IndexFunc(s, func(team Standing) bool { return team.Entropy > 0 })
	r := s.Correlation()
	if homogeneous < 0 || mixed < 0 || math.IsNaN(r) {
		return "There are too few results to tell."
	}
	// Chance alone keeps r within two standard errors of 0; beyond ±0.5 it is large, after Cohen.
	answer, chance := "Not by itself", 2/math.Sqrt(float64(len(s)))
	switch {
	case r > max(chance, 0.5):
		answer = "Yes"
	case r > chance:
		answer = "It helps, but the policies matter more"
	case r < -chance:
		answer = "No, on average it loses them"
	}
	better := slices.IndexFunc(s, func(team Standing) bool { return team.Share() == s[homogeneous].Share() })
	return fmt.Sprintf("%s: over %d teams, entropy and share of points correlate at r = %.2f.\n"+
		"The best mixed team, %s, takes %.1f%%. The best homogeneous one, %s, takes %.1f%%, and %d mixed teams take more.",
		answer, len(s), r, s[mixed].Team, 100*s[mixed].Share(), s[homogeneous].Team, 100*s[homogeneous].Share(), better)
}

// each returns a measure of every item, leaving out NaN.
func each[T any](items []T, measure func(T) float64) []float64 {
	var values []float64
	for _, item := range items {
		if x := measure(item); !math.IsNaN(x) {
			values = append(values, x)
		}
	}
	return values
}
