package report

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/brood/brood/cli/internal/analysis/comparison"
	"github.com/brood/brood/cli/internal/output"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/summary"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/words"
)

// A Page is a report, ready to be written.
type Page struct {
	Title, Lead string
	Facts       []fact
	Warnings    []string
	Sections    []*section
	// Command, if it is set, writes a command line that finds the experiment from any folder.
	Command func(args ...string) string
	// Comparisons are those behind the answer. A report that leaves out replications offers none.
	Comparisons []comparison.Comparison

	panels   []*panel
	figures  int
	progress func(step string)
}

type fact struct{ Name, Value string }

type section struct {
	Title  string
	Blocks []block
}

// A block has one of its fields set. In prose, `backquotes` mark what is typed.
type block struct {
	// A Note qualifies what is shown, and an Aside explains it in small print.
	Text, Note, Aside string
	Heading           string
	Answer            *summary.Answer
	Facts             []fact
	Listing           *listing
	Table             *table.Cells
	Figure            *numberedFigure
	Player            *player
	// Folded is a block that opens with a click on its Summary.
	Folded  *block
	Summary string
}

// A listing is text to be copied. One with a File can be saved under that name.
type listing struct{ Text, File string }

// A numberedFigure has a caption and rows of panels.
type numberedFigure struct {
	Number  int
	Caption string
	Rows    []panelRow
}

type panelRow struct {
	Title  string
	Narrow bool
	Panels []*panel
}

// A panel is what is saved as one file.
type panel struct {
	figure.Figure
	Name string
	SVG  template.HTML
	// picker is set if a click chooses a cell, and Picker is what the page holds of it.
	picker *picker
	Picker string
}

func (p *Page) begin(step string) {
	if p.progress != nil {
		p.progress(step)
	}
}

func (p *Page) section(title string) {
	p.Sections = append(p.Sections, &section{Title: title})
	p.begin(fmt.Sprintf("working on section %d, %s", len(p.Sections), title))
}

func (p *Page) add(b block) {
	last := p.Sections[len(p.Sections)-1]
	last.Blocks = append(last.Blocks, b)
}

func (p *Page) text(format string, args ...any) { p.add(block{Text: fmt.Sprintf(format, args...)}) }
func (p *Page) note(format string, args ...any) { p.add(block{Note: fmt.Sprintf(format, args...)}) }

func (p *Page) notes(texts []string) {
	for _, text := range texts {
		p.add(block{Note: text})
	}
}

// tabulate lays out a table, whose columns are named as people read them.
func tabulate(t *table.Table) block {
	return block{Table: t.Cells(func(name string) string { return name })}
}

// Table lays out one of the commands' tables for the template "table".
func Table(t *table.Table) *table.Cells {
	return t.Cells(func(name string) string { return capital(readable(name)) })
}

func (p *Page) table(t *table.Table) { p.add(tabulate(t)) }

// fold adds a block that is collapsed until the reader opens it.
func (p *Page) fold(summary string, b block) { p.add(block{Summary: summary, Folded: &b}) }

var nonAlphanumeric = regexp.MustCompile(`[^a-z0-9]+`)

func slug(text string) string {
	name := nonAlphanumeric.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), 100)], "-")
}

// panel names a figure for saving.
func (p *Page) panel(name string, f figure.Figure) *panel {
	made := &panel{Figure: f, Name: slug(name)}
	for n := 2; slices.ContainsFunc(p.panels, func(other *panel) bool { return other.Name == made.Name }); n++ {
		made.Name = fmt.Sprintf("%s-%d", slug(name), n)
	}
	p.panels = append(p.panels, made)
	return made
}

// figure adds a figure of one row, if it has any panels.
func (p *Page) figure(caption string, panels ...*panel) {
	if len(panels) > 0 {
		p.figureOfRows(caption, []panelRow{{Panels: panels}})
	}
}

func (p *Page) figureOfRows(caption string, rows []panelRow) {
	p.figures++
	p.add(block{Figure: &numberedFigure{p.figures, caption, rows}})
}

// eachPanel does some work for every panel, on all cores.
func (p *Page) eachPanel(work func(*panel) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, panel := range p.panels {
		group.Go(func() error { return work(panel) })
	}
	return group.Wait()
}

// SaveFigures writes every panel into a folder, as SVG and as PDF, and returns how many there are.
func (p *Page) SaveFigures(folder string) (int, error) {
	p.begin("saving " + words.Count(len(p.panels), "figure"))
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return 0, err
	}
	return len(p.panels), p.eachPanel(func(panel *panel) error {
		for _, format := range []figure.Format{figure.SVG, figure.PDF} {
			contents, err := panel.Encode(format)
			if err != nil {
				return err
			}
			if err := output.WriteBytes(filepath.Join(folder, panel.Name+"."+string(format)), contents); err != nil {
				return err
			}
		}
		return nil
	})
}

// draw makes the panel ready to be part of a page.
func (p *panel) draw() error {
	svg, err := p.Encode(figure.SVG)
	p.SVG = inline(svg)
	return err
}

var namespaces = regexp.MustCompile(`\s+xmlns(:xlink)?="[^"]*"`)

// inline drops the XML header and namespaces, which only a separate file needs. The SVG's text has been escaped by its canvas.
func inline(svg []byte) template.HTML {
	_, element, _ := strings.Cut(string(svg), "<svg")
	attributes, rest, _ := strings.Cut(element, ">")
	return template.HTML("<svg" + namespaces.ReplaceAllString(attributes, "") + ">" + rest)
}

// Assets has the page's template, styles and scripts, in the folder assets.
//
//go:embed assets
var Assets embed.FS

// Templates returns a new set of the page's templates. The live page adds its own to them.
func Templates() *template.Template {
	return template.Must(template.New("page.html.tmpl").Funcs(template.FuncMap{
		"slug":     slug,
		"split":    strings.Split,
		"cells":    Table,
		"odd":      func(i int) bool { return i%2 == 1 },
		"commas":   clauses,
		"unbroken": unbroken,
		"style":    asset[template.CSS],
		"script":   asset[template.JS],
	}).ParseFS(Assets, "assets/page.html.tmpl"))
}

var layout = sync.OnceValue(Templates)

// HTML returns the page as one file, which asks nothing of the network.
func (p *Page) HTML() ([]byte, error) { return p.render("page.html.tmpl", false) }

// Body returns only the sections, to be part of another page.
func (p *Page) Body() (template.HTML, error) {
	text, err := p.render("sections", true)
	return template.HTML(text), err
}

func (p *Page) render(name string, live bool) ([]byte, error) {
	p.begin("drawing " + words.Count(len(p.panels), "figure"))
	err := p.eachPanel(func(panel *panel) (err error) {
		if panel.picker == nil {
			return panel.draw()
		}
		panel.picker.Marks = nil // drawing notes them
		if err = panel.draw(); err == nil {
			panel.Picker, err = panel.picker.encode(p, live)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return Execute(layout(), name, p)
}

// Execute fills a template. The control characters that users' text may hold are not allowed in HTML, and become spaces.
func Execute(templates *template.Template, name string, data any) ([]byte, error) {
	var file bytes.Buffer
	err := templates.ExecuteTemplate(&file, name, data)
	return bytes.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, file.Bytes()), err
}

func asset[T ~string](name string) (T, error) {
	contents, err := Assets.ReadFile("assets/" + name)
	return T(contents), err
}
