package lanes

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// recording and running hold a random program's variables, as a kernel and in plain Go.
type recording struct {
	*Kernel
	rows, table Ref
	ints        []*Var[Int]
	masks       []*Var[Mask]
	scalars     []*Var[Scalar]
}

type running struct {
	*state
	width       int
	ints, masks []row
	scalars     []int64
}

type outcome int

const (
	carriesOn outcome = iota
	breaks
	continues
)

type statement struct {
	record func(k *recording)
	run    func(m *running) outcome
}

// A composer makes random programs, most of which have more variables than there are registers.
type composer struct {
	*rand.Rand
	ints, masks, scalars int
}

// perLane is a statement whose plain form acts on one lane at a time.
func perLane(record func(k *recording), run func(m *running, l int)) statement {
	return statement{record, func(m *running) outcome {
		for l := range m.width {
			run(m, l)
		}
		return carriesOn
	}}
}

func (c composer) assignment() statement {
	x, y, z, m, n := c.IntN(c.ints), c.IntN(c.ints), c.IntN(c.ints), c.IntN(c.masks), c.IntN(c.masks)
	s, t, op, constant := c.IntN(c.scalars), c.IntN(c.scalars), operations[c.IntN(len(operations))], uint32(c.IntN(9))*0x9e3779b9
	choices := []statement{
		perLane(func(k *recording) {
			k.ints[x].Set(op.lanes(k.ints[y].Get(), k.ints[z].Get()).Add(k.ints[x].Get().Shl(3).Or(k.ints[x].Get().Shr(29))))
		},
			func(r *running, l int) {
				v := r.ints[x][l]
				r.ints[x][l] = op.plain(r.ints[y][l], r.ints[z][l]) + (v<<3 | v>>29)
			}),
		perLane(func(k *recording) { k.ints[x].Set(k.Int(constant).Sub(k.ints[x].Get())) },
			func(r *running, l int) { r.ints[x][l] = constant - r.ints[x][l] }),
		perLane(func(k *recording) { old := k.ints[x].Get(); k.ints[x].Set(k.ints[y].Get()); k.ints[y].Set(old) },
			func(r *running, l int) { r.ints[x][l], r.ints[y][l] = r.ints[y][l], r.ints[x][l] }),
		perLane(func(k *recording) { k.masks[m].Set(k.ints[x].Get().Gt(k.ints[y].Get()).Xor(k.masks[n].Get())) },
			func(r *running, l int) {
				r.masks[m][l] = ones(int32(r.ints[x][l]) > int32(r.ints[y][l])) ^ r.masks[n][l]
			}),
		perLane(func(k *recording) { k.ints[x].Set(k.masks[m].Get().SelectInt(k.ints[y].Get(), k.ints[z].Get())) },
			func(r *running, l int) { r.ints[x][l] = pick(r.masks[m][l] != 0, r.ints[y][l], r.ints[z][l]) }),
		perLane(func(k *recording) { k.ints[x].Set(k.rows.At(k.scalars[s].Get().And(7)).LoadInt().Xor(k.ints[y].Get())) },
			func(r *running, l int) { r.ints[x][l] = r.Row[r.scalars[s]&7][l] ^ r.ints[y][l] }),
		perLane(func(k *recording) { k.rows.At(k.scalars[s].Get().And(7)).Store(k.ints[x].Get()) },
			func(r *running, l int) { r.Row[r.scalars[s]&7][l] = r.ints[x][l] }),
		perLane(func(k *recording) { k.ints[x].Set(k.table.At(z).BroadcastInt().Add(k.ints[y].Get())) },
			func(r *running, l int) { r.ints[x][l] = r.Table[z] + r.ints[y][l] }),
		{func(k *recording) { k.scalars[s].Set(k.scalars[t].Get().Add(1).Sub(k.scalars[s].Get())) },
			func(r *running) outcome { r.scalars[s] = r.scalars[t] + 1 - r.scalars[s]; return carriesOn }},
	}
	return choices[max(0, c.IntN(len(choices)+2)-2)]
}

// condition holds about half the time, or depends on a mask.
func (c composer) condition() (record func(*recording) Cond, holds func(*running) bool) {
	s, m := c.IntN(c.scalars), c.IntN(c.masks)
	if c.IntN(4) == 0 {
		return func(k *recording) Cond { return k.masks[m].Get().None() },
			func(r *running) bool { return slices.Max(r.masks[m][:r.width]) == 0 }
	}
	return func(k *recording) Cond { return k.scalars[s].Get().And(1).Eq(0) }, func(r *running) bool { return r.scalars[s]&1 == 0 }
}

func (c composer) block(depth int, inLoop bool) statement {
	list := make([]statement, 2+c.IntN(12))
	for i := range list {
		if list[i] = c.assignment(); depth > 0 && c.IntN(3) == 0 {
			list[i] = c.control(depth-1, inLoop)
		}
	}
	return statement{
		func(k *recording) {
			for _, s := range list {
				s.record(k)
			}
		},
		func(r *running) outcome {
			for _, s := range list {
				if o := s.run(r); o != carriesOn {
					return o
				}
			}
			return carriesOn
		},
	}
}

