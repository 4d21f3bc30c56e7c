package setting_test

import (
	"fmt"
	"math"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/brood/brood/internal/setting"
)

type wall struct {
	From       [2]float32 `json:"from" min:"-10" max:"10" required:"true" doc:"One end."`
	Brightness float32    `json:"brightness" min:"0" max:"0.9" doc:"How much it reflects."`
}

func (w *wall) SetDefaults() { w.Brightness = 0.5 }

type search struct {
	Mutation float64 `json:"mutation" min:"0" max:"1" doc:"Chance of a flip."`
	Parents  int     `json:"parents" min:"1" default:"a fifth" doc:"Parents."`
}

type sample struct {
	search
	Seed       uint64         `json:"seed" doc:"Seed."`
	Controller string         `json:"controller" enum:"static,sep-cma" doc:"Kind."`
	Bias       bool           `json:"bias" doc:"Bias."`
	Timeout    time.Duration  `json:"timeout" above:"0" max:"1h" doc:"Limit."`
	Address    netip.Addr     `json:"address" doc:"Text."`
	Walls      []wall         `json:"walls" max:"3" doc:"Walls."`
	Door       *wall          `json:"door" doc:"Door."`
	Parameters map[string]any `json:"parameters" doc:"Free."`
}

func (s sample) Validate() error {
	if len(s.Walls) == 3 {
		return setting.Errorf("walls[2].brightness", "is one too many")
	}
	return setting.Check(s)
}

func defaults() sample { return sample{Controller: "static", Bias: true, Timeout: time.Minute} }

var compare = cmp.Options{cmp.AllowUnexported(sample{}), cmpopts.EquateComparable(netip.Addr{})}

const full = `mutation: 5e-2
parents: 1e2
seed: 18446744073709551615
controller: SEP_CMA
bias: no
timeout: 90
address: 127.0.0.1
walls:
  - &w {from: [010, -0.0]}
  - {<<: *w, brightness: 0.9}
door: {from: ["1", 2]}
parameters: {a: 1e3, b: "1e3", c: [true, "true", ~], d: {e: 2026-01-01}, f: [], g: "0,5"}
`

func TestDecode(t *testing.T) {
	want := sample{
		search: search{0.05, 100}, Seed: math.MaxUint64, Controller: "sep-cma", Timeout: 90 * time.Second,
		Address: netip.MustParseAddr("127.0.0.1"),
		Walls:   []wall{{[2]float32{10, 0}, 0.5}, {[2]float32{10, 0}, 0.9}},
		Door:    &wall{[2]float32{1, 2}, 0.5},
		Parameters: map[string]any{
			"a": 1000.0, "b": "1e3", "c": []any{true, "true", nil}, "d": map[string]any{"e": "2026-01-01"}, "f": []any{}, "g": "0,5",
		},
	}
	for name, text := range map[string]string{
		"plain":                   full,
		"Windows":                 "\ufeff" + strings.ReplaceAll(full, "\n", "\r\n"),
		"fenced":                  "---\n" + full + "---\n",
		"version":                 "%YAML 1.2\n---\n" + full + "...\n",
		"version below a comment": "\ufeff# a note\r\n\r\n%YAML 1.2 # another\r\n---\r\n" + full,
		"JSON":                    string(setting.Encode(want).JSON()),
		"large JSON":              string(setting.Encode(want).JSON()) + strings.Repeat(" ", setting.MaxFileSize),
		"encoded":                 string(setting.Encode(want).YAML()),
	} {
		got := defaults()
		if err := setting.Decode("f", []byte(text), &got); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(want, got, compare); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if math.Signbit(float64(got.Walls[0].From[1])) {
			t.Errorf("%s: -0.0 kept its sign", name)
		}
	}
}

