package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/brood/brood/pkg/kernel"
)

// limitWorkloads has one for each kind of work that the kernels do.
var limitWorkloads = slices.Concat([]workload{
	inArena("`light-switching`, static", "light-switching", "{controller: static}"),
	inArena("`light-switching`, plastic", "light-switching", "{controller: plastic}"),
	inArena("`looping-maze`, `layers: [64, 64]`", "looping-maze", "{controller: static, network: feedforward, layers: [64, 64], epochs: 16, cycles: 50}"),
	inArena("Segments: `hard-maze`, `layers: [8]`", "hard-maze", "{controller: static, network: feedforward, layers: [8]}"),
	inArena("Variables: `homing`", "homing", "{controller: static}"),
	inArena("Teams: 10 robots in `light-switching`", "light-switching", "{controller: static, robots: 10}"),
	inArena("Signals: 4 robots with 4 sectors", "", "{controller: static, robots: 4, task: {"+benchRoom+"sensors: {signals: 4}, zones: [{fitness: [speed]}]}}"),
	inArena("Objects: 4 robots in `foraging`", "foraging", "{controller: static, robots: 4}"),
	inArena("Groups: `pursuit`", "pursuit", "{controller: static, groups: {predator: {speed: 72, sensors: {camera: 5}}, prey: {}}}"),
	censusGames,
}, evolvedGames)

// assemblies are the generated files.
var assemblies = []string{
	"pkg/arena/internal/sim/kernels_amd64.s", "pkg/internal/nets/kernels_amd64.s", "pkg/soccer/internal/vector/kernels_amd64.s",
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
	probes := []probe{rates("", []string{"arithmetic", "divide", "root"}, peak)}
	for _, w := range limitWorkloads {
		probes = append(probes, w.probe("", kernel.AVX2))
	}
	s, err := b.interleave(ctx, probes...)
	if err != nil {
		return nil, err
	}
	t := table{{"For 8 cycles or steps", "Instructions", "Arithmetic", "Divides and roots", "Steps in a CPU-second", "Share of the limit", "Divider busy"}}
	for _, w := range limitWorkloads {
		c, steps, err := b.count(ctx, w)
		if err != nil {
			return nil, err
		}
		each := func(count float64) string { return whole(count / steps * float64(kernel.AVX2.Lanes())) }
		share := func(count float64, kind string) float64 { return count / steps * s.ratio(w.title, kind) }
		t = append(t, []string{
			w.title, each(c.instructions), each(c.arithmetic), each(c.divides + c.roots), millions(s.median(w.title)),
			percent(share(c.arithmetic, "arithmetic")), percent(share(c.divides, "divide") + share(c.roots, "root")),
		})
	}
	return t, nil
}

// counts are the instructions that the kernels execute.
type counts struct{ instructions, arithmetic, divides, roots float64 }

// count runs this program under Callgrind, for one batch of a workload.
func (b *bench) count(ctx context.Context, w workload) (c counts, steps float64, err error) {
	self, err := os.Executable()
	if err != nil {
		return c, 0, err
	}
	path := filepath.Join(b.work, "callgrind")
	// Callgrind loses its way in the signals by which Go pre-empts.
	done, err := execute(ctx, "env", "GODEBUG=asyncpreemptoff=1", "valgrind", "--tool=callgrind", "--compress-strings=no", "--compress-pos=no",
		"--callgrind-out-file="+path, self, "--batch", w.title)
	if err != nil {
		return c, 0, err
	}
	profile, err := os.ReadFile(path)
	if err != nil {
		return c, 0, err
	}
	for _, file := range assemblies {
		assembly, err := os.ReadFile(file)
		if err != nil {
			return c, 0, err
		}
		c.add(string(assembly), executions(string(profile), file))
	}
	if c.instructions == 0 {
		return c, 0, errors.New("valgrind found no line of a kernel: build with debugging information")
	}
	steps, err = strconv.ParseFloat(strings.TrimSpace(string(done.output)), 64)
	return c, steps, err
}

// runBatch is what count runs. It prints the steps.
func runBatch(title string) error {
	i := slices.IndexFunc(limitWorkloads, func(w workload) bool { return w.title == title })
	if i < 0 {
		return fmt.Errorf("no row of the part limit is called %s", title)
	}
	run, err := limitWorkloads[i].prepare(kernel.AVX2)
	if err != nil {
		return err
	}
	steps, err := run(context.Background())
	fmt.Println(steps)
	return err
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

// add sorts the executed lines of a file by kind.
func (c *counts) add(assembly string, runs map[int]float64) {
	for i, text := range strings.Split(assembly, "\n") {
		n := runs[i+1]
		c.instructions += n
		switch name, _, _ := strings.Cut(strings.TrimSpace(text), " "); {
		case !strings.HasPrefix(name, "V") || slices.Contains([]string{"VMOVUPS", "VBROADCASTSS", "VZEROUPPER"}, name):
			continue
		case name == "VDIVPS":
			c.divides += n
		case name == "VSQRTPS":
			c.roots += n
		}
		c.arithmetic += n
	}
}
