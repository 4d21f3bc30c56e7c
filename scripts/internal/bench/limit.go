package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/brood/brood/pkg/kernel"
)

// assemblies gives the generated files, less their extension, of each workload of brood bench.
var assemblies = []struct{ workload, stem string }{
	{lightSwitching[0], "pkg/arena/internal/sim/kernels_amd64"},
	{lightSwitching[1], "pkg/arena/internal/sim/kernels_amd64"},
	{"soccer", "pkg/soccer/internal/vector/kernels_amd64"},
}

// limit sets the instructions that the AVX2 kernels execute against the rate at which the processor can do them.
// Valgrind, which counts them, knows no AVX-512.
func (b *bench) limit(ctx context.Context) (table, error) {
	if !slices.Contains(kernel.Available(), kernel.AVX2) {
		return nil, errors.New("this part needs AVX2: name the others")
	}
	peak, err := b.compile(ctx, "peak")
	if err != nil {
		return nil, err
	}
	s, err := b.interleave(ctx,
		rates("", []string{"arithmetic", "divide", "root"}, peak),
		rates("", append([]string{"soccer"}, lightSwitching...), b.brood("bench", "--json", "--kernel", "avx2")...))
	if err != nil {
		return nil, err
	}
	t := table{{"For a step of 8 lanes", "Instructions", "Arithmetic", "Divides and roots", "Steps in a CPU-second", "Share of the limit", "Divider busy"}}
	for _, a := range assemblies {
		c, err := b.count(ctx, a.workload, a.stem)
		if err != nil {
			return nil, err
		}
		share := func(count float64, kind string) float64 {
			return count / float64(kernel.AVX2.Lanes()) * s.ratio(a.workload, kind)
		}
		t = append(t, []string{
			"`" + a.workload + "`", whole(c.instructions), whole(c.arithmetic), whole(c.divides + c.roots), millions(s.median(a.workload)),
			percent(share(c.arithmetic, "arithmetic")), percent(share(c.divides, "divide") + share(c.roots, "root")),
		})
	}
	return t, nil
}

// counts are the instructions that a kernel executes for one step of one register's lanes.
type counts struct{ instructions, arithmetic, divides, roots float64 }

// count runs one batch of a workload under Callgrind.
func (b *bench) count(ctx context.Context, workload, stem string) (counts, error) {
	path := filepath.Join(b.work, "callgrind")
	// Callgrind loses its way in the signals by which Go pre-empts.
	valgrind := []string{"env", "GODEBUG=asyncpreemptoff=1", "valgrind", "--tool=callgrind", "--compress-strings=no", "--compress-pos=no", "--callgrind-out-file=" + path}
	if _, err := execute(ctx, append(valgrind, b.brood("bench", "--kernel", "avx2", "--workload", workload, "--duration", "0s")...)...); err != nil {
		return counts{}, err
	}
	profile, profileErr := os.ReadFile(path)
	assembly, assemblyErr := os.ReadFile(stem + ".s")
	stubs, stubsErr := os.ReadFile(stem + ".go")
	if err := errors.Join(profileErr, assemblyErr, stubsErr); err != nil {
		return counts{}, err
	}
	width := regexp.MustCompile(`case kernel.AVX2:\s+return (\d+)`).FindSubmatch(stubs)
	if width == nil {
		return counts{}, fmt.Errorf("%s.go gives no width for AVX2", stem)
	}
	lanes, err := strconv.Atoi(string(width[1]))
	return tally(string(assembly), executions(string(profile), stem+".s"), lanes/kernel.AVX2.Lanes()), err
}

// executions reads from a Callgrind profile how often each line of a file ran.
func executions(profile, file string) map[int]float64 {
	runs, inFile := map[int]float64{}, false
	for text := range strings.Lines(profile) {
		var line int
		var count float64
		if strings.HasPrefix(text, "fl=") {
			inFile = strings.HasSuffix(text, file+"\n")
		} else if _, err := fmt.Sscan(text, &line, &count); inFile && err == nil {
			runs[line] += count
		}
	}
	return runs
}

// tally sorts a kernel's executed lines by kind. Each round of its first loop is a step of so many registers.
func tally(assembly string, runs map[int]float64, registers int) counts {
	var c counts
	steps, inLoop := 0.0, false
	for i, text := range strings.Split(assembly, "\n") {
		n, text := runs[i+1], strings.TrimSpace(text)
		if inLoop = inLoop || strings.HasPrefix(text, "loop"); inLoop && steps == 0 {
			steps = n * float64(registers)
		}
		c.instructions += n
		switch name, _, _ := strings.Cut(text, " "); {
		case !strings.HasPrefix(name, "V") || slices.Contains([]string{"VMOVUPS", "VBROADCASTSS", "VZEROUPPER"}, name):
			continue
		case name == "VDIVPS":
			c.divides += n
		case name == "VSQRTPS":
			c.roots += n
		}
		c.arithmetic += n
	}
	return counts{c.instructions / steps, c.arithmetic / steps, c.divides / steps, c.roots / steps}
}
