package problem_test

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/internal/work/problem"
	"github.com/brood/brood/pkg/experiment"
	"github.com/brood/brood/pkg/kernel"
)

func TestEveryKernelGivesTheKnownAnswers(t *testing.T) {
	want, err := problem.Models(kernel.Portable)
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range kernel.Available() {
		got, err := problem.Models(k)
		if err != nil {
			t.Fatal(err)
		}
		for i := range want {
			if !proto.Equal(got[i], want[i]) {
				t.Errorf("kernel %s gives %v, and the plain model %v", k, got[i], want[i])
			}
		}
	}
}

func TestBadInputsAreErrors(t *testing.T) {
	for _, block := range []string{"evolution: {}", "soccer: {}", "census: {}"} {
		e, err := experiment.Source{Text: []byte("{name: test, " + block + "}")}.Resolve()
		if err != nil {
			t.Fatal(err)
		}
		evaluator, err := problem.New(e.Conditions[0], kernel.Best())
		if err != nil {
			t.Fatal(err)
		}
		if _, _, err := evaluator.Evaluate(t.Context(), []uint64{1}, [][]byte{{0xff}}); err == nil {
			t.Errorf("%s takes a byte of noise as its input", block)
		}
	}
}
