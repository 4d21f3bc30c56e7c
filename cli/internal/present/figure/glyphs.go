package figure

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
)

// Text returns all that the figure says, a line for each piece.
func (f Figure) Text() string {
	if f.Draw == nil {
		return ""
	}
	var canvas recorder.Canvas
	f.Draw(draw.NewCanvas(&canvas, f.Width, f.Height))
	var text strings.Builder
	for _, action := range canvas.Actions {
		if said, ok := action.(*recorder.FillString); ok {
			text.WriteString(said.String + "\n")
		}
	}
	return text.String()
}

// FontWarning names the characters of a text that the figures' font lacks. It is empty if there are none.
func FontWarning(text string) string {
	const maxNamed = 10
	face := font.DefaultCache.Lookup(Text(Normal, 0).Font, Normal).Face
	var lacking []string
	for _, r := range printable(text) {
		if glyph, _ := face.GlyphIndex(nil, r); glyph == 0 && !slices.Contains(lacking, string(r)) {
			lacking = append(lacking, string(r))
		}
	}
	if len(lacking) == 0 {
		return ""
	}
	if len(lacking) > maxNamed {
		lacking = append(lacking[:maxNamed], "…")
	}
	return fmt.Sprintf("The font lacks %s, which a PDF, PNG or GIF cannot show. An SVG takes them from its reader's fonts.",
		strings.Join(lacking, " "))
}
