package fresh

import (
	"context"
	"slices"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/analysis/stats"
)

// GridTrials is the most trials that two champions of one replication get.
const GridTrials = 10

// A Tournament holds the scores of the champions of one condition's sampled generations.
type Tournament struct {
	Condition int
	// Generations run from the first to the last that all the Replications have. Those have begun.
	Generations  []uint32
	Replications []int
	// Fresh[g][r] is the fitness of a replication's champion of Generations[g] against other replications:
	// Nolfi and Floreano's master tournament, but against champions that it has never met.
	Fresh [][]float64
	// Grid[g][h][r] is its fitness against the champion of Generations[h] from its own replication: Cliff and Miller's
	// plot of current individuals against ancestral opponents, with the later opponents too.
	Grid [][][]float64
}

// A Progress says whether a tournament's last champions beat its first.
type Progress struct {
	// First, Last and their difference, the Gain, are means over the replications.
	First, Last float64
	Gain        stats.Estimate
	// Improved counts the replications that ended better than they began.
	Improved int
	// P is that of Wilcoxon's signed-rank test, after Holm's correction over all the tournaments.
	// LeastP is what it would be if all the replications had improved.
	P, LeastP float64
}

// ProgressOf returns that of each tournament.
func ProgressOf(e *results.Experiment, tournaments []Tournament) []Progress {
	all := make([]Progress, len(tournaments))
	var p, least []float64
	for i, t := range tournaments {
		first, last := t.Fresh[0], t.Fresh[len(t.Fresh)-1]
		var gains []float64
		for r := range first {
			if gains = append(gains, last[r]-first[r]); e.Conditions[t.Condition].Better(last[r], first[r]) {
				all[i].Improved++
			}
		}
		all[i].First, all[i].Last, all[i].Gain = stats.Mean(first), stats.Mean(last), meanOf(gains)
		p, least = append(p, stats.SignedRank(gains)), append(least, stats.LeastSignedRankP(len(gains)))
	}
	p, least = stats.Holm(p), stats.Holm(least)
	for i := range all {
		all[i].P, all[i].LeastP = p[i], least[i]
	}
	return all
}

// A Draw says who meets whom in some tournaments.
type Draw struct {
	tournaments []Tournament
	// Fresh meet other replications, and Grid their own. Both are in the order of the tournaments' scores.
	Fresh, Grid []Subject
}

// NewDraw samples the generations of the chosen replications, in those of the chosen conditions that coevolve.
func NewDraw(ctx context.Context, e *results.Experiment, choice champion.Choice) (d Draw, _ error) {
	conditions := e.Where(choice.Conditions, results.Coevolves)
	history, err := e.HistoryOf(ctx, conditions)
	if err != nil {
		return d, err
	}
	for _, condition := range conditions {
		t, length := Tournament{Condition: condition}, e.Conditions[condition].Length()
		choice.Conditions = []int{condition}
		for _, n := range choice.Replications(history) {
			if rows := history[condition][n].Len(); rows > 0 {
				t.Replications, length = append(t.Replications, n), min(length, rows)
			}
		}
		if t.Replications == nil {
			continue
		}
		t.Generations = slices.Compact(sampled(length))
		if err := d.add(ctx, e, t); err != nil {
			return d, err
		}
	}
	return d, nil
}

func (d *Draw) add(ctx context.Context, e *results.Experiment, t Tournament) error {
	var champions []champion.Champion
	for _, condition := range []int{t.Condition, e.Facing(t.Condition)} {
		for _, generation := range t.Generations {
			for _, n := range t.Replications {
				champions = append(champions, champion.At(condition, n, generation))
			}
		}
	}
	if err := champion.Load(ctx, e, champions); err != nil {
		return err
	}
	own, opponents := SubjectsOf(champions[:len(champions)/2]), champions[len(champions)/2:]
	for ofGeneration := range slices.Chunk(own, len(t.Replications)) {
		for i := range opponents {
			subject := ofGeneration[i%len(t.Replications)]
			subject.Opponent = &opponents[i]
			d.Grid = append(d.Grid, subject)
		}
	}
	d.tournaments, d.Fresh = append(d.tournaments, t), append(d.Fresh, own...)
	return nil
}

// ForGrid returns the tester of a draw's Grid.
func (t Tester) ForGrid() Tester {
	t.Trials = min(t.trials(), GridTrials)
	return t
}

// Play returns the draw's tournaments. It takes the scores that are stored, and stores the others if keep is set.
func (t Tester) Play(ctx context.Context, e *results.Experiment, d Draw, keep bool) ([]Tournament, error) {
	if len(d.tournaments) == 0 {
		return nil, nil
	}
	t.Reuse = true
	fresh, err := t.fitness(ctx, e, d.Fresh, keep)
	if err != nil {
		return nil, err
	}
	grid, err := t.ForGrid().fitness(ctx, e, d.Grid, keep)
	if err != nil {
		return nil, err
	}
	played := slices.Clone(d.tournaments)
	for i := range played {
		p := &played[i]
		generations, replications := len(p.Generations), len(p.Replications)
		for range generations {
			p.Fresh, fresh = append(p.Fresh, fresh[:replications]), fresh[replications:]
			p.Grid = append(p.Grid, slices.Collect(slices.Chunk(grid[:generations*replications], replications)))
			grid = grid[generations*replications:]
		}
	}
	return played, nil
}

// fitness returns that of each subject.
func (t Tester) fitness(ctx context.Context, e *results.Experiment, subjects []Subject, keep bool) (fitness []float64, _ error) {
	s, err := t.open(ctx, e)
	if err != nil {
		return nil, err
	}
	points, batches, err := s.plan(subjects, nil)
	for i := 0; i < len(batches) && err == nil; i++ {
		if err = s.run(ctx, batches[i]); err == nil && keep {
			_, err = s.save(ctx, batches[i].scores)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, score := range points[0].Scores {
		fitness = append(fitness, score.GetFitness())
	}
	return fitness, nil
}
