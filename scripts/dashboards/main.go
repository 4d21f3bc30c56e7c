// Command dashboards writes the Grafana dashboards of deploy/grafana. Run it through scripts/generate.
package main

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"strings"
)

var boards = []board{cluster, evolution, soccer}

func main() {
	for _, b := range boards {
		text, err := b.encode()
		if err == nil {
			err = os.WriteFile(filepath.Join("../deploy/grafana/dashboards", b.fileName()), text, 0o666)
		}
		if err != nil {
			log.Fatalf("dashboard %s: %v", b.title, err)
		}
	}
}

func (b board) fileName() string { return strings.ToLower(b.title) + ".json" }

func (b board) encode() ([]byte, error) {
	built, err := b.build()
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(built)
	return text.Bytes(), err
}
