package kernel_test

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/brood/brood/pkg/kernel"
)

var all = []kernel.Kernel{kernel.AVX512, kernel.AVX2, kernel.NEON, kernel.Portable}

func TestKernelsAreListedWidestFirst(t *testing.T) {
	var lanes []int
	for _, k := range all {
		lanes = append(lanes, k.Lanes())
	}
	if want := []int{512 / 32, 256 / 32, 128 / 32, 1}; !slices.Equal(lanes, want) {
		t.Errorf("lanes %v, want %v", lanes, want)
	}
	available := kernel.Available()
	if !slices.IsSortedFunc(available, func(a, b kernel.Kernel) int { return b.Lanes() - a.Lanes() }) ||
		!slices.Contains(available, kernel.Portable) || slices.Contains(available, kernel.NEON) != (runtime.GOARCH == "arm64") {
		t.Errorf("%s has %v", runtime.GOARCH, available)
	}
}

func TestKernelNames(t *testing.T) {
	for _, name := range []string{"", "auto"} {
		if k, err := kernel.Parse(name); err != nil || k != kernel.Available()[0] {
			t.Errorf("%q gives %q, %v", name, k, err)
		}
	}
	for _, want := range all {
		switch k, err := kernel.Parse(string(want)); {
		case slices.Contains(kernel.Available(), want):
			if err != nil || k != want {
				t.Errorf("%s gives %q, %v", want, k, err)
			}
		case err == nil || !strings.Contains(err.Error(), "cannot run the "+string(want)):
			t.Errorf("%s is lacking, and gives %q, %v", want, k, err)
		}
	}
	if _, err := kernel.Parse("sse"); err == nil || !strings.Contains(err.Error(), `"sse": choose auto`) {
		t.Errorf("sse gives %v", err)
	}
}

// A lesser processor is played by this test's own binary, with extensions switched off.
func TestLackingExtensionsLeaveThePlainModel(t *testing.T) {
	const lesser = "cpu.avx512dq=off,cpu.avx2=off"
	switch {
	case runtime.GOARCH != "amd64":
		t.Skip("only amd64 has optional kernels")
	case os.Getenv("GODEBUG") != lesser:
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name()+"|TestKernelNames")
		cmd.Env = append(os.Environ(), "GODEBUG="+lesser)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	case kernel.Best() != kernel.Portable:
		t.Errorf("the best kernel is %s", kernel.Best())
	}
}
