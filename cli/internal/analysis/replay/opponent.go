package replay

import (
	"context"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/evaluation"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Seed returns that of the trial on which a champion earned its recorded fitness.
func Seed(e *results.Experiment, c champion.Champion) uint64 {
	return e.Conditions[c.Condition].Own.(search.Breeder).ChampionSeed(e.Replication(c.Replication), c.Generation)
}

// OwnBout scores a coevolved champion again against all the opponents of its own trial, of which a replay shows one.
func OwnBout(ctx context.Context, e *results.Experiment, c champion.Champion) (fitness float64, opponents int, err error) {
	of := e.Conditions[c.Condition]
	var past []champion.Champion
	note := func(generation int) []byte { // Its genome follows, once all are known.
		past = append(past, champion.At(e.Facing(c.Condition), c.Replication, uint32(generation)))
		return nil
	}
	bout := problem.Bout{Side: of.Side, Genome: c.GetChampion()}
	bout.Opponents, err = of.Search.(search.Coevolver).Meets(e.Replication(c.Replication), of.Side, int(c.GetGeneration()), note)
	if err == nil {
		err = champion.Load(ctx, e, past)
	}
	if err != nil {
		return 0, 0, err
	}
	for i, opponent := range past {
		bout.Opponents[i] = opponent.GetChampion()
	}
	request := &broodv1.EvaluateRequest{Genomes: [][]byte{bout.Input()}, Seeds: []uint64{Seed(e, c)}}
	answer, err := evaluation.Local{}.Evaluate(ctx, of.Condition, request)
	if err != nil {
		return 0, 0, err
	}
	return answer.GetScores()[0].GetFitness(), len(bout.Opponents), nil
}
