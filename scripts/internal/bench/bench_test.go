package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/brood/brood/pkg/kernel"
)

func TestRatiosAreTakenWithinRounds(t *testing.T) {
	s := samples{"a": {10, 40, 30, 8}, "b": {5, 10, 3, 8}}
	if a, ratio := s.median("a"), s.ratio("a", "b"); a != 20 || ratio != 3 {
		t.Errorf("median %g and ratio %g, want 20 and 3", a, ratio)
	}
}

func TestInstructionsAreCountedByKind(t *testing.T) {
	const assembly = `	MOVQ c+0(FP), AX
loop2:
	// a heading
	VMOVUPS (AX), Y0
loop3:
	VDIVPS  Y0, Y1, Y1
	VADDPS  Y0, Y1, Y1
	JNE     loop3
	VSQRTPS Y1, Y1
`
	const profile = "fl=/a/other.s\n4 99\nfl=/a/kernel.s\nfn=step\n1 5\n4 10\n6 30\n7 30\n8 30\n9 4\n9 6\n"
	var got counts
	got.add(assembly, executions(profile, "a/kernel.s"))
	if want := (counts{instructions: 115, arithmetic: 70, divides: 30, roots: 10}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestEveryWorkloadIsValid(t *testing.T) {
	for _, w := range limitWorkloads {
		if _, err := w.prepare(kernel.Portable); err != nil {
			t.Errorf("%s: %v", w.title, err)
		}
	}
}

func TestEveryPartHasItsPlaceInTheDoc(t *testing.T) {
	for _, p := range parts {
		text, err := os.ReadFile(filepath.Join("../../..", p.doc))
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "doc.md")
		if err := os.WriteFile(path, text, 0o644); err != nil {
			t.Fatal(err)
		}
		if err := replace(path, p.name, ""); err != nil {
			t.Error(err)
		}
	}
}
