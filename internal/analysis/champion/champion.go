// Package champion picks champions out of an experiment's history.
package champion

import (
	"fmt"
	"math"

	"github.com/brood/brood/internal/analysis/results"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/experiment"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Champion is the best individual of one generation.
type Champion struct {
	// Condition is a place in the experiment's Conditions.
	Condition, Replication int
	*broodv1.Generation
}

// These stand for a replication or a generation in a [Choice].
const (
	Latest = -1 // each replication's last generation so far
	All    = -2
)

// A Choice says which champions are wanted.
type Choice struct {
	// Conditions are places in the experiment's Conditions, or nil for all.
	Conditions  []int
	Replication int // or All
	Generation  int // or Latest, or All
}

// Final chooses the latest champion of every replication of every condition.
func Final() Choice { return Choice{Replication: All, Generation: Latest} }

// From returns the chosen champions by condition, replication and generation.
// A generation in which every individual failed has none.
func (c Choice) From(history [][]results.Replication) (champions []Champion) {
	conditions := c.Conditions
	if conditions == nil {
		for i := range history {
			conditions = append(conditions, i)
		}
	}
	for _, condition := range conditions {
		for replication, r := range history[condition] {
			if c.Replication != All && c.Replication != replication {
				continue
			}
			for i, g := range r.Generations {
				chosen := c.Generation == All || c.Generation == i || c.Generation == Latest && i == len(r.Generations)-1
				if chosen && !math.IsNaN(g.GetBest()) {
					champions = append(champions, Champion{condition, replication, g})
				}
			}
		}
	}
	return champions
}

// Best returns the first of the champions with the best recorded fitness. There must be one.
func Best(e *experiment.Experiment, champions []Champion) Champion {
	best := champions[0]
	for _, c := range champions {
		if e.Conditions[c.Condition].Evolution.Optimizer.Better(c.GetBest(), best.GetBest()) {
			best = c
		}
	}
	return best
}

// CheckModel refuses an experiment whose robots this program's arena model would run differently.
func CheckModel(e *results.Experiment) error {
	if version := e.Status.GetModelVersion(); version != 0 && version != arena.ModelVersion {
		return fmt.Errorf("%s evolved under version %d of the arena model, and this brood has version %d: use the brood that ran it",
			e.Name, version, arena.ModelVersion)
	}
	return nil
}
