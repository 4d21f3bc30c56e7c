//go:build integration

package controller

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/brood/brood/internal/random"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/neural"
	"github.com/brood/brood/pkg/problem"
	soccerproblem "github.com/brood/brood/pkg/problem/soccer"
	"github.com/brood/brood/pkg/soccer"
)

func TestIntegrationCompiledCGivesTheSameBits(t *testing.T) {
	builds := []string{
		"-std=c99 -pedantic -Wall -Wextra -Wshadow -Wdouble-promotion -Werror",
		"-O3 -march=native -ffp-contract=fast", // fuses whatever it may
	}
	if runtime.GOARCH == "amd64" {
		builds = append(builds, "-O2 -mfpmath=387") // keeps extra precision
	}
	eachNetwork(t, func(t *testing.T, c *Controller, trace arena.Trace) {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "controller.c"), must(c.C()), 0o600); err != nil {
			t.Fatal(err)
		}
		run := func(input, command string) string {
			words := strings.Fields(command)
			cmd := exec.Command(words[0], words[1:]...)
			cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
			output, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%s: %v\n%s", command, err, output)
			}
			return string(output)
		}
		// It links with no header and no library at all.
		run("", "gcc -std=c99 -ffreestanding -nostdinc -nostdlib -fno-stack-protector -e brood_step controller.c")

		var inputs strings.Builder
		for _, cycle := range trace.Cycles {
			fmt.Fprintln(&inputs, strings.Trim(fmt.Sprint(cycle.Inputs), "[]"))
		}
		for _, flags := range builds {
			run("", "gcc -DBROOD_MAIN -o controller controller.c "+flags)
			outputs := strings.NewReader(run(inputs.String(), fmt.Sprint("./controller ", trace.NetworkSeed)))
			for i, want := range trace.Cycles {
				got, wanted := [3]float32{}, [3]float32{want.Left, want.Right, want.Signal}
				columns := []any{&got[0], &got[1]}
				if c.Network.Signals {
					columns = append(columns, &got[2])
				}
				if _, err := fmt.Fscanln(outputs, columns...); err != nil || got != wanted {
					t.Fatalf("%s: cycle %d gave %v (error: %v), want %v", flags, i, got, err, wanted)
				}
			}
		}
	})
}

func TestIntegrationCompiledCSelectsAsTheNetworkDoes(t *testing.T) {
	for _, topology := range []neural.Topology{neural.Recurrent, neural.Feedforward} {
		s := soccer.TeamBots.DefaultEvolved()
		s.Topology = topology
		genome := problem.RandomGenomes(&soccerproblem.Selectors{Evolved: s}).Input(3)
		c, network := &Controller{Game: &s.EvolvedKeys}, must(neural.Develop(s.Network(), genome))
		if err := c.develop(s, genome); err != nil {
			t.Fatal(err)
		}
		program := filepath.Join(t.TempDir(), "selector")
		gcc := exec.Command("gcc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-DBROOD_MAIN", "-o", program, "-xc", "-")
		gcc.Stdin = bytes.NewReader(must(c.C()))
		if output, err := gcc.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		var inputs, want strings.Builder
		stream := random.New(1)
		network.Reset(9)
		for range 200 {
			var situation soccer.Situation
			for i := range situation {
				situation[i] = stream.Float32()
			}
			fmt.Fprintln(&inputs, strings.Trim(fmt.Sprint(situation), "[]"))
			fmt.Fprintln(&want, network.Select(situation[:]))
		}
		run := exec.Command(program, "9")
		run.Stdin = strings.NewReader(inputs.String())
		if got := string(must(run.Output())); got != want.String() {
			t.Errorf("the C file chose %q, and the network %q", got, want.String())
		}
	}
}

func TestIntegrationTheCFileStatesItsMemory(t *testing.T) {
	eachNetwork(t, func(t *testing.T, c *Controller, _ arena.Trace) {
		source, object := must(c.C()), filepath.Join(t.TempDir(), "controller.o")
		gcc := exec.Command("gcc", "-c", "-o", object, "-xc", "-")
		gcc.Stdin = bytes.NewReader(source)
		if output, err := gcc.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		file := must(elf.NewFile(bytes.NewReader(must(os.ReadFile(object)))))
		sizes := map[string]uint64{}
		for _, symbol := range must(file.Symbols()) {
			if elf.ST_TYPE(symbol.Info) == elf.STT_OBJECT {
				sizes[file.Sections[symbol.Section].Name] += symbol.Size
			}
		}
		want := fmt.Sprintf("%d bytes for variables and %d for constant tables", sizes[".bss"], sizes[".rodata"])
		if !bytes.Contains(source, []byte(want)) {
			t.Errorf("the file states %+v, and gcc gives it %s", c.Network.memory(), want)
		}
	})
}
