package arena

import (
	"context"
	"slices"
	"testing"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/arena/internal/sim"
	"github.com/brood/brood/pkg/kernel"
)

// thicket returns settings with many obstacles, which may overlap, and a robot that takes the longest steps allowed.
// The world may lie far from the origin, where rounding is worst.
func (d *generator) thicket() Settings {
	for {
		s := pick(d, d.settings, d.settings, d.varied)()
		shift, half := pick(d, Point{}, Point{9000, -9000}), d.between(200, 600)
		w := World{Name: "thicket", Cycles: 1, Collision: pick(d, Slide, Slide, Slide, Stop)}
		w.Sensors = Sensors{Infrared: Each, Ambient: None}
		w.Zones = []Zone{{Fitness: []Term{Speed}, Weight: 1}}
		w.Walls = []Wall{{Points: Obstacle{Region: Region{At: shift, Size: Point{2 * half, 2 * half}}}.Outline(), Brightness: 1}}
		w.Walls[0].Points = append(w.Walls[0].Points, w.Walls[0].Points[0])
		for range 5 + d.IntN(40) {
			near := func(p Point, by float64) Point { return p.plus(Point{d.between(-by, by), d.between(-by, by)}) }
			at := near(shift, half)
			o := pick(d,
				Obstacle{Region: Region{At: at, Size: Point{d.between(2, 60), d.between(2, 60)}}},
				Obstacle{Region: Region{At: at, Radius: d.between(2, 30)}},
				Obstacle{Points: []Point{at, near(at, 200)}}, Obstacle{Points: []Point{at, near(at, 80), near(at, 80)}})
			o.Brightness = d.Float64()
			w.Obstacles = append(w.Obstacles, o)
		}
		s.World, s.Tasks, s.Measures, s.Robots = w, nil, []string{"distance"}, min(s.Robots, 3)
		s.Cycles, s.SensorRange, s.WheelBase = 40, pick(d, 16, 45, 150.0), 200
		s.Speed, s.Vary.Speed, s.Vary.WheelBase = pick(d, 144, 8.99*s.Diameter/(1+s.MotorNoise)), nil, nil
		if s.Validate() == nil {
			return s.Resolve()
		}
	}
}

// outcomes runs random genomes in a task's scene.
func outcomes(t *testing.T, k kernel.Kernel, task *preparedTask) []sim.Outcome {
	t.Helper()
	s := task.Settings
	networks, err := s.networks()
	if err != nil {
		t.Fatal(err)
	}
	genomes, seeds := randomBatch(new(random.Stream), s, 6)
	batch := sim.Batch{
		Genomes: genomes, Epochs: s.Epochs, Outcomes: make([]sim.Outcome, len(genomes)*s.Epochs*s.RobotCount()),
		Draw: func(genome, epoch int, starts []sim.EpochStart, field *sim.Field) {
			task.draw(seeds[genome], epoch, starts, field)
		},
	}
	if s.Team == Mixed {
		batch.Split = s.Split
	}
	runner := sim.NewRunner(k, []*sim.Scene{task.scene}, networks, s.Epochs)
	if _, err := runner.Run(context.Background(), batch); err != nil {
		t.Fatal(err)
	}
	return batch.Outcomes
}

func TestKernelsAmongNearbySegmentsEqualAVisitToAll(t *testing.T) {
	for seed := range uint64(40) {
		d := generator{random.New(seed)}
		tasks, err := d.thicket().stagedTasks()
		if err != nil {
			t.Fatal(err)
		}
		scene := tasks[0].scene
		grid := scene.Grid
		scene.Grid = sim.Grid{Columns: 1, Cells: []int32{1}, Lists: [][]int32{nil, grid.All}, All: grid.All}
		want := outcomes(t, kernel.Portable, tasks[0])
		scene.Grid = grid
		for _, k := range kernel.Available() {
			if got := outcomes(t, k, tasks[0]); !slices.Equal(got, want) {
				t.Fatalf("seed %d: %s gives\n%v, and a visit to all segments\n%v", seed, k, got, want)
			}
		}
	}
}

func TestStartsHaveRoomWhereAVisitToAllEdgesFindsIt(t *testing.T) {
	for seed := range uint64(20) {
		d := generator{random.New(seed)}
		p := planOf(t, d.thicket())
		for range 300 {
			at := Point{d.between(p.box.low[0]-50, p.box.high[0]+50), d.between(p.box.low[1]-50, p.box.high[1]+50)}
			inside := slices.ContainsFunc(p.parts, func(g part) bool { return g.solid && g.contains(at) })
			if p.clear(at) != (p.gap(at) >= p.radius) || p.enclosed(at) != (p.outline.contains(at) && !inside) {
				t.Fatalf("seed %d: %v is clear: %v, and enclosed: %v", seed, at, p.clear(at), p.enclosed(at))
			}
		}
	}
}
