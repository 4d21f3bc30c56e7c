package query

import (
	"github.com/brood/brood/pkg/experiment"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

// A kind is how the rows of one kind of experiment are read.
type kind struct {
	unit string // what its rows are called
	// testable says that test rows can be stored for it.
	testable bool
	// unordered says that its rows are not stored in the digest's order.
	unordered bool
	// encode appends the fields of a row that the digest covers.
	encode func(encoding, *broodv1.Row) encoding
	// addLatest adds a replication's latest row to its condition's means.
	addLatest func(*latestMeans, *broodv1.Row)
}

var kinds = map[experiment.Kind]kind{
	experiment.KindEvolution: {
		unit: "generations", testable: true,
		encode:    func(b encoding, row *broodv1.Row) encoding { return b.generation(row.GetGeneration()) },
		addLatest: func(m *latestMeans, row *broodv1.Row) { m.addGeneration(row.GetGeneration()) },
	},
	experiment.KindSoccer: {
		unit: "games", testable: true,
		encode:    func(b encoding, row *broodv1.Row) encoding { return b.game(row.GetGame()) },
		addLatest: func(m *latestMeans, row *broodv1.Row) { m.addMatch(row.GetGame()) },
	},
	experiment.KindCensus: {
		unit: "teams", unordered: true,
		encode: func(b encoding, row *broodv1.Row) encoding {
			return b.text(row.GetTeam().GetTeam()).match(row.GetTeam())
		},
		addLatest: func(m *latestMeans, row *broodv1.Row) { m.addMatch(row.GetTeam()) },
	},
}

// A match is what a game and a census's team have in common.
type match interface {
	GetScored() uint32
	GetConceded() uint32
	GetEntropy() float64
}
