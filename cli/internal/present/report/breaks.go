package report

import (
	"html/template"
	"regexp"
)

var (
	// A clause runs to a comma that does not separate thousands.
	clause = regexp.MustCompile(`(,\d{3}\b|[^,])+(, ?)?|, ?`)
	// A browser breaks a line after the sign of an exponent, and anywhere in a key=value that is too long for the line.
	breakable = regexp.MustCompile(`(=?)(-?\d+(?:\.\d+)?e[-+]\d+)|(=)(-?\d[\d.]*\d)`)
)

// clauses divides a text at the commas after which a line may break.
func clauses(text string) []string { return clause.FindAllString(text, -1) }

// unbroken escapes a text, and marks the numbers in it that need help to stay on one line.
func unbroken(text string) template.HTML {
	return template.HTML(breakable.ReplaceAllString(template.HTMLEscapeString(text), `$1$3<span class="unbroken">$2$4</span>`))
}
