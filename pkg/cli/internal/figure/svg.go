package figure

import (
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
)

var (
	svgText = regexp.MustCompile(`\sstyle="font-family:[^"]*font-size:([\d.]+)px([^"]*)">([^<]*)</text>`)
	// The root gets round corners and fonts with our own's metrics, and a heat map keeps its cells sharp.
	svgParts = strings.NewReplacer(
		`<g transform="scale(1, -1) translate`,
		`<g stroke-linejoin="round" font-family="Liberation Sans,Arial,Helvetica,sans-serif" transform="scale(1, -1) translate`,
		`xlink:href="data:image/jpg`,
		`preserveAspectRatio="none" style="image-rendering:pixelated" xlink:href="data:image/png`,
	)
)

// mendSVG makes gonum's SVG look the same on any machine. Each text is held to the width that it was
// laid out with, which a reader's substitute font would overrun.
func mendSVG(svg string) string {
	return svgText.ReplaceAllStringFunc(svgParts.Replace(svg), func(text string) string {
		parts := svgText.FindStringSubmatch(text)
		size, _ := strconv.ParseFloat(parts[1], 64) // gonum has just printed it
		width := Text(vg.Length(size), 0).Width(html.UnescapeString(parts[3]))
		return fmt.Sprintf(` textLength="%.1f" lengthAdjust="spacingAndGlyphs" style="font-size:%spx%s">%s</text>`, width, parts[1], parts[2], parts[3])
	})
}
