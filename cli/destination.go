package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brood/brood/cli/internal/output"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/usage"
)

// A destination is a file or standard output, and the format that it gets. Its zero value is none.
type destination struct {
	path, format   string
	stdout, stderr io.Writer
}

// newDestination takes the format from the file's ending, unless one is given. With only a format, it is standard output.
func newDestination(cmd *cobra.Command, path, format string, formats []string) (destination, error) {
	switch {
	case path == "" && format == "":
		return destination{}, nil
	case path == "":
		path = "-"
	case format == "":
		if format = strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")); !slices.Contains(formats, format) {
			return destination{}, usage.Errorf("cannot tell what to write to %s: end its name in .%s", path, strings.Join(formats, ", ."))
		}
	}
	d := destination{path, format, cmd.OutOrStdout(), cmd.ErrOrStderr()}
	return d, d.spare(evaluatorWords(cmd)...)
}

// spare fails if writing would replace one of these inputs, or any other file that must be kept.
func (d destination) spare(inputs ...string) error {
	if d.path == "-" {
		return nil
	}
	return output.Check(d.path, inputs...)
}

// evaluatorWords returns the words of the command's --evaluator flags, among which are their programs.
func evaluatorWords(cmd *cobra.Command) []string {
	offers, _ := cmd.Flags().GetStringArray("evaluator") // Not every command has the flag.
	return strings.FieldsFunc(strings.Join(offers, " "), func(r rune) bool { return strings.ContainsRune(`= "'`, r) })
}

func (d destination) isOneOf(formats []string) bool { return slices.Contains(formats, d.format) }

func (d destination) stream(fill func(io.Writer) error) error {
	if d.path == "-" {
		return fill(d.stdout)
	}
	return output.Write(d.path, fill)
}

// save writes a file's contents, unless making them failed.
func (d destination) save(contents []byte, err error) error {
	if err != nil {
		return err
	}
	return d.stream(func(w io.Writer) error {
		_, err := w.Write(contents)
		return err
	})
}

// draw writes a figure, unless making it failed.
func (d destination) draw(f figure.Figure, err error) error {
	if err != nil {
		return err
	}
	d.checkFont(f.Text())
	return d.save(f.Encode(figure.Format(d.format)))
}

// checkFont warns of the characters in a picture's text that its format cannot show.
func (d destination) checkFont(text string) {
	if warning := figure.FontWarning(text); warning != "" && d.isOneOf([]string{"pdf", "png", "gif"}) {
		fmt.Fprintln(d.stderr, warning)
	}
}

func (d destination) tabulate(columns []string, rows func(table.Writer) error) error {
	return d.stream(func(w io.Writer) error {
		out := table.NewWriter(w, columns, d.format == "jsonl")
		if err := rows(out); err != nil {
			return err
		}
		return out.Flush()
	})
}
