package summary

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/comparison"
	"github.com/brood/brood/cli/internal/analysis/stats"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/words"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/record"
)

// These keep an answer to one screen.
const maxTasks, maxGenes, maxBits, maxLevels = 8, 12, 64, 6

// An Answer is what the report, `brood compare` and the closing summary begin with.
type Answer struct {
	// Tasks are the rankings on the first measure, and Others those on the further measures.
	Tasks, Others []Task
	// Basis says what they rest on, and Caveats what may overturn them. `Backquotes` mark what is typed.
	Basis   string
	Caveats []string
}

// A Task is a ranking as people read it.
type Task struct {
	comparison.Ranking
	// Found introduces the Genes or the team that the first condition has found.
	Found, Genes string
	// Table has the best conditions, and Keys what each swept key does. Either may be nil.
	Table, Keys *table.Table
	// Rest counts the conditions that the table leaves out.
	Rest string
}

// NewAnswer words the rankings of some comparisons, of which there is at least one.
func NewAnswer(comparisons []comparison.Comparison) Answer {
	c := comparisons[0]
	a := Answer{Basis: fmt.Sprintf("Ranked by the median of %s: %s.", c.Quantity(), c.Description), Caveats: c.Caveats()}
	if len(c.Conditions) == 1 {
		a.Basis = fmt.Sprintf("The measure is %s: %s.", c.Quantity(), c.Description)
	}
	for _, r := range c.Rankings[:min(len(c.Rankings), maxTasks)] {
		a.Tasks = append(a.Tasks, newTask(c, r))
	}
	for _, other := range comparisons[1:] {
		for _, r := range other.Rankings[:min(len(other.Rankings), maxTasks)] {
			r.Title = strings.TrimSuffix(other.Name+", "+r.Title, ", ")
			a.Others = append(a.Others, Task{Ranking: r})
		}
	}
	if slices.ContainsFunc(c.Rankings, hasTies) {
		a.Basis += " Conditions share a rank if the tests cannot tell them from the first that has it."
	}
	if slices.ContainsFunc(c.Conditions, func(s comparison.Summary) bool { return s.Lost > 0 && len(s.Values) > 0 }) {
		a.Basis += " In the order, a replication without a value counts as the worst."
	}
	if slices.ContainsFunc(a.Tasks, func(t Task) bool { return t.Keys != nil }) {
		a.Basis += " A key's figures are untested medians over the other keys' settings."
	}
	if more := len(c.Rankings) - maxTasks; more > 0 {
		a.Caveats = append(a.Caveats, fmt.Sprintf("This leaves out %s: choose with `brood compare NAME --condition`.", words.Count(more, "further ranking")))
	}
	if a.Tasks == nil {
		a.Basis = fmt.Sprintf("There is nothing to rank: no replication has a value of %s.", c.Name)
	}
	return a
}

func hasTies(r comparison.Ranking) bool {
	return slices.ContainsFunc(r.Places, func(p comparison.Place) bool { return strings.HasSuffix(rank(r, p), "=") })
}

// rank marks a shared one, as in "2=".
func rank(r comparison.Ranking, p comparison.Place) string {
	switch {
	case p.Rank == 0:
		return "-"
	case p.Rank < len(r.Places) && r.Places[p.Rank].Rank == p.Rank:
		return fmt.Sprint(p.Rank, "=")
	}
	return fmt.Sprint(p.Rank)
}

func newTask(c comparison.Comparison, r comparison.Ranking) Task {
	t := Task{Ranking: r}
	switch find := c.Conditions[r.Places[0].Sample].Find; {
	case find == nil:
	case find.Team != "":
		t.Found, t.Genes = fmt.Sprintf("Its best team, which scores %s", find.Score), find.Team
	default:
		t.Found = fmt.Sprintf("Its best genes, with %s %s (replication %d, generation %d)",
			c.Quantity(), c.Format(find.Value), find.Replication, find.GetGeneration())
		t.Genes = genes(find.Space, find.GetChampion())
	}
	if len(r.Places) > 1 {
		shown := r.Places[:min(len(r.Places), comparison.LargeSweep)]
		if t.Table = places(c, r, shown); len(shown) < len(r.Places) {
			t.Rest = fmt.Sprintf("These are the best %d of %d conditions.", len(shown), len(r.Places))
		}
	}
	if r.Effects != nil {
		t.Keys = table.New("key", "values_from_best_to_worst_(median)")
		if r.Better == record.Neither {
			t.Keys.Columns[1] = "values_from_highest_to_lowest_(median)"
		}
		for _, e := range r.Effects {
			t.Keys.Add(e.Key, levels(c, e))
		}
	}
	return t
}

// places has a further column if the medians alone would not explain the order.
func places(c comparison.Comparison, r comparison.Ranking, shown []comparison.Place) *table.Table {
	var lacking, tied, intervals bool
	for i, p := range shown {
		s := c.Conditions[p.Sample]
		lacking, intervals = lacking || s.Lost > 0, intervals || !math.IsNaN(s.Median.Low)
		if i > 0 {
			before := c.Conditions[shown[i-1].Sample]
			tied = tied || s.Median.Value == before.Median.Value && s.Mean.Value != before.Mean.Value
		}
	}
	number := func(x float64) table.Shown { return table.Shown{Value: 0, Text: c.Format(x)} }
	t := table.New()
	for _, p := range shown {
		s := c.Conditions[p.Sample]
		name := table.Shown{Value: s.Label, Text: p.Name}
		row := table.Row{Columns: []string{"rank", "condition", "median"}, Cells: []any{rank(r, p), name, number(s.Median.Value)}}
		interval := strings.Replace(c.Format(s.Median.Low)+" to "+c.Format(s.Median.High), "- to -", "-", 1)
		if intervals {
			row.Add("95%_interval", table.Shown{Value: 0, Text: interval})
		}
		switch {
		case c.Key == comparison.TargetKey:
			row.Add("reached", table.OutOf(stats.Reached(s.Runs), len(s.Runs)))
		case lacking:
			row.Add("values", table.OutOf(len(s.Values), len(s.Values)+s.Lost))
		case tied:
			row.Add("mean", number(s.Mean.Value))
		}
		t.Append(row)
	}
	return t
}