func TestErrorsNameLineKeyAndFix(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                      "f: line 1: the file is empty",
		"seed: 1\nmutaiton: 1":             `f: line 2: mutaiton: unknown key; did you mean "mutation"?`,
		"seed: 1\nbias: on\nseed: 2":       "line 3: seed: duplicate key, first given on line 1",
		"mutation: 2":                      "line 1: mutation: must be from 0 to 1, not 2",
		"mutation: 0,05":                   "write a decimal point",
		"{mutation: 0,05}":                 "write a decimal point",
		"mutation: 5%":                     "as a fraction",
		"mutation: .nan":                   "must be a finite number",
		"mutation:":                        "has no value",
		"parents: 0":                       "must be at least 1, not 0",
		"parents: 2.5":                     "must be a whole number",
		"parents: 1.000":                   "no point between thousands",
		"parents: 1, 2":                    "put several values in square brackets",
		"door: 3":                          "must be a block of keys (from, brightness)",
		"door: {from: 3}":                  "must be a list of 2 numbers",
		"walls:\n-\n":                      "line 2: walls[0]: is an empty entry",
		"parameters:\n  a: 0,5":            `line 2: parameters.a: "0,5" is not a finite number`,
		"parameters: {a: -.inf}":           "is not a finite number",
		"parents: 1e30":                    "far out of range",
		"seed: -1":                         "from 0 to 18446744073709551615",
		"controller: statik":               `did you mean "static"?`,
		"controller: [static]":             "must be one of static, sep-cma, not a list",
		"timeout: 2h":                      "must be above 0 and at most 1h",
		"address: x":                       "line 1: address: ParseAddr",
		"door:\n  from:1":                  "a space after the colon",
		"door:\n\tfrom: 1":                 "line 2: the line is indented with a tab",
		"```yaml\nseed: 1\n```":            "line 1: the line is a Markdown fence",
		"seed:\u00a01\nbias: on":           "line 1: a no-break space follows the colon",
		"{\n// why\n\"seed\": 1}":          "line 2: a comment starts with #",
		"// why\n{\n\"seed\": 1}":          "line 1: a comment starts with #",
		"door: {from: [1]}":                "door.from: must have 2 entries, not 1",
		"door: {from: [1, 11]}":            "door.from[1]: must be from -10 to 10",
		"seed: 1\ndoor: {}":                "line 2: door.from: is missing",
		"walls: [{}, {}, {}, {}]":          "must have at most 3 entries",
		"seed: 1\n---\nseed: 2":            "line 2: a second document",
		"%YAML 2.0\n---\nseed: 1":          "line 1: the %YAML line must name version 1.1 or 1.2",
		"%YAML 1.2\n---\nseed: x":          "line 3: seed: must be a whole number",
		"seed: 1\naddress: \"C:\\worlds\"": "line 2: found unknown escape character; a backslash in double quotes",
		`address: "C:\Users"`:              "a backslash in double quotes",
		"{\"address\": \"\\ud83d\\ude00\",\n\"seed\": 1,}": "line 2: the JSON breaks off here",
		"seed: \xe9\n":                           "save the file as UTF-8",
		"walls: &a [*a]":                         "nested more than",
		"parameters: {n: 9007199254740993}":      "put it in quotes",
		"walls:\n- &w {from: [1,2]}\n- *w\n- *w": "line 4: walls[2].brightness: is one too many",
	} {
		into := defaults()
		if err := setting.Decode("f", []byte(text), &into); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for _, text := range []string{bomb, strings.Repeat("#", setting.MaxFileSize+1)} {
		if _, err := setting.Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
			t.Errorf("got %v, want a refusal that names the limit", err)
		}
	}
}

func TestJSONHasALimitOfValues(t *testing.T) {
	_, err := setting.Parse("f", []byte("["+strings.Repeat("0,", 1_000_000)+"0]"))
	if err == nil || !strings.Contains(err.Error(), "limit of 1000000 values") {
		t.Errorf("got %v, want a refusal that names the limit", err)
	}
}

func TestCheck(t *testing.T) {
	s := defaults()
	if err := setting.Check(s); err != nil {
		t.Errorf("the defaults, with parents still to be derived: %v", err)
	}
	s.Walls = []wall{{}, {Brightness: float32(math.NaN())}}
	if err := setting.Check(&s); err == nil || err.Error() != "walls[1].brightness: must be a finite number, not NaN" {
		t.Errorf("got %v", err)
	}
}

func TestJSONEscapes(t *testing.T) {
	const text, want = `{"a": "\ud83d\uDE00 \\ud83d\\ude00 \u00e9\/"}`, `😀 \ud83d\ude00 é/`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\ufeff" + text, utf16} {
		if n, err := setting.Parse("f", []byte(saved)); err != nil || n.Get("a").Text != want {
			t.Errorf("%q: got %v and %v, want %s", saved, n, err, want)
		}
	}
	if n, err := setting.ParseValue("--set", "key", text); err != nil || n.Get("a").Text != want {
		t.Errorf("in a flag: got %v and %v, want %s", n, err, want)
	}
}

func TestSuggestionsAreNotFarFetched(t *testing.T) {
	keys := []string{"direction", "generations", "genome", "mutation", "population", "record", "repeats", "seed", "task", "elites", "input"}
	for word, want := range map[string]string{
		"mutaiton": "mutation", "Generation": "generations", "popualtoin": "population", "atsk": "task", "seeds": "seed",
		"elitism": "elites", "pop": "population", "mutation_rate": "mutation",
		"selection": "", "duration_s": "", "reward": "", "mask": "", "gen": "", "seedling": "", "recorder_port": "", "output": "", "": "",
	} {
		if got, ok := setting.Nearest(word, keys); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}

func TestUnescapeShowsTextAsItWasTyped(t *testing.T) {
	for typed, want := range map[string]string{
		"pavé": "pavé", "日本 🤖": "日本 🤖", "sin(x), y=2": "sin(x), y=2", "-x": "-x",
		"50%": "50%", "50% pavé": "50% pavé", "a%20b%41%25": "a%20b%41%25",
		"\x1b[0m": "%1B[0m", "\u202eab": "%E2%80%AEab", " a": "%20a",
	} {
		if got := setting.Unescape(setting.Escape(typed)); got != want {
			t.Errorf("%q reads %q, want %q", typed, got, want)
		}
	}
	// A long value is cut, wherever that falls in a character.
	for n := range 9 {
		got := setting.Unescape(setting.Spell(setting.Encode(strings.Repeat("a", n) + strings.Repeat("日", 20))))
		if strings.Contains(got, "%") || !strings.Contains(got, "日~") {
			t.Errorf("after %d letters, a long value reads %q", n, got)
		}
	}
}
