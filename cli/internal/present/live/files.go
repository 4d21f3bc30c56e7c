package live

import (
	"net/http"
	"strings"

	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/figure"
	"github.com/brood/brood/cli/internal/present/report"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/usage"
)

// A download is something that can be saved, with a button for each of its formats.
type download struct {
	Title string
	Files []file
}

type file struct{ Format, Name string }

func fillDownloads(q request, b *body) error {
	b.Downloads = []download{
		{"The report", []file{{"HTML", "report.html"}}},
		{"The experiment file", []file{{"YAML", "experiment.yaml"}}},
	}
	for _, name := range q.e.Tables() {
		if q.e.Has(name) == nil {
			files := []file{{"CSV", name + ".csv"}, {"JSON lines", name + ".jsonl"}}
			b.Downloads = append(b.Downloads, download{"The table " + name, files})
		}
	}
	return nil
}

// download sends a table, a figure, the report or the experiment file.
func (s *Server) download(w http.ResponseWriter, r *http.Request) error {
	e, err := results.Open(r.Context(), s.cluster.Client(), experimentName(r))
	if err != nil {
		return err
	}
	q, err := s.newRequest(r, e)
	if err != nil {
		return err
	}
	file := q.query.Get("file")
	w.Header().Set("Content-Type", "application/octet-stream")
	if name, format, _ := strings.Cut(file, "."); format == "csv" || format == "jsonl" {
		columns, rows, err := e.Table(r.Context(), name)
		if err != nil {
			return err
		}
		if _, err := table.WriteAll(table.NewWriter(w, columns, format == "jsonl"), rows); err != nil {
			panic(http.ErrAbortHandler) // so that the browser does not keep half a table as if it were whole
		}
		return nil
	}
	contents, err := wholeFile(q, file)
	if err == nil {
		_, _ = w.Write(contents) // the reader may have left
	}
	return err
}

func wholeFile(q request, file string) ([]byte, error) {
	switch name, format, _ := strings.Cut(file, "."); {
	case file == "experiment.yaml":
		return q.e.File(), nil
	case file == "report.html":
		page, err := report.New(q.Context(), q.e, report.Options{Conditions: q.matches, Command: q.command})
		if err != nil {
			return nil, err
		}
		return page.HTML()
	case name == "figure":
		form, err := newFigureForm(q)
		if err != nil {
			return nil, err
		}
		drawn, _, err := form.draw(q)
		if err != nil {
			return nil, err
		}
		return drawn.Encode(figure.Format(format))
	}
	return nil, usage.Errorf("there is no file %s", file)
}
