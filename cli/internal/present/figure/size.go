package figure

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// ParseSize reads a width and a height in millimetres, as in "85x60".
func ParseSize(text string) (vg.Point, error) {
	const shortest, longest = 30, 1000
	width, height, _ := strings.Cut(strings.NewReplacer("×", "x", "mm", "", " ", "").Replace(strings.ToLower(text)), "x")
	var size vg.Point
	for side, number := range map[*vg.Length]string{&size.X: width, &size.Y: height} {
		millimetres, err := strconv.ParseFloat(number, 64)
		if err != nil || !(shortest <= millimetres && millimetres <= longest) {
			return size, fmt.Errorf("a size is a width and a height in millimetres, each from %d to %d, as in 85x60; not %q", shortest, longest, text)
		}
		*side = vg.Length(millimetres) * vg.Millimeter
	}
	return size, nil
}

// A chart has a body that fills whatever room its title and legend leave.
type chart struct {
	title  string
	legend []Key
	body   func(draw.Canvas)
}

func (c chart) layOut(width, bodyHeight vg.Length) Figure {
	f := Headed(c.title, c.legend, width, bodyHeight, c.body)
	f.chart = &c
	return f
}

// IsChart reports whether the figure is a chart of lines or dots. A chart can take any size, and
// unlike a world or a heat map it means the same if light and dark are swapped.
func (f Figure) IsChart() bool { return f.chart != nil }

// SideBySide puts charts in a row that has a given size in all. Their text keeps its size.
// The zero size leaves each as large as it is.
func SideBySide(panels []Figure, size vg.Point) (Figure, error) {
	const minBody = 60
	if size == (vg.Point{}) {
		for _, f := range panels {
			size = vg.Point{X: size.X + f.Width, Y: max(size.Y, f.Height)}
		}
	}
	charts, least := shareHeading(panels), 1.5*minBody*vg.Length(len(panels))
	width, parts := size.X/vg.Length(len(charts)), make([]func(draw.Canvas), len(charts))
	for i, c := range charts {
		head := c.layOut(width, 0).Height
		if size.X < least || size.Y-head < minBody {
			return Figure{}, fmt.Errorf("the size leaves no room for the curves: with this legend it takes a width of at least %.0f millimetres, and at the given width a height of %.0f",
				0.5+least/vg.Millimeter, 0.5+(head+minBody)/vg.Millimeter)
		}
		parts[i] = c.layOut(width, size.Y-head).Draw
	}
	return Figure{Title: panels[0].Title, Width: size.X, Height: size.Y, Draw: inRow(parts)}, nil
}

// shareHeading returns the panels' charts, or one chart of them all if only the first has a title and their legends are equal.
func shareHeading(panels []Figure) []chart {
	charts, bodies := make([]chart, len(panels)), make([]func(draw.Canvas), len(panels))
	for i, f := range panels {
		if charts[i] = (chart{body: f.Draw}); f.IsChart() { // A heat map keeps its heading in its body.
			charts[i] = *f.chart
		}
		bodies[i] = charts[i].body
	}
	first := charts[0]
	if slices.ContainsFunc(charts[1:], func(c chart) bool { return c.title != "" || !reflect.DeepEqual(c.legend, first.legend) }) {
		return charts
	}
	return []chart{{first.title, first.legend, inRow(bodies)}}
}

// inRow gives each part an equal share of the width.
func inRow(parts []func(draw.Canvas)) func(draw.Canvas) {
	return func(c draw.Canvas) {
		width := c.Size().X / vg.Length(len(parts))
		for i, part := range parts {
			part(draw.Crop(c, vg.Length(i)*width, -vg.Length(len(parts)-1-i)*width, 0, 0))
		}
	}
}
