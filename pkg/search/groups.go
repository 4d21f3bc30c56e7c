package search

import (
	"cmp"

	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A Coevolver is a search that can breed the sides of a problem.Contest. Its methods serve only if that has sides.
type Coevolver interface {
	// Side returns the Breeder and the Records of one side's population. It is not for running.
	Side(side int) Search
	// Meets returns the opponents of a side's individuals in a generation, given the champions of the side that it faces.
	Meets(r Replication, side, generation int, champion func(generation int) []byte) ([][]byte, error)
}

// GroupOf returns the name of the group to which a row belongs, or "" if its condition has no groups.
func GroupOf(row *broodv1.Row) string {
	return cmp.Or(row.GetGeneration().GetGroup(), row.GetIndividual().GetGroup(), row.GetTest().GetGroup(),
		row.GetCell().GetIndividual().GetGroup())
}

// SplitGroups returns stored rows of a history with a row for each group. It changes those that it is given.
func SplitGroups(stored []*broodv1.Row) []*broodv1.Row {
	if len(stored) == 0 || stored[0].GetGeneration().GetOtherGroup() == nil {
		return stored
	}
	rows := make([]*broodv1.Row, 0, 2*len(stored))
	for _, row := range stored {
		first := row.GetGeneration()
		second := &broodv1.Row_Generation{Generation: first.OtherGroup}
		first.OtherGroup = nil
		rows = append(rows, row, &broodv1.Row{ConditionHash: row.ConditionHash, Replication: row.Replication, Value: second})
	}
	return rows
}
