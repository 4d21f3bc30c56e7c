package table

import (
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// Width returns the columns of the terminal that w is. Any other writer has no limit.
func Width(w io.Writer) int {
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	return math.MaxInt
}

var labelKey = regexp.MustCompile(`[^,=]+=`)

// Within is String for a table whose first column holds conditions' labels. If they would push the
// numbers past the width, it shows only their values, and any keys that they share in the heading.
func (t *Table) Within(width int) string {
	text := t.String()
	if heading, _, _ := strings.Cut(text, "\n"); len(heading) <= width {
		return text
	}
	short := New(slices.Clone(t.Columns)...)
	var headings []string
	for _, row := range t.Rows {
		label := fmt.Sprint(exact(row[0]))
		headings = append(headings, strings.Join(labelKey.FindAllString(label, -1), ","))
		short.Add(append([]any{Label(labelKey.ReplaceAllString(label, ""))}, row[1:]...)...)
	}
	if headings = slices.Compact(headings); len(headings) == 1 && headings[0] != "" {
		short.Columns[0] = strings.ReplaceAll(headings[0], "=", "")
	}
	return short.String()
}

// Dropping is String for a limited width. It drops the spare columns, in the order given, until the table fits.
func (t *Table) Dropping(width int, spare ...string) string {
	text := t.String()
	fits := !slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return utf8.RuneCountInString(line) > width })
	if fits || len(spare) == 0 {
		return text
	}
	at := slices.Index(t.Columns, spare[0])
	narrower := New(slices.Concat(t.Columns[:at], t.Columns[at+1:])...)
	for _, row := range t.Rows {
		narrower.Add(slices.Concat(row[:at], row[at+1:])...)
	}
	return narrower.Dropping(width, spare[1:]...)
}
