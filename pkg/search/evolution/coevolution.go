package evolution

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/problem"
	"github.com/brood/brood/pkg/record"
	"github.com/brood/brood/pkg/search"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A coevolution is a run for each side of a contest, whose individuals meet the past champions of the side that they
// face: Rosin and Belew's hall of fame. The sides breed at the same time, so neither meets the other's present generation.
//
// The hall is the replication's archive, with a cell for each generation and side. A step stores only its new cells,
// and a worker gets only the opponents that were drawn, so neither grows with the generations.
type coevolution struct {
	*Search
	replication search.Replication
	runs        []*run
	// hall has the champions of each side, by generation.
	hall [][][]byte
	// strangers are those that each side meets in generation 0.
	strangers [][][]byte
}

var errCheckpoint = errors.New("its checkpoint lacks the state or the past champions of a side")

func (s *Search) resumeSides(r search.Replication, from search.Checkpoint) (*coevolution, error) {
	sides := len(s.sides())
	c := &coevolution{Search: s, replication: r, hall: make([][][]byte, sides), strangers: make([][][]byte, sides)}
	if len(from.Archive) != from.Rows*sides {
		return nil, errCheckpoint
	}
	for i, cell := range from.Archive {
		c.hall[i%sides] = append(c.hall[i%sides], cell.GetIndividual().GetGenome())
	}
	for side, states := 0, from.State; side < sides; side++ {
		own := search.Checkpoint{Progress: from.Progress}
		var err error
		if from.Rows > 0 {
			var size int
			if own.State, size = protowire.ConsumeBytes(states); size < 0 {
				return nil, errCheckpoint
			}
			states = states[size:]
		} else if c.strangers[side], err = s.strangers(r, side); err != nil {
			return nil, err
		}
		run, err := s.ofSide(side).resume(r, own, 0)
		if err != nil {
			return nil, err
		}
		c.runs = append(c.runs, run)
	}
	return c, nil
}

// Meets implements search.Coevolver.
func (s *Search) Meets(r search.Replication, side, generation int, champion func(generation int) []byte) ([][]byte, error) {
	if generation == 0 {
		return s.strangers(r, side)
	}
	return s.pastChampions(r, side, generation, champion), nil
}

// pastChampions returns the latest champion, and uniform draws from all, among which one may come twice.
func (s *Search) pastChampions(r search.Replication, side, generation int, champion func(generation int) []byte) [][]byte {
	opponents, stream := [][]byte{champion(generation - 1)}, random.New(r.OfSide(side).OpponentSeed(generation))
	for len(opponents) < s.Opponents {
		opponents = append(opponents, champion(stream.IntN(generation)))
	}
	return opponents
}

// strangers returns the random genomes that a side meets before there are any champions.
func (s *Search) strangers(r search.Replication, side int) ([][]byte, error) {
	space := s.ofSide(s.sides().Facing(side)).Space()
	settings := evolve.DefaultSettingsFor(evolve.Random, space)
	settings.Population = max(2, s.Opponents)
	drawn, err := evolve.NewSearch(settings, space, r.OfSide(side).OpponentSeed(0), evolve.Start{})
	if err != nil {
		return nil, err
	}
	return drawn.Ask()[:s.Opponents], nil
}

func (c *coevolution) StateSize() (size int) {
	for _, run := range c.runs {
		size += run.StateSize()
	}
	return size
}

// Ask returns the bouts of the first side, and then those of the second.
func (c *coevolution) Ask(int) (trials record.Trials) {
	var shared broodv1.Opponents
	for side, run := range c.runs {
		opponents, hall := c.strangers[side], c.hall[c.sides().Facing(side)]
		if run.generation > 0 {
			opponents = c.pastChampions(c.replication, side, run.generation, func(g int) []byte { return hall[g] })
		}
		shared.BySide = append(shared.BySide, slices.Concat(opponents...))
		genomes, seeds := run.breed()
		for _, genome := range genomes {
			input := problem.Bout{Side: side, Genome: genome, Opponents: opponents}.Input()
			trials.Inputs = append(trials.Inputs, input)
			trials.Parts = append(trials.Parts, input[:len(input)-len(shared.BySide[side])])
		}
		trials.Seeds = append(trials.Seeds, seeds...)
	}
	trials.Shared = problem.Encode(&shared)
	return trials
}

// expandBouts returns what puts a generation's opponents after the parts of its bouts.
func expandBouts(shared []byte) (search.Expander, error) {
	var opponents broodv1.Opponents
	err := proto.Unmarshal(shared, &opponents)
	return func(_ []uint32, parts [][]byte) ([][]byte, error) {
		inputs := make([][]byte, len(parts))
		for i, part := range parts {
			if len(part) == 0 || int(part[0]) >= len(opponents.BySide) {
				return nil, fmt.Errorf("bout %d is of no side that has opponents", i)
			}
			inputs[i] = slices.Concat(part, opponents.BySide[part[0]])
		}
		return inputs, nil
	}, err
}

func (c *coevolution) Tell(outputs [][]byte) (search.Step, error) {
	step := search.Step{Evaluated: len(outputs), Size: len(outputs)}
	evaluations := c.runs[0].evaluations + uint64(len(outputs))
	var rows []*broodv1.Generation
	for side, run := range c.runs {
		size, group := len(run.genomes), c.sides()[side].Name
		g, err := run.learn(outputs[:size])
		if err != nil {
			return search.Step{}, err
		}
		outputs, run.evaluations = outputs[size:], evaluations
		g.Row.Group, g.Row.Evaluations = group, evaluations
		rows, c.hall[side] = append(rows, g.Row), append(c.hall[side], g.Row.Champion)

		step.State = protowire.AppendBytes(step.State, g.State)
		champion := &broodv1.Individual{Generation: g.Row.Generation, Index: g.Row.ChampionIndex, Genome: g.Row.Champion, Group: group}
		step.Cells = append(step.Cells, &broodv1.Cell{Cell: g.Row.Generation*uint32(len(c.runs)) + uint32(side), Individual: champion})
		for _, individual := range g.Individuals() {
			individual.Group, step.Population = group, append(step.Population, individual)
		}
	}
	if len(rows) > 1 {
		rows[0].OtherGroup = rows[1]
	}
	if c.RecordAll {
		step.Evaluations = step.Population
	}
	step.Rows, step.Best = []*broodv1.Row{{Value: &broodv1.Row_Generation{Generation: rows[0]}}}, rows[0].Best
	return step, nil
}
