package table

import (
	"strings"

	"github.com/brood/brood/internal/setting"
)

// A Cell is what people see of a value.
type Cell struct {
	Text    string
	Numeric bool
}

// Cells is a table as people see it. A heading is numeric if all below it is.
type Cells struct {
	Head []Cell
	Rows [][]Cell
}

// Label shows a condition's label, or a part of one, with its text as it was typed.
// The cells of a column named condition need not ask for it.
func Label(label string) Shown { return Shown{label, setting.Unescape(label)} }

// Cells rounds the values, and gives each column the heading that its name leads to.
func (t *Table) Cells(heading func(name string) string) *Cells {
	c := &Cells{Rows: make([][]Cell, len(t.Rows))}
	for column, name := range t.Columns {
		head := Cell{heading(name), true}
		for i, row := range t.Rows {
			cell := row[column]
			if label, ok := cell.(string); ok && strings.EqualFold(name, "condition") {
				cell = Label(label)
			}
			_, isText := exact(cell).(string)
			c.Rows[i], head.Numeric = append(c.Rows[i], Cell{show(cell), !isText}), head.Numeric && !isText
		}
		c.Head = append(c.Head, head)
	}
	return c
}
