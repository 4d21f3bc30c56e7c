package figure

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"strconv"
	"strings"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// A pdfCanvas embeds only the glyphs that it uses. gonum's own embeds a whole font, of 200 kB, in
// each of a report's figures, and garbles whatever is not ASCII.
type pdfCanvas struct {
	*fpdf.Fpdf
	width, height vg.Length
	images        int
}

const pdfFont = "LiberationSans"

func newPDF(width, height vg.Length) *pdfCanvas {
	c := &pdfCanvas{width: width, height: height}
	c.Fpdf = fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	c.AddUTF8FontFromBytes(pdfFont, "", bytes.Clone(liberationsansregular.TTF)) // fpdf writes to what it is given
	c.AddPage()
	c.SetFont(pdfFont, "", 0)
	c.SetLineJoinStyle("round")
	c.Push()
	return c
}

// place turns vg's upward y into fpdf's downward one.
func (c *pdfCanvas) place(p vg.Point) (x, y float64) { return p.X.Points(), (c.height - p.Y).Points() }

func (c *pdfCanvas) Size() (width, height vg.Length) { return c.width, c.height }
func (c *pdfCanvas) SetLineWidth(w vg.Length)        { c.Fpdf.SetLineWidth(w.Points()) }
func (c *pdfCanvas) Push()                           { c.TransformBegin() }
func (c *pdfCanvas) Pop()                            { c.TransformEnd() }
func (c *pdfCanvas) Translate(p vg.Point)            { c.TransformTranslate(p.X.Points(), -p.Y.Points()) }
func (c *pdfCanvas) Scale(x, y float64)              { c.TransformScale(100*x, 100*y, 0, c.height.Points()) }
func (c *pdfCanvas) Rotate(radians float64) {
	c.TransformRotate(radians*180/math.Pi, 0, c.height.Points())
}
func (c *pdfCanvas) Fill(path vg.Path) { c.paint(path, "F") }

// Stroke draws nothing at a width of 0, which to PDF means a hairline.
func (c *pdfCanvas) Stroke(path vg.Path) {
	if c.GetLineWidth() > 0 {
		c.paint(path, "D")
	}
}

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	var dashes []float64
	for _, length := range pattern {
		dashes = append(dashes, length.Points())
	}
	c.SetDashPattern(dashes, offset.Points())
}

func (c *pdfCanvas) SetColor(colour color.Color) {
	n := color.NRGBAModel.Convert(colour).(color.NRGBA)
	r, g, b := int(n.R), int(n.G), int(n.B)
	c.SetDrawColor(r, g, b)
	c.SetFillColor(r, g, b)
	c.SetTextColor(r, g, b)
	c.SetAlpha(float64(n.A)/math.MaxUint8, "Normal")
}

func (c *pdfCanvas) paint(path vg.Path, style string) {
	for _, part := range path {
		x, y := c.place(part.Pos)
		switch part.Type {
		case vg.MoveComp:
			c.MoveTo(x, y)
		case vg.LineComp:
			c.LineTo(x, y)
		case vg.ArcComp:
			c.ArcTo(x, y, part.Radius.Points(), part.Radius.Points(), 0, part.Start*180/math.Pi, (part.Start+part.Angle)*180/math.Pi)
		case vg.CloseComp:
			c.ClosePath()
		default:
			c.SetErrorf("no figure has curves")
		}
	}
	c.DrawPath(style)
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.SetFontSize(face.Font.Size.Points())
	x, y := c.place(at)
	c.Text(x, y, strings.Map(func(r rune) rune {
		if r > 0xffff { // fpdf refuses these, and the font has none of them
			return '□'
		}
		return r
	}, text))
}

func (c *pdfCanvas) DrawImage(within vg.Rectangle, picture image.Image) {
	var file bytes.Buffer
	c.SetError(png.Encode(&file, picture))
	c.images++
	name, options := strconv.Itoa(c.images), fpdf.ImageOptions{ImageType: "png"}
	c.RegisterImageOptionsReader(name, options, &file)
	x, y := c.place(vg.Point{X: within.Min.X, Y: within.Max.Y})
	c.ImageOptions(name, x, y, within.Size().X.Points(), within.Size().Y.Points(), false, options, 0, "")
}

func (c *pdfCanvas) WriteTo(w io.Writer) (int64, error) {
	c.Pop()
	var file bytes.Buffer
	if err := c.Output(&file); err != nil {
		return 0, err
	}
	return file.WriteTo(w)
}
