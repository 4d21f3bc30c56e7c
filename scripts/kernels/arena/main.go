// Arena generates the vector kernels of package arena. Each function here has a namesake in the
// plain model (pkg/arena/internal/sim), and does the same operations in the same
// order, with masks in place of branches. It skips only work that would change no lane.
package main

import "github.com/brood/brood/scripts/internal/lanes"

func main() {
	everyLane := map[lanes.ISA]int{lanes.AVX512: 1, lanes.AVX2: 2, lanes.NEON: 4}
	lanes.Main(lanes.Package{
		Dir:    "../pkg/arena/internal/sim",
		Layout: "layout.go",
		Functions: []lanes.Function{{
			Name:    "runCycles",
			Doc:     "runCycles runs all lanes for so many cycles, at least one, or until a live lane's epoch ends early.",
			Params:  "scene *Scene, robots *Robots, nearby *Nearby, networks *Networks, cycles int",
			Vectors: everyLane,
			Body:    runCycles,
		}, {
			Name:    "runTeamCycles",
			Doc:     "runTeamCycles runs all lanes for so many cycles, at least one, or until it sets Ended.",
			Params:  "scene *Scene, teams *Teams, cycles int",
			Vectors: everyLane,
			Body:    runTeamCycles,
		}},
	})
}

func runCycles(k *lanes.Kernel) {
	if k.Width() != k.Const("Lanes") {
		panic("the vectors do not make up the layout's lanes")
	}
	r := robots{walls: walls{k, k.Param("scene")}, state: k.Param("robots"), nearby: k.Param("nearby")}
	n := r.networks(k.Param("networks"))
	run := lanes.NewVar(k.Scalar(0))
	k.Comment("cycle")
	k.Loop(func() {
		// From the motors round to the sensors is one long chain of dependent operations. The next cycle's
		// sums do not wait for it, so their tiles are set between its links, where the processor would idle.
		in := feed{lanes.NewVar(n.Field("Sensory").At(0))}
		r.findNearby()
		r.senseRings(in)
		n.FinishSums()
		r.senseRest(in)
		n.Step()

		n.BeginSums()
		left, right := wheel(n, "Left"), wheel(n, "Right")
		angle, step := r.motion(left, right)
		heading := r.turn(angle)
		n.AdvanceSums()
		touched := r.advance(heading, step)
		ended := r.earn(left, right, touched)
		n.AdvanceSums()

		run.Set(run.Get().Add(1))
		k.BreakIf(ended.Ne(0))
		k.BreakIf(run.Get().Ge(k.Count("cycles")))
	})
	r.state.Field("Cycles").StoreScalar(run.Get())
}

// is holds if a bool is true.
func is(flag lanes.Ref) lanes.Cond { return flag.Scalar().Ne(0) }

// number reads a field of a table: a float32 for all lanes, or a sim.Vector.
func number(table lanes.Ref, field string) lanes.Float { return table.Field(field).Read() }

// present holds if a slice is not empty.
func present(table lanes.Ref, field string) lanes.Cond { return table.Field(field).Len().Ne(0) }

func advance(cursor *lanes.Var[lanes.Ref], by int) { cursor.Set(cursor.Get().Skip(by)) }
