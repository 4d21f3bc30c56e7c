// Package kernel names the instruction sets that the simulators run on.
// All kernels give the same bits, so the choice affects speed alone.
package kernel

import (
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sys/cpu"
)

// A Kernel is one implementation of the simulators.
type Kernel string

// The kernels, widest first. Portable is the plain Go model.
const (
	AVX512   Kernel = "avx512"
	AVX2     Kernel = "avx2"
	NEON     Kernel = "neon"
	Portable Kernel = "portable"
)

// Available lists the kernels that this processor can run, fastest first.
func Available() []Kernel {
	var kernels []Kernel
	if runtime.GOARCH == "amd64" && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
		kernels = append(kernels, AVX512)
	}
	if runtime.GOARCH == "amd64" && cpu.X86.HasAVX2 {
		kernels = append(kernels, AVX2)
	}
	if runtime.GOARCH == "arm64" {
		kernels = append(kernels, NEON)
	}
	return append(kernels, Portable)
}

// Best returns the fastest kernel that this processor can run.
func Best() Kernel { return Available()[0] }

// Parse returns the named kernel, or the best one for "auto" and "".
// It refuses a kernel that this processor lacks.
func Parse(name string) (Kernel, error) {
	switch k := Kernel(name); k {
	case "", "auto":
		return Best(), nil
	case AVX512, AVX2, NEON, Portable:
		if !slices.Contains(Available(), k) {
			return "", fmt.Errorf("this processor cannot run the %s kernel; it has %v", k, Available())
		}
		return k, nil
	}
	return "", fmt.Errorf("no kernel is called %q: choose auto, avx512, avx2, neon or portable", name)
}

// Lanes returns how many float32 values one of the kernel's vectors holds.
func (k Kernel) Lanes() int {
	switch k {
	case AVX512:
		return 16
	case AVX2:
		return 8
	case NEON:
		return 4
	default:
		return 1
	}
}
