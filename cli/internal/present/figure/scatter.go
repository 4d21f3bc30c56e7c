package figure

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Scatter is a chart of points on two linear axes.
type Scatter struct {
	Title, X, Y string
	// Legend is the title of the legend.
	Legend string
	Sets   []Points
	// Tight lets the axes stop short of 0.
	Tight bool
}

// Points are drawn with the marker of their key.
type Points struct {
	Key
	X, Y []float64
	// Placed, unless it is nil, is told where in the figure each point is drawn.
	Placed func(i int, at vg.Point)
}

// Figure draws the chart.
func (s Scatter) Figure() Figure {
	p := Axes(s.X, s.Y)
	xs, ys := []float64{0}, []float64{0}
	if s.Tight {
		xs, ys = nil, nil
	}
	var legend []Key
	for _, set := range s.Sets {
		if xs, ys = append(xs, set.X...), append(ys, set.Y...); set.Label != "" {
			legend = append(legend, Key{set.Label, set.Style, true})
		}
	}
	if legend != nil && s.Legend != "" {
		legend = slices.Insert(legend, 0, legendTitle(s.Legend))
	}
	across, up := newScale(xs), newScale(ys)
	across.logarithmic, up.logarithmic = false, false
	placeX, placeY := across.apply(&p.X), up.apply(&p.Y)
	p.Add(horizontalGrid(), Painter(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for _, set := range s.Sets {
			for i, x := range set.X {
				place := at(placeX(x), placeY(set.Y[i]))
				c.DrawGlyphNoClip(set.glyph(), place)
				if set.Placed != nil {
					set.Placed(i, place)
				}
			}
		}
	}))
	return plotted(s.Title, legend, chartHeight, p)
}
