package search

import broodv1 "github.com/brood/brood/proto/brood/v1"

// DropGenomes takes the genomes out of a row of any table, and returns their size in bytes.
func DropGenomes(row *broodv1.Row) (size int) {
	if g := row.GetGeneration(); g != nil {
		size, g.Champion = len(g.Champion), nil
	}
	for _, individual := range []*broodv1.Individual{row.GetIndividual(), row.GetCell().GetIndividual()} {
		if individual != nil {
			size, individual.Genome = len(individual.Genome), nil
		}
	}
	return size
}
