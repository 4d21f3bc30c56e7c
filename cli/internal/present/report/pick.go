package report

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/internal/words"
)

// A picker tells pick.js which cell of an archive, or which member of a front, a panel shows where.
type picker struct {
	// Noun is what is picked.
	Noun    string    `json:"noun"`
	Sources []*source `json:"sources"`
	// A map has pixels, whose Cells packCells has written. With several sources, each has a row.
	Columns int    `json:"columns,omitempty"`
	Rows    int    `json:"rows,omitempty"`
	Cells   []byte `json:"cells,omitempty"`
	// Marks are those of a front, the uppermost last: x and y from the bottom left in the figure's units, source and cell.
	Marks [][4]float64 `json:"marks,omitempty"`
}

// A source is a replication whose cells a panel shows.
type source struct {
	Name        string `json:"name"`
	Condition   string `json:"condition"`
	Replication int    `json:"replication"`
	// Command has the word CELL in place of the number. Plays says that the live page can replay it too.
	Command string `json:"command"`
	Plays   bool   `json:"plays"`

	args []string
}

func newSource(e *results.Experiment, condition, replication int) *source {
	c := e.Conditions[condition]
	args := []string{"replay", e.Name, "--cell", "CELL", "--replication", strconv.Itoa(replication)}
	if len(e.Conditions) > 1 {
		args = append(args, "--condition", c.Label)
	}
	if c.Evaluator != nil {
		args = append(args, "--evaluator", c.Evaluator.Evaluator+"=COMMAND")
	} else {
		args = append(args, "-o", e.Name+"-replay.html")
	}
	return &source{Name: name(e, condition), Condition: c.Label, Replication: replication, Plays: results.HasReplay(c), args: args}
}

// mark notes where a member of a front was drawn.
func (p *picker) mark(at vg.Point, source int, cell uint32) {
	tenths := func(x vg.Length) float64 { return math.Round(10*float64(x)) / 10 }
	p.Marks = append(p.Marks, [4]float64{tenths(at.X), tenths(at.Y), float64(source), float64(cell)})
}

// packCells writes the cell of each pixel, or -1, as its difference from the one before, since those compress well.
func packCells(entries []*results.Entry) ([]byte, error) {
	steps, before := make([]int32, len(entries)), int32(0)
	for i, entry := range entries {
		cell := int32(-1)
		if entry != nil {
			cell = int32(entry.Cell)
		}
		steps[i], before = cell-before, cell
	}
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	err := errors.Join(binary.Write(w, binary.LittleEndian, steps), w.Close())
	return packed.Bytes(), err
}

// encode returns the picker of a panel that has been drawn.
func (p *picker) encode(page *Page, live bool) (string, error) {
	for _, s := range p.Sources {
		s.Command, s.Plays = page.command(s.args...), s.Plays && live
	}
	text, err := json.Marshal(p)
	return string(text), err
}

func (p *Page) command(args ...string) string {
	if p.Command == nil {
		return "brood " + strings.Join(each(args, words.Shell), " ")
	}
	return p.Command(args...)
}
