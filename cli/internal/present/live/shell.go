package live

import (
	"crypto/rand"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"sync"

	"github.com/brood/brood/cli/internal/present/progress"
	"github.com/brood/brood/cli/internal/present/report"
)

//go:embed assets
var assets embed.FS

var layout = sync.OnceValue(func() *template.Template {
	return template.Must(report.Templates().Funcs(template.FuncMap{
		"describe": progress.Describe,
		"passages": passages,
		"styles":   func() ([]template.CSS, error) { return readAssets[template.CSS]("*.css") },
		"scripts":  func() ([]template.JS, error) { return readAssets[template.JS]("*.js") },
	}).ParseFS(assets, "assets/*.tmpl"))
})

// readAssets returns the report's files that match a pattern, and then the live page's.
func readAssets[T ~string](pattern string) (all []T, _ error) {
	for _, files := range []embed.FS{report.Assets, assets} {
		names, _ := fs.Glob(files, "assets/"+pattern) // the pattern is well formed
		for _, name := range names {
			text, err := files.ReadFile(name)
			if err != nil {
				return nil, err
			}
			all = append(all, T(text))
		}
	}
	return all, nil
}

// sendShell allows only the shell's own scripts, since behind a proxy other users' servers share its origin.
func sendShell(w http.ResponseWriter) error {
	nonce := rand.Text()
	w.Header().Set("Content-Security-Policy", contentPolicy+"; script-src 'nonce-"+nonce+"'")
	return sendHTML(w, "shell", nonce)
}

func sendHTML(w http.ResponseWriter, name string, data any) error {
	text, err := report.Execute(layout(), name, data)
	if err == nil {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(text) // the reader may have left
	}
	return err
}
