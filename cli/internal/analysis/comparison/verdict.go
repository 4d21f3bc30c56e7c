package comparison

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/record"
)

var whichWay = map[record.Direction]string{
	record.Higher: "higher is better", record.Lower: "lower is better", record.Neither: "neither way counts as better",
}

// judge finds a ranking's winners, and writes its sentence.
func (c Comparison) judge(r *Ranking, t tests) {
	ranked := slices.DeleteFunc(slices.Clone(r.Places), func(p Place) bool { return p.Rank == 0 })
	first, name := c.Conditions[ranked[0].Sample], quoted(ranked[0].Name)
	tied := slices.IndexFunc(ranked, func(p Place) bool { return p.Rank > 1 })
	switch {
	case len(ranked) == 1:
		r.Headline = "a single condition"
		if len(r.Places) > 1 {
			r.Headline = "only " + name + " has a result"
		}
		r.Evidence = fmt.Sprintf("%s (%s)%s", c.alone(first), whichWay[r.Better], first.losses("it"))
		if !first.Unfinished {
			r.Headline = words.Capital(r.Headline)
		}
	case slices.ContainsFunc(ranked, func(p Place) bool { return c.Conditions[p.Sample].Scale != first.Scale }):
		margin, figures := c.lead(ranked[0], ranked[1])
		r.Headline, r.Evidence = c.leads(ranked, margin)+", on unlike tasks or parameters", figures
	case tied > 0 && len(c.unbeaten(t, ranked[:tied], ranked[tied:])) == 0:
		c.crown(r, ranked[:tied], ranked[tied:])
	default:
		c.doubt(r, t, ranked)
	}
	r.Evidence += "."
	if slices.ContainsFunc(r.Places, func(p Place) bool { return c.Conditions[p.Sample].Unfinished }) {
		r.Headline = "So far, " + r.Headline
	}
}

// unbeaten returns those of the rest that some of the top was not shown to beat.
func (c Comparison) unbeaten(t tests, top, rest []Place) []Place {
	return slices.DeleteFunc(slices.Clone(rest), func(loser Place) bool {
		return !slices.ContainsFunc(top, func(p Place) bool { return !c.beats(t, p.Sample, loser.Sample) })
	})
}

// crown writes the sentence of a ranking in which each of the top beats each of the rest.
func (c Comparison) crown(r *Ranking, top, rest []Place) {
	margin, figures := c.lead(top[len(top)-1], rest[0])
	name, wins, win, beyond := quoted(top[0].Name), "is highest", "are highest", " or more"
	if r.Better != record.Neither {
		r.Winners, wins, win, beyond = len(top), "wins", "win", " or better"
	}
	if len(top) == 1 {
		r.Headline, r.Evidence = name+" "+wins+margin, figures
		return
	}
	r.Evidence = fmt.Sprintf("%s; %d conditions share first place", strings.Replace(figures, " against ", beyond+" against ", 1), len(top))
	switch common := c.commonName(top, rest); {
	case common != "":
		r.Headline = quoted(common) + " " + wins + margin
	case len(top) == 2:
		r.Headline = fmt.Sprintf("%s and %s %s%s", name, quoted(top[1].Name), win, margin)
	default:
		r.Headline = fmt.Sprintf("%s and %d others %s%s", name, len(top)-1, win, margin)
	}
}

// doubt writes the sentence of a ranking that has no winner.
func (c Comparison) doubt(r *Ranking, t tests, ranked []Place) {
	margin, figures := c.lead(ranked[0], ranked[1])
	unbeaten := c.unbeaten(t, ranked[:1], ranked[1:])
	hasTooFew := func(p Place) bool { return t[[2]int{ranked[0].Sample, p.Sample}].Verdict == TooFew }
	winner := "winner"
	if r.Better == record.Neither {
		winner = "difference"
	}
	r.Headline, r.Evidence = c.leads(ranked, margin)+", with no clear "+winner, figures
	switch {
	case len(t) == 0:
		r.Headline = c.leads(ranked, margin) + ", untested"
	case slices.ContainsFunc(unbeaten, hasTooFew):
		r.Headline = c.leads(ranked, margin) + ", with too few replications to show a " + winner
		r.Evidence += fmt.Sprintf("; the tests need %d of each", replicationsNeeded(len(c.Pairs)))
	case len(unbeaten) > 1:
		r.Evidence += fmt.Sprintf("; it cannot be told from %d others", len(unbeaten))
	case unbeaten[0] == ranked[1]:
		r.Evidence += "; the two cannot be told apart"
	default:
		r.Evidence += "; it cannot be told from " + quoted(unbeaten[0].Name)
	}
}

