package table

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"
)

func sample() *Table {
	t := New("condition", "best_fitness", "=share")
	t.Add("a=1,b=2", -1.0/3, Percent(0.125))
	t.Add("=1+1", 3e-9, nil)
	t.Add("\x1b[2Jé", math.NaN(), json.Number("-5"))
	return t
}

func TestTextIsAlignedRoundedAndEscaped(t *testing.T) {
	want := `CONDITION  BEST FITNESS  =SHARE
a=1,b=2          -0.333   12.5%
=1+1           3.00e-09       -
 [2Jé                 -      -5
`
	if got := sample().String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestCSVIsExactAndHoldsNoFormula(t *testing.T) {
	var got strings.Builder
	out := newCSV(&got, sample().Columns)
	for _, row := range sample().Rows {
		if err := out.Write(row); err != nil {
			t.Fatal(err)
		}
	}
	want := "condition,best_fitness,'=share\n\"a=1,b=2\",-0.3333333333333333,0.125\n'=1+1,3e-09,\n\x1b[2Jé,,-5\n"
	if err := out.Flush(); err != nil || got.String() != want {
		t.Errorf("got %q, %v; want %q", got.String(), err, want)
	}
}

func TestJSONIsExactAndInOrder(t *testing.T) {
	var got strings.Builder
	want := `{"condition":"a=1,b=2","best_fitness":-0.3333333333333333,"=share":0.125}
{"condition":"=1+1","best_fitness":3e-9,"=share":null}
{"condition":"\u001b[2Jé","best_fitness":null,"=share":-5}
`
	if err := sample().Print(&got, true); err != nil || got.String() != want {
		t.Errorf("got\n%s%v; want\n%s", got.String(), err, want)
	}
}

func TestNarrowScreenGetsTheKeysInTheHeading(t *testing.T) {
	conditions := New("condition", "best")
	conditions.Add("controller=static,hidden=0", 0.5)
	conditions.Add("controller=plastic,hidden=2", 0.25)
	if got := conditions.Within(34); got != conditions.String() {
		t.Errorf("a table that fits became\n%s", got)
	}
	want := "CONTROLLER,HIDDEN   BEST\nstatic,0           0.500\nplastic,2          0.250\n"
	if got := conditions.Within(33); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestSpareColumnsGoUntilTheTableFits(t *testing.T) {
	wide := New("name", "kind", "done")
	wide.Add("quick", "evolution", 12)
	for width, want := range map[int]string{
		22: "NAME   KIND       DONE\nquick  evolution    12\n",
		21: "NAME   DONE\nquick    12\n",
		3:  "NAME\nquick\n",
	} {
		if got := wide.Dropping(width, "kind", "done"); got != want {
			t.Errorf("%d columns give %q, want %q", width, got, want)
		}
	}
}

func TestJSONRepeatsASeedAsText(t *testing.T) {
	seeds := New("seed", "fitness")
	seeds.Add(uint64(math.MaxUint64), 1)
	var got strings.Builder
	const want = `{"seed":18446744073709551615,"fitness":1,"seed_text":"18446744073709551615"}` + "\n"
	if err := seeds.Print(&got, true); err != nil || got.String() != want {
		t.Errorf("got %s%v", got.String(), err)
	}
}

func TestAListOrBlockIsJSONInCSV(t *testing.T) {
	var file strings.Builder
	out := newCSV(&file, []string{"a", "b"})
	if err := errors.Join(out.Write([]any{[]any{1, "x"}, map[string]any{"k": true}}), out.Flush()); err != nil {
		t.Fatal(err)
	}
	if want := "a,b\n" + `"[1,""x""]","{""k"":true}"` + "\n"; file.String() != want {
		t.Errorf("got %s, want %s", file.String(), want)
	}
}

func TestPeopleReadLabelsAsTypedAndProgramsAsStored(t *testing.T) {
	conditions := New("condition", "note")
	conditions.Add("floor=pav%C3%A9%3Dx", "%C3%A9")
	if got, want := conditions.String(), "CONDITION     NOTE\nfloor=pavé=x  %C3%A9\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := conditions.Within(10), "FLOOR   NOTE\npavé=x  %C3%A9\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, _ := conditions.MarshalJSON(); !strings.Contains(string(got), "floor=pav%C3%A9%3Dx") {
		t.Errorf("the JSON is %s", got)
	}
}
