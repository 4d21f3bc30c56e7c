package main

import (
	"bytes"
	"encoding/json"
	"image"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type reference struct{ Type, UID string }

// A document is a dashboard as Grafana reads it.
type document struct {
	UID        string
	Templating struct {
		List []struct {
			Name, Type, Query string
			Multi             bool
			Datasource        reference
		}
	}
	Panels []tile
	Links  []struct{ Placement string }
}

type tile struct {
	ID                       int
	Type, Title, Description string
	Datasource               reference
	GridPos                  struct{ X, Y, W, H int }
	FieldConfig              struct{ Defaults fieldDefaults }
	Targets                  []struct {
		RefID, Expr, LegendFormat string
		Datasource                reference
	}
}

type fieldDefaults struct {
	Unit       string
	Thresholds struct{ Steps []struct{ Color string } }
}

func (p tile) area() image.Rectangle {
	return image.Rect(p.GridPos.X, p.GridPos.Y, p.GridPos.X+p.GridPos.W, p.GridPos.Y+p.GridPos.H)
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// committed runs a check on each committed dashboard, which must be what the generator writes.
func committed(t *testing.T, check func(*testing.T, document)) {
	for _, b := range boards {
		t.Run(b.title, func(t *testing.T) {
			text := read(t, "deploy/grafana/dashboards/"+b.fileName())
			if want, err := b.encode(); err != nil || !bytes.Equal(text, want) {
				t.Fatalf("the file is out of date: run scripts/generate dashboards (%v)", err)
			}
			var d document
			if err := json.Unmarshal(text, &d); err != nil || len(d.Panels) == 0 {
				t.Fatal("there are no panels: ", err)
			}
			check(t, d)
		})
	}
}

func TestPanelsTileTheGrid(t *testing.T) {
	committed(t, func(t *testing.T, d document) {
		var all image.Rectangle
		covered := 0
		for i, p := range d.Panels {
			all, covered = all.Union(p.area()), covered+p.GridPos.W*p.GridPos.H
			for _, other := range d.Panels[:i] {
				if p.area().Overlaps(other.area()) || p.ID == other.ID || p.Title == other.Title {
					t.Errorf("%q and %q share a place, an id or a title", p.Title, other.Title)
				}
			}
		}
		if all.Min != (image.Point{}) || all.Dx() != 24 || covered != all.Dx()*all.Dy() {
			t.Errorf("the panels cover %d cells of %v", covered, all)
		}
	})
}

func TestPanelsAreStockAndExplained(t *testing.T) {
	committed(t, func(t *testing.T, d document) {
		for _, p := range d.Panels {
			if !slices.Contains([]string{"timeseries", "stat", "table"}, p.Type) {
				t.Errorf("%q is a %s", p.Title, p.Type)
			}
			if p.Title == "" || p.Description == "" || p.FieldConfig.Defaults.Unit == "" || len(p.Targets) == 0 || p.area().Empty() {
				t.Errorf("panel %d lacks a title, description, unit, query or size", p.ID)
			}
		}
	})
}

// Grafana gives a missing answer the colour of the first threshold.
func TestNoAnswerIsNeverGreen(t *testing.T) {
	committed(t, func(t *testing.T, d document) {
		for _, p := range d.Panels {
			if steps := p.FieldConfig.Defaults.Thresholds.Steps; p.Type == "stat" && (len(steps) == 0 || steps[0].Color == "green") {
				t.Errorf("%q looks healthy while the coordinator is down", p.Title)
			}
		}
	})
}

var (
	variableUse = regexp.MustCompile(`(=~")?\$\{?(\w+)`)
	metricUse   = regexp.MustCompile(`(brood_\w+?)(?:_bucket|_count)?\b`)
	legendUse   = regexp.MustCompile(`\{\{(\w+)\}\}`)
)

func TestReferencesResolve(t *testing.T) {
	manual := read(t, "docs/guides/monitoring.md")
	committed(t, func(t *testing.T, d document) {
		used := map[string]bool{} // has a key for each variable defined so far
		check := func(source reference, query string) {
			t.Helper()
			if _, defined := used["datasource"]; !defined || source != (reference{"prometheus", "${datasource}"}) {
				t.Errorf("%s goes to %v", query, source)
			}
			for _, use := range variableUse.FindAllStringSubmatch(query, -1) {
				// Only within =~"" does Grafana's escaping keep a user's name text.
				if _, defined := used[use[2]]; use[2] != "__rate_interval" && (!defined || use[1] == "") {
					t.Errorf("%s misuses $%s", query, use[2])
				}
				used[use[2]] = true
			}
			for _, use := range metricUse.FindAllStringSubmatch(query, -1) {
				if !bytes.Contains(manual, []byte("`"+use[1]+"`")) {
					t.Errorf("%s is no documented metric", use[1])
				}
			}
		}
		for _, v := range d.Templating.List {
			if v.Type == "query" {
				check(v.Datasource, v.Query)
				if !v.Multi {
					t.Errorf("Grafana would not escape $%s", v.Name)
				}
			}
			used[v.Name] = false
		}
		for _, p := range d.Panels {
			for n, target := range p.Targets {
				check(target.Datasource, target.Expr)
				if p.Datasource != target.Datasource || target.RefID != refID(n) {
					t.Errorf("%q: query %d is %s, to %v", p.Title, n, target.RefID, target.Datasource)
				}
				for _, use := range legendUse.FindAllStringSubmatch(target.LegendFormat, -1) {
					if grouping, _, _ := strings.Cut(target.Expr, ")"); !strings.Contains(grouping, use[1]) {
						t.Errorf("%q: the query drops the legend's %s", p.Title, use[1])
					}
				}
			}
		}
		if !used["experiment"] || !used["condition"] {
			t.Error("a variable changes no panel")
		}
	})
}

func TestLinksStandAboveThePanels(t *testing.T) {
	committed(t, func(t *testing.T, d document) {
		if len(d.Links) != 1 || d.Links[0].Placement != "" {
			t.Errorf("the links are %+v, want one without a placement", d.Links)
		}
	})
}