// levels lists a key's values with their figures: of many, the best few and the worst.
func levels(c comparison.Comparison, e comparison.Effect) string {
	var parts []string
	for _, l := range e.Levels {
		parts = append(parts, fmt.Sprintf("%s (%s)", l.Value, c.Format(l.Median)))
	}
	if len(parts) > maxLevels {
		parts = slices.Replace(parts, maxLevels-2, len(parts)-1, "…")
	}
	return strings.Join(parts, ", ")
}

// genes writes the start of a genome, with its numbers rounded to six digits.
func genes(space evolve.Space, genome []byte) string {
	exact := space.Format(genome)
	if space.Reals == 0 && space.Bits > maxBits {
		return fmt.Sprintf("%s… (%s)", exact[:1+maxBits], words.Count(space.Bits, "bit"))
	} else if space.Reals == 0 {
		return exact
	}
	var parts []string
	if names := space.Names(); names != nil {
		var values map[string]json.RawMessage
		_ = json.Unmarshal([]byte(exact), &values) // Format writes JSON
		for _, name := range names {
			parts = append(parts, name+" = "+roundGene(string(values[name])))
		}
	} else {
		for value := range strings.SplitSeq(strings.Trim(exact, "[]"), ",") {
			parts = append(parts, roundGene(value))
		}
	}
	if len(parts) > maxGenes {
		parts = append(parts[:maxGenes], fmt.Sprintf("… (%s)", words.Count(len(parts), "gene")))
	}
	return strings.Join(parts, ", ")
}

// roundGene leaves whole numbers, and choices that are no numbers, as they are.
func roundGene(value string) string {
	if x, err := strconv.ParseFloat(value, 64); err == nil && strings.ContainsAny(value, ".e") {
		return strconv.FormatFloat(x, 'g', 6, 64)
	}
	return value
}

// Text returns the answer for a screen of the given width.
func (a Answer) Text(width int) string {
	prose := func(text string) string { return wrap(words.Printable(text), min(width, 100)) }
	sentence := func(t Task) string { return prose(strings.TrimPrefix(t.Title+": "+t.Sentence(), ": ")) }
	var paragraphs []string
	for _, t := range a.Tasks {
		text := sentence(t)
		if t.Found != "" {
			text += prose(t.Found+":") + "  " + words.Printable(t.Genes) + "\n"
		}
		paragraphs = append(paragraphs, text)
		if t.Table != nil {
			paragraphs = append(paragraphs, strings.TrimSuffix(t.Table.String()+t.Rest, "\n")+"\n")
		}
		if t.Keys != nil {
			paragraphs = append(paragraphs, t.Keys.String())
		}
	}
	basis := prose(a.Basis)
	for _, caveat := range a.Caveats {
		basis += words.Printable(caveat) + "\n"
	}
	paragraphs = append(paragraphs, basis)
	for _, t := range a.Others {
		paragraphs = append(paragraphs, sentence(t))
	}
	return strings.Join(paragraphs, "\n")
}

// A rankingJSON is a ranking for programs, whole and unrounded.
type rankingJSON struct {
	Measure  string `json:"measure"`
	Task     string `json:"task"`
	Better   string `json:"better"`
	Sentence string `json:"sentence"`
	// Winners were each shown to beat all the others.
	Winners []string     `json:"winners"`
	Genome  string       `json:"genome,omitempty"`
	Team    string       `json:"team,omitempty"`
	Ranking *table.Table `json:"ranking"`
	Keys    *table.Table `json:"keys"`
}

var directions = map[record.Direction]string{record.Higher: "higher", record.Lower: "lower", record.Neither: "neither"}

func answerJSON(comparisons ...comparison.Comparison) []rankingJSON {
	all := []rankingJSON{}
	for _, c := range comparisons {
		for _, r := range c.Rankings {
			j := rankingJSON{Measure: c.Key, Task: r.Title, Better: directions[r.Better], Sentence: r.Sentence(), Winners: []string{}}
			j.Ranking, j.Keys = table.New("rank", "condition", "name", "median"), table.New("key", "value", "median")
			first := c.Conditions[r.Places[0].Sample]
			for _, p := range r.Places[:r.Winners] {
				j.Winners = append(j.Winners, c.Conditions[p.Sample].Label)
			}
			if find := first.Find; find != nil && find.Team != "" {
				j.Team = find.Team
			} else if find != nil {
				j.Genome = find.Space.Format(find.GetChampion())
			}
			for _, p := range r.Places {
				var rank any
				if p.Rank > 0 {
					rank = p.Rank
				}
				j.Ranking.Add(rank, c.Conditions[p.Sample].Label, p.Name, c.Conditions[p.Sample].Median.Value)
			}
			for _, e := range r.Effects {
				for _, l := range e.Levels {
					j.Keys.Add(e.Key, l.Value, l.Median)
				}
			}
			all = append(all, j)
		}
	}
	return all
}
