package champion

import (
	"context"
	"fmt"

	"github.com/brood/brood/cli/internal/analysis/results"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// Load fetches the genomes that champions lack, since a history holds none. It changes no row of the history.
func Load(ctx context.Context, e *results.Experiment, champions []Champion) error {
	type place struct {
		condition, replication int
		generation             uint32
	}
	wanted := map[int]map[int][]uint32{}
	for _, c := range champions {
		if c.GetChampion() != nil {
			continue
		}
		if wanted[c.Condition] == nil {
			wanted[c.Condition] = map[int][]uint32{}
		}
		wanted[c.Condition][c.Replication] = append(wanted[c.Condition][c.Replication], c.GetGeneration())
	}
	whole := map[place]*broodv1.Generation{}
	for condition, numbers := range wanted {
		for row, err := range e.Pick(ctx, condition, numbers) {
			if err != nil {
				return err
			}
			whole[place{condition, row.Replication, row.GetGeneration().GetGeneration()}] = row.GetGeneration()
		}
	}
	for i, c := range champions {
		if row, found := whole[place{c.Condition, c.Replication, c.GetGeneration()}]; found {
			champions[i].Generation = row
		} else if c.GetChampion() == nil {
			return fmt.Errorf("replication %d of %s changed while it was read; try again", c.Replication, e.Name)
		}
	}
	return nil
}