// leads says who is ahead, without a claim that this is more than chance.
func (c Comparison) leads(ranked []Place, margin string) string {
	first, name := c.Conditions[ranked[0].Sample], quoted(ranked[0].Name)
	level := slices.DeleteFunc(slices.Clone(ranked[1:]), func(p Place) bool {
		other := c.Conditions[p.Sample]
		return first.Median.Value != other.Median.Value || first.Mean.Value != other.Mean.Value || first.Lost != other.Lost
	})
	switch len(level) {
	case 0:
		return name + " leads" + margin
	case 1:
		return name + " and " + quoted(level[0].Name) + " are level"
	}
	return fmt.Sprintf("%s and %d others are level", name, len(level))
}

// quoted marks the ends of a name that has several parts.
func quoted(name string) string {
	if strings.Contains(name, ",") {
		return "“" + name + "”"
	}
	return name
}

// alone gives the figure of a condition that has no rival.
func (c Comparison) alone(s Summary) string {
	if math.IsInf(s.Median.Value, 1) {
		return fmt.Sprintf("%d of %d reached the target", stats.Reached(s.Runs), len(s.Runs))
	}
	return fmt.Sprintf("median %s %s", c.Quantity(), c.Format(s.Median.Value))
}

// lead returns the margin of one place over another, as in " by 0.2", and the figures behind it.
func (c Comparison) lead(ahead, behind Place) (margin, figures string) {
	a, b := c.Conditions[ahead.Sample], c.Conditions[behind.Sample]
	ending := fmt.Sprintf(" for %s (%s)%s%s", quoted(behind.Name), whichWay[a.Better],
		a.losses(quoted(ahead.Name)), b.losses(quoted(behind.Name)))
	average, x, y := "median", a.Median.Value, b.Median.Value
	if math.IsInf(x, 1) || math.IsInf(y, 1) {
		return "", fmt.Sprintf("%d of %d reached the target against %d of %d for %s",
			stats.Reached(a.Runs), len(a.Runs), stats.Reached(b.Runs), len(b.Runs), quoted(behind.Name))
	}
	if x == y && a.Mean.Value != b.Mean.Value {
		average, x, y = "mean", a.Mean.Value, b.Mean.Value
	}
	if a.order(x, y) < 0 { // else it leads by losing fewer replications
		margin = " by " + strings.Replace(c.Format(math.Abs(x-y)), "%", " points", 1)
	}
	first, second := apart(x, y, c.Format)
	return margin, fmt.Sprintf("%s %s %s against %s%s", average, c.Quantity(), first, second, ending)
}

// apart formats two numbers, with more digits if they would look the same.
func apart(x, y float64, format func(float64) string) (first, second string) {
	first, second = format(x), format(y)
	for digits := 4; first == second && x != y && digits <= 17 && !strings.HasSuffix(first, "%"); digits++ {
		first, second = strconv.FormatFloat(x, 'g', digits, 64), strconv.FormatFloat(y, 'g', digits, 64)
	}
	return first, second
}

// losses returns a clause on the replications that a condition's figure leaves out.
func (s Sample) losses(name string) string {
	if s.Lost == 0 {
		return ""
	}
	return fmt.Sprintf("; %s has no value in %d of %d replications", name, s.Lost, s.Lost+len(s.Values))
}

// Quantity is the Name, except that it says so where fitness is that which the run recorded.
func (m Measure) Quantity() string {
	if _, ok := recordedRules[m.Key]; ok {
		return "recorded fitness"
	}
	return m.Name
}

// Format writes a value of the measure for people.
func (m Measure) Format(x float64) string {
	switch {
	case math.IsNaN(x), math.IsInf(x, -1):
		return "-"
	case m.Key == TargetKey, math.IsInf(x, 1):
		return words.Whole(x)
	case m.Unit == record.Percent:
		return fmt.Sprintf("%.1f%%", 100*x)
	}
	return rounded(x)
}

// rounded writes a number with at least two significant digits.
func rounded(x float64) string {
	if size := math.Abs(x); 0.001 <= size && size < 0.01 {
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	return words.Round(x)
}
