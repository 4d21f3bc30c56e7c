package main

import (
	"context"

	"github.com/brood/brood/pkg/kernel"
	"github.com/brood/brood/pkg/neural"
)

var evolvedGames = []workload{
	onPitch(neural.Feedforward, neural.Static), onPitch(neural.Feedforward, neural.Plastic),
	onPitch(neural.Recurrent, neural.Static), onPitch(neural.Recurrent, neural.Plastic),
}

// soccer sets a step of a match with networks against one of the census, on each kernel.
func (b *bench) soccer(ctx context.Context) (table, error) {
	t := table{{"A step against one of the census"}}
	var probes []probe
	for _, k := range kernel.Available() {
		t[0], probes = append(t[0], string(k)), append(probes, censusGames.probe(string(k), k))
		for _, w := range evolvedGames {
			probes = append(probes, w.probe(string(k), k))
		}
	}
	s, err := b.interleave(ctx, probes...)
	if err != nil {
		return nil, err
	}
	for _, w := range evolvedGames {
		row := []string{w.title}
		for _, k := range kernel.Available() {
			row = append(row, times(s.ratio(string(k)+censusGames.title, string(k)+w.title)))
		}
		t = append(t, row)
	}
	return t, nil
}
