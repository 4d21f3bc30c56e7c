package experiment

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/arena"
)

// A Source is an experiment as a user gave it, with all that is needed to resolve it elsewhere.
type Source struct {
	Name  string            // the file or preset, for messages
	Text  []byte            // YAML or JSON
	Sets  []string          // overrides such as "evolution.hidden=2"
	Files map[string][]byte // the files that Text and Sets name, under those names
}

//go:embed presets
var presets embed.FS

// Presets returns the names of the built-in experiments, in the order in which to try them.
func Presets() []string {
	return []string{
		"quick", "static-vs-plastic", "encodings", "encodings-equal-flips", "maze", "reversal", "homing", "transfer",
		"teams", "foraging", "aggregation", "social-entropy", "soccer-census", "evolved-soccer", "pursuit",
	}
}

// PresetFile returns the text of a built-in experiment.
func PresetFile(name string) ([]byte, bool) {
	text, err := presets.ReadFile("presets/" + name + ".yaml")
	return text, err == nil
}

// Load returns the experiment in the file at spec or, failing that, the preset of that name. "-" is standard input.
// It reads the files that the experiment names: relative to its folder, or to the working folder for a name in sets.
// If it fails, it still returns the text that it found, which may be a world's.
func Load(spec string, sets []string) (Source, *Experiment, error) {
	path := spec
	if spec == "-" {
		path, spec = "/dev/stdin", "stdin"
	}
	text, err := setting.ReadAtMost(path, setting.MaxJSONSize)
	if err != nil {
		var ok bool
		if text, ok = PresetFile(spec); !ok {
			text, ok = arena.WorldFile(spec)
		}
		if !ok && errors.Is(err, fs.ErrNotExist) {
			return Source{}, nil, fmt.Errorf("%q is neither a file nor a preset; %s", spec, setting.Suggest(spec, Presets()))
		} else if !ok {
			return Source{}, nil, err
		}
	}
	files := setting.FilesIn(filepath.Dir(spec))
	s := Source{Name: spec, Text: text, Sets: sets, Files: files.Texts}
	e, err := s.resolve(files, nil)
	return s, e, err
}

// Resolve applies the overrides, expands the sweep, fills in defaults and checks the result. It
// never touches the disk. An error names the file, the line, the key and the likely fix.
func (s Source) Resolve() (*Experiment, error) { return s.resolve(&setting.Files{Texts: s.Files}, nil) }
