package drawing

import (
	"slices"
	"testing"

	"github.com/brood/brood/pkg/arena"
)

func TestAFilmTellsGroupsApart(t *testing.T) {
	s := arena.DefaultSettings()
	text, _ := arena.WorldFile("pursuit")
	s.World, s.Cycles = must(arena.ParseWorld("pursuit", text)), 4
	s.Groups = map[string]arena.Group{"predator": {"sensors": map[string]any{"camera": 1}}, "prey": {"diameter": 30}}
	trace := must(arena.Replay(s, make([]byte, s.GenomeSize()), 1, 0, nil))
	c := Epoch(must(Arena(s)), s, trace).ByCaste([]int{0, 0}).Clip(100)
	predator, prey := c.Bodies[0], c.Bodies[1]
	if predator.Fill == prey.Fill || predator.TrailColour == prey.TrailColour || prey.Radius >= predator.Radius {
		t.Errorf("the predator is %+v, and the prey %+v", predator, prey)
	}
	if predator.Rings != nil || len(prey.Rings) != 1 || len(c.Room) != 4 {
		t.Errorf("the rings are %v and %v, in the room %v", predator.Rings, prey.Rings, c.Room)
	}
	if len(c.Meters) != 9+2+8+2 || c.Meters[8].Name != "predator: camera 0" || c.Status[4] != "predator 0.000, prey 1.000" {
		t.Errorf("the meters are %v, and the status is %v", c.Meters, c.Status)
	}
}

func TestALineIsCutOffAtTheWalls(t *testing.T) {
	u := []point{{0, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}}
	got := partsWithin([]point{{-1, 2}, {7, 2}, {2.5, 2}, {2.5, 0.5}}, u)
	want := [][]point{{{0, 2}, {1, 2}}, {{2, 2}, {3, 2}}, {{3, 2}, {2.5, 2}, {2.5, 0.5}}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}
