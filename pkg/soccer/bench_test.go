package soccer

import (
	"fmt"
	"testing"

	"github.com/brood/brood/pkg/kernel"
)

// benchmark reports the steps a second of the games that run plays, on each kernel.
func benchmark(b *testing.B, name string, run func(b *testing.B, k kernel.Kernel) []Game) {
	for _, k := range kernel.Available() {
		b.Run(name+"/"+string(k), func(b *testing.B) {
			steps := 0
			for b.Loop() {
				for _, g := range run(b, k) {
					steps += g.Steps
				}
			}
			b.ReportMetric(float64(steps)/b.Elapsed().Seconds(), "steps/s")
		})
	}
}

func BenchmarkCensus(b *testing.B) {
	var fixtures []Fixture
	for i, team := range Teams() {
		fixtures = append(fixtures, Fixture{team, 10, uint64(i)})
	}
	for _, n := range []int{1, 2, 8, len(fixtures)} {
		for _, m := range []Model{TeamBots, Simple} {
			benchmark(b, fmt.Sprint(m, "/teams=", n), func(b *testing.B, k kernel.Kernel) []Game {
				return play(b, m.DefaultSettings().Rules, k, fixtures[len(fixtures)-n:])
			})
		}
	}
}

func BenchmarkTraining(b *testing.B) {
	for _, n := range []int{1, 2, 8} {
		benchmark(b, fmt.Sprint("teams=", n), func(b *testing.B, k kernel.Kernel) (games []Game) {
			for _, trained := range train(b, TeamBots.DefaultSettings(), k, trainings(n, 10)) {
				games = append(games, trained.Games...)
			}
			return games
		})
	}
}
