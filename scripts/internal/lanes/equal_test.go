package lanes

import (
	"bytes"
	"encoding/gob"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/brood/brood/pkg/kernel"
)

var (
	avx512Runner = flag.String("avx512", "", "a `command` that runs a program on a processor with AVX-512")
	programs     = flag.Int("programs", 12, "how many random programs to try")
)

// state mirrors testdata/subject/layout.go.
type state struct {
	Row     [160]row
	Float   [16]float32
	Table   [64]uint32
	Triples [5][3]uint32
	Scalar  [64]int64
	Narrow  struct {
		I8  int8
		U8  uint8
		I16 int16
		U16 uint16
		I32 int32
		U32 uint32
	}
}

type row = [16]uint32

// twins are a kernel and the plain Go that it must equal.
type twins struct {
	name        string
	interleaved bool // to 16 lanes
	kernel      func(k *Kernel, s Ref)
	plain       func(s *state, width int)
}

func (tw twins) function() Function {
	f := Function{
		Name: tw.name, Doc: "A test.", Params: "s *state, via *indirect, empty []uint32, three int",
		Body: func(k *Kernel) { tw.kernel(k, k.Param("s")) },
	}
	if tw.interleaved {
		f.Vectors = map[ISA]int{AVX2: 2, NEON: 4}
	}
	return f
}

var awkward = []float32{
	0, float32(math.Copysign(0, -1)), 1, -1, 0.5, -2.5, 1e-40, 3e38, float32(math.Inf(1)), float32(math.Inf(-1)), float32(math.NaN()),
}

func randomState(r *rand.Rand) state {
	word := func() uint32 {
		return []uint32{r.Uint32(), math.Float32bits(float32(r.NormFloat64())), math.Float32bits(awkward[r.IntN(len(awkward))])}[r.IntN(3)]
	}
	var s state
	for i := range s.Row {
		for l := range s.Row[i] {
			s.Row[i][l], s.Float[l], s.Triples[i%5][l%3] = word(), r.Float32(), word()
		}
		s.Table[i%64], s.Scalar[i%64] = word(), int64(r.Uint64())>>r.IntN(64)
	}
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeSubject generates a program that checks every kernel against what its twin did.
func writeSubject(t *testing.T, all []twins) string {
	type trial struct {
		Function      string
		Before, After state
	}
	p, trials := Package{Dir: t.TempDir(), Layout: "layout.go"}, map[ISA][]trial{}
	index := "package main\nimport \"github.com/brood/brood/pkg/kernel\"\n" +
		"var functions = map[string]func(kernel.Kernel, *state, *indirect, []uint32, int){\n"
	r := rand.New(rand.NewPCG(1, 2))
	for _, tw := range all {
		p.Functions = append(p.Functions, tw.function())
		index += fmt.Sprintf("%q: %[1]s,\n", tw.name)
		for _, isa := range []ISA{AVX2, AVX512, NEON} {
			for range 64 / isa.Lanes() {
				before := randomState(r)
				after := before
				tw.plain(&after, isa.Lanes()*tw.function().vectors(isa))
				trials[isa] = append(trials[isa], trial{tw.name, before, after})
			}
		}
	}
	var encoded bytes.Buffer
	root, err := filepath.Abs("../../..")
	must(t, err)
	must(t, gob.NewEncoder(&encoded).Encode(trials))
	must(t, os.CopyFS(p.Dir, os.DirFS("testdata/subject")))
	must(t, p.write("trials.gob", encoded.Bytes()))
	must(t, p.write("index.go", []byte(index+"}\n")))
	must(t, p.write("go.mod", []byte("module subject\ngo 1.26.0\n")))
	must(t, p.write("go.work", fmt.Appendf(nil, "go 1.26.0\nuse .\nuse %q\n", root)))
	must(t, p.generate(io.Discard))
	return p.Dir
}

// runner returns the command, empty if none is needed, that runs programs for an instruction set.
func runner(t *testing.T, isa ISA) []string {
	if _, err := kernel.Parse(string(isa)); err == nil {
		return nil
	}
	if _, err := exec.LookPath("qemu-aarch64"); isa == NEON && runtime.GOOS == "linux" && err == nil {
		return []string{"qemu-aarch64"}
	}
	if isa != AVX512 || *avx512Runner == "" {
		t.Skipf("nothing here runs %s", isa)
	}
	return []string{*avx512Runner}
}

func TestKernelsEqualPlainGo(t *testing.T) {
	all := append(operationTwins(), spilledTwins, memoryTwins, scalarTwins, controlTwins)
	for seed := range *programs {
		all = append(all, randomTwins(seed))
	}
	dir := writeSubject(t, all)
	for isa, arch := range map[ISA]string{AVX2: "amd64", AVX512: "amd64", NEON: "arm64"} {
		t.Run(string(isa), func(t *testing.T) {
			run := func(args ...string) string {
				cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOARCH="+arch, "CGO_ENABLED=0")
				out, err := cmd.CombinedOutput()
				if err != nil {
					t.Fatalf("%s: %v\n%s", args, err, out)
				}
				return string(out)
			}
			command := append(runner(t, isa), "./subject")
			run("go", "build", "-trimpath")
			if out := run(command...); !strings.Contains(out, "checked "+string(isa)) {
				t.Fatalf("%s did not run:\n%s", isa, out)
			}
		})
	}
}
