package main

import (
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

const (
	gridWidth = 24
	tag       = "brood"
)

var datasource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

// A board is one dashboard.
type board struct {
	title, description string
	// kinds is a regular expression for the kinds of experiment that it shows.
	kinds string
	// lines go from top to bottom. The panels of one share its width equally.
	lines [][]panel
}

// A panel is built once its place is known.
type panel interface {
	height() uint32
	build(place) cog.Builder[dashboard.Panel]
}

// A place is what a panel takes from its board.
type place struct {
	id   uint32
	grid dashboard.GridPos
	// selectors writes out {EXPERIMENT} and {CONDITION} in a query, which stand for the viewer's choice.
	selectors *strings.Replacer
}

//nolint:staticcheck // The newer model is preferred, but Grafana 10 and 11 read only this one.
func (b board) build() (dashboard.Dashboard, error) {
	// Grafana escapes the values of a variable that allows several, so in =~ a name matches only itself.
	kind := `kind=~"` + b.kinds + `"`
	experiment := kind + `, experiment=~"$experiment"`
	selectors := strings.NewReplacer("{EXPERIMENT}", "{"+experiment+"}", "{CONDITION}", "{"+experiment+`, condition=~"$condition"}`)

	builder := dashboard.NewDashboardBuilder(b.title).
		Uid("brood-"+strings.ToLower(b.title)).Description(b.description).Tags([]string{tag}).
		Time("now-15m", "now").Refresh("5s").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder("brood").Type(dashboard.DashboardLinkTypeDashboards).Tags([]string{tag}).KeepTime(true)).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus")).
		WithVariable(labelVariable("Experiment", "brood_experiment_progress_ratio{"+kind+"}")).
		WithVariable(labelVariable("Condition", "brood_condition_progress_ratio{"+experiment+"}"))
	var id, y uint32
	for _, line := range b.lines {
		width, height := gridWidth/uint32(len(line)), line[0].height()
		for i, p := range line {
			id++
			builder.WithPanel(p.build(place{id, dashboard.GridPos{X: uint32(i) * width, Y: y, W: width, H: height}, selectors}))
		}
		y += height
	}
	built, err := builder.Build()
	for i := range built.Links {
		built.Links[i].Placement = nil // the SDK's default, which its builder cannot unset, hides a link in a menu
	}
	return built, err
}

// labelVariable offers the values that a label has in some series.
func labelVariable(title, series string) *dashboard.QueryVariableBuilder {
	label := strings.ToLower(title)
	query := "label_values(" + series + ", " + label + ")"
	return dashboard.NewQueryVariableBuilder(label).Label(title).Datasource(datasource).
		Query(dashboard.StringOrMap{String: &query}).Definition(query).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc).
		Multi(true).IncludeAll(true).AllValue(".*").
		Current(dashboard.VariableOption{
			Text:  dashboard.StringOrArrayOfString{ArrayOfString: []string{"All"}},
			Value: dashboard.StringOrArrayOfString{ArrayOfString: []string{"$__all"}},
		})
}