func (c composer) control(depth int, inLoop bool) statement {
	cond, holds := c.condition()
	switch kind := c.IntN(6); {
	case kind == 0 && inLoop:
		return statement{func(k *recording) { k.BreakIf(cond(k)) }, func(r *running) outcome { return pick(holds(r), breaks, carriesOn) }}
	case kind == 1 && inLoop:
		return statement{func(k *recording) { k.ContinueIf(cond(k)) }, func(r *running) outcome { return pick(holds(r), continues, carriesOn) }}
	case kind == 2:
		body := c.block(depth, inLoop)
		return statement{
			func(k *recording) { k.If(cond(k), func() { body.record(k) }) },
			func(r *running) outcome {
				return pick(holds(r), body.run, func(*running) outcome { return carriesOn })(r)
			},
		}
	case kind == 3:
		yes, no := c.block(depth, inLoop), c.block(depth, inLoop)
		return statement{
			func(k *recording) { k.IfElse(cond(k), func() { yes.record(k) }, func() { no.record(k) }) },
			func(r *running) outcome { return pick(holds(r), yes, no).run(r) },
		}
	}
	body, s := c.block(depth, true), c.IntN(c.scalars)
	return statement{
		func(k *recording) { k.Repeat(k.scalars[s].Get().And(3), func(Scalar) { body.record(k) }) },
		func(r *running) outcome {
			for range r.scalars[s] & 3 {
				if body.run(r) == breaks {
					break
				}
			}
			return carriesOn
		},
	}
}

func randomTwins(seed int) twins {
	r := rand.New(rand.NewPCG(uint64(seed), 0))
	c := composer{r, 2 + r.IntN(40), 1 + r.IntN(12), 1 + r.IntN(20)}
	body := c.block(3, false)
	return twins{
		name: fmt.Sprint("random", seed), interleaved: seed%3 == 0,
		kernel: func(kernel *Kernel, s Ref) {
			k := &recording{Kernel: kernel, rows: s.Field("Row"), table: s.Field("Table")}
			for i := range c.ints {
				k.ints = append(k.ints, NewVar(k.rows.At(8+i).LoadInt()))
			}
			for i := range c.masks {
				k.masks = append(k.masks, NewVar(k.rows.At(60+i).LoadInt().Lt(0)))
			}
			for i := range c.scalars {
				k.scalars = append(k.scalars, NewVar(s.Field("Scalar").At(i).Scalar()))
			}
			body.record(k)
			for i, v := range k.ints {
				k.rows.At(8 + i).Store(v.Get())
			}
			for i, v := range k.masks {
				k.rows.At(60 + i).Store(v.Get().Int())
			}
			for i, v := range k.scalars {
				s.Field("Scalar").At(i).StoreScalar(v.Get())
			}
		},
		plain: func(s *state, width int) {
			r := &running{s, width, s.Row[8:], s.Row[60:], s.Scalar[:]}
			for i := range c.masks {
				for l := range width {
					r.masks[i][l] = ones(int32(r.masks[i][l]) < 0)
				}
			}
			body.run(r)
		},
	}
}

func generateOne(t *testing.T, report io.Writer, body func(k *Kernel, s Ref)) {
	p := Package{Dir: t.TempDir(), Layout: "layout.go", Functions: []Function{twins{name: "one", kernel: body}.function()}}
	must(t, os.CopyFS(p.Dir, os.DirFS("testdata/subject")))
	must(t, p.generate(report))
}

// A loop that fits the registers must not pay for the values that wait for its end.
func TestInnerLoopHasOnlyItsOwnWork(t *testing.T) {
	var report strings.Builder
	generateOne(t, &report, func(k *Kernel, s Ref) {
		var waiting []Int
		for i := range 40 {
			waiting = append(waiting, s.Field("Row").At(i).LoadInt())
		}
		sum := NewVar(k.Int(0))
		k.Range(s.Field("Row"), func(row Ref) { sum.Set(sum.Get().Mul(3).Add(row.LoadInt())) })
		for i, x := range waiting {
			s.Field("Row").At(i).Store(x.Add(sum.Get()))
		}
	})
	var got []string
	for line := range strings.Lines(report.String()) {
		if strings.HasPrefix(line, " ") {
			got = append(got, strings.Join(strings.Fields(line)[2:], " "))
		}
	}
	// Multiply by a constant, add from memory, bump the pointer, compare and jump; NEON needs a load of its own.
	if want := []string{"4 2 0 2 0 0 0", "4 2 0 2 0 0 0", "5 2 0 1 0 0 0"}; !slices.Equal(got, want) {
		t.Errorf("the loop's counts are %q, want %q:\n%s", got, want, &report)
	}
}

func TestMistakesAreRefused(t *testing.T) {
	for want, body := range map[string]func(k *Kernel, s Ref){
		"carry it in a Var": func(k *Kernel, s Ref) {
			var x Float
			k.Repeat(2, func(Scalar) { x = s.Field("Float").Load() })
			s.Field("Float").Store(x)
		},
		"has no field Rows":     func(_ *Kernel, s Ref) { s.Field("Rows") },
		"index 160 is outside":  func(_ *Kernel, s Ref) { s.Field("Row").At(160) },
		"does not match":        func(_ *Kernel, s Ref) { s.Field("Row").Load() },
		"shorter than 8 lanes":  func(_ *Kernel, s Ref) { s.Field("Triples").At(0).LoadInt() },
		"want a Float or a num": func(k *Kernel, _ Ref) { k.Float(1).Add(k.Int(1)) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %s", got)
				}
			}()
			generateOne(t, io.Discard, body)
		})
	}
}
