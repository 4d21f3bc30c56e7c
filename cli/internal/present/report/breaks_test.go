package report

import (
	"slices"
	"strings"
	"testing"
)

func TestACellBreaksAtCommasButNotInsideANumber(t *testing.T) {
	got := clauses("a=1,b=2, after 1,200,000 of 12,000")
	if want := []string{"a=1,", "b=2, ", "after 1,200,000 of 12,000"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnbrokenTextStaysText(t *testing.T) {
	brackets := strings.NewReplacer(`<span class="unbroken">`, "[", "</span>", "]")
	got := brackets.Replace(string(unbroken("<b>'a'=-0.25,c=1e-07,d=3</b> $1 has p 2.5e-05.")))
	if want := "&lt;b&gt;&#39;a&#39;=[-0.25],c=[1e-07],d=3&lt;/b&gt; $1 has p [2.5e-05]."; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
