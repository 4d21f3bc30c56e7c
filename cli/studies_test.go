//go:build integration

package cli

import (
	"testing"
	"time"
)

// These tutorials run whole presets, and quote the figures that they give on any machine.
func TestIntegrationTutorialsGiveTheirFigures(t *testing.T) {
	defer func(usual time.Duration) { patience = usual }(patience)
	patience = 20 * time.Minute
	for _, page := range []string{"studies", "teams", "opponents"} {
		t.Run(page, func(t *testing.T) { newLab(t).followPage("tutorials/" + page + ".md") })
	}
}
