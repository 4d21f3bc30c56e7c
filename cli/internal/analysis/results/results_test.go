package results

import (
	"slices"
	"testing"

	"github.com/brood/brood/pkg/experiment"
)

func TestMatch(t *testing.T) {
	resolved, err := experiment.Source{Text: []byte("{name: a, evolution: {}, sweep: {controller: [static, plastic], hidden: [0, 2]}}")}.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	e := New(resolved)
	for _, c := range []struct {
		labels []string
		want   []int
	}{
		{nil, []int{0, 1, 2, 3}},
		{[]string{"hidden=2, controller=static"}, []int{1}},
		{[]string{"plastic"}, []int{2, 3}},
		{[]string{"plastic,hidden=2", "static,hidden=0"}, []int{0, 3}},
		{[]string{"plastic", "hidden=2"}, []int{1, 2, 3}},
		{[]string{"plastic", "hidden=1"}, nil},
		{[]string{"plast"}, nil},
	} {
		if got, err := e.Match(c.labels...); !slices.Equal(got, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("%q matches %v (%v), want %v", c.labels, got, err, c.want)
		}
	}
}

func TestMatchTakesAValueAsItWasTyped(t *testing.T) {
	e := &Experiment{Conditions: []*Condition{{}, {}}}
	e.Conditions[0].Label, e.Conditions[1].Label = "parameters.f=x", "parameters.f=sin%28x%29"
	if got, err := e.Find("parameters.f=sin(x)"); got != 1 {
		t.Errorf("found condition %d: %v", got, err)
	}
}

func TestMatchTakesALabelAsItIsShown(t *testing.T) {
	e := &Experiment{Conditions: []*Condition{{}, {}}}
	e.Conditions[0].Label, e.Conditions[1].Label = "a=1,b=5% pav%C3%A9%2C wet", "a=2,b=5% pav%C3%A9%2C wet"
	if got, err := e.Find("a=2,b=5% pavé, wet"); got != 1 {
		t.Errorf("found condition %d: %v", got, err)
	}
}
