package deploy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Without a request, many clusters give a job a whole node's memory, or too little.
func TestSlurmJobsAskForMemory(t *testing.T) {
	scripts, _ := filepath.Glob("slurm/*.sbatch")
	if len(scripts) == 0 {
		t.Fatal("there are no Slurm scripts")
	}
	for _, script := range scripts {
		if text, err := os.ReadFile(script); err != nil || !strings.Contains(string(text), "\n#SBATCH --mem=") {
			t.Errorf("%s asks for no memory (%v)", script, err)
		}
	}
}
