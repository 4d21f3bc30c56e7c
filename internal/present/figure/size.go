package figure

import (
	"fmt"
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

// IsChart reports whether the figure is a chart of lines or dots. A chart can take any size, and
// unlike a world or a heat map it means the same if light and dark are swapped.
func (f Figure) IsChart() bool { return f.layOut != nil }

// SideBySide puts charts in a row that has a given size in all. Their text keeps its size.
// The zero size leaves each as large as it is.
func SideBySide(charts []Figure, size vg.Point) (Figure, error) {
	const minBody = 60
	if size == (vg.Point{}) {
		for _, f := range charts {
			size = vg.Point{X: size.X + f.Width, Y: max(size.Y, f.Height)}
		}
	}
	width, sized := size.X/vg.Length(len(charts)), make([]Figure, len(charts))
	for i, f := range charts {
		head := f.layOut(width, 0).Height
		if width < 1.5*minBody || size.Y-head < minBody {
			return Figure{}, fmt.Errorf("the size leaves no room for the curves: with this legend it takes a width of at least %.0f millimetres, and at the given width a height of %.0f",
				0.5+1.5*minBody*vg.Length(len(charts))/vg.Millimeter, 0.5+(head+minBody)/vg.Millimeter)
		}
		sized[i] = f.layOut(width, size.Y-head)
	}
	return Figure{Title: charts[0].Title, Width: size.X, Height: size.Y, Draw: func(c draw.Canvas) {
		for i, f := range sized {
			f.Draw(draw.Crop(c, vg.Length(i)*width, -vg.Length(len(sized)-1-i)*width, 0, 0))
		}
	}}, nil
}
