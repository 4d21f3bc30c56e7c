package controller

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"strconv"
	"strings"
	"text/template"

	"github.com/brood/brood/internal/activation"
	"github.com/brood/brood/pkg/neural"
)

//go:embed *.c.tmpl
var sources embed.FS

var cFile = template.Must(template.New("network.c.tmpl").Funcs(template.FuncMap{
	// No line end or final backslash in a name may end a comment early or prolong it.
	"quote":  strconv.QuoteToASCII,
	"upper":  strings.ToUpper,
	"float":  cFloat,
	"floats": func(values []float32) string { return cList(values, cFloat) },
	"list":   func(rule [4]float32) []float32 { return rule[:] },
	"ints":   func(values []int) string { return cList(values, strconv.Itoa) },
}).ParseFS(sources, "*.c.tmpl"))

// C returns a C99 file that computes what [neural.Network] does, operation for operation.
func (c *Controller) C() ([]byte, error) {
	if c.Networks != nil {
		return nil, fmt.Errorf("a C file holds one controller, and this mixed team has %d; choose one with --robot, from 0", c.Robots)
	}
	if c.Network == nil {
		return nil, fmt.Errorf("only evaluator %s knows what this genome means, so there is no network to write in C; export it as JSON", c.Evaluator)
	}
	outputs := []string{"BROOD_MOTOR_LEFT", "BROOD_MOTOR_RIGHT"}
	if c.Game != nil {
		outputs = []string{"BROOD_MOVE_TO_BALL", "BROOD_GET_BEHIND_BALL"}
	}
	curve := c.Network.Covariance.Coefficients()
	var text bytes.Buffer
	err := cFile.Execute(&text, map[string]any{
		"Champion": c, "Robot": cmp.Or(c.Robot, new(robot)), "Game": c.Game, "Outputs": outputs, "Network": c.Network,
		"Memory":  c.Network.memory(),
		"Plastic": c.Network.Controller == neural.Plastic, "Inside": c.Network.Input == neural.Inside,
		"Recurrent": c.Network.Topology == nil || *c.Network.Topology == neural.Recurrent,
		"Curve":     curve[:], "TanhNumerator": activation.TanhNumerator[:], "TanhDenominator": activation.TanhDenominator[:],
		"Constant": map[string]float32{
			"Limit": activation.Limit, "P0": activation.P0, "P1": activation.P1,
			"Q0": activation.Q0, "Q1": activation.Q1, "Q2": activation.Q2,
			"WeightFloor": neural.WeightFloor, "InitialWeight": neural.InitialWeight,
			"TanhLimit": activation.TanhLimit, "Low": float32(c.Network.Bounds[0]), "High": float32(c.Network.Bounds[1]),
		},
	})
	return text.Bytes(), err
}

// cFloat writes the shortest literal that reads back as x.
func cFloat(x float32) string {
	text := strconv.FormatFloat(float64(x), 'g', -1, 32)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text + "f"
}

func cList[T any](values []T, literal func(T) string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = literal(value)
	}
	return "{" + strings.Join(texts, ", ") + "}"
}
