//go:build integration && linux

package deploy_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// unitCommand returns a unit's ExecStart with its Environment.
func unitCommand(unit string, paths *strings.Replacer) *exec.Cmd {
	cmd := new(exec.Cmd)
	for line := range strings.Lines(paths.Replace(unit)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), "="); key {
		case "ExecStart":
			cmd.Args = strings.Fields(value)
			cmd.Path = cmd.Args[0]
		case "Environment":
			cmd.Env = append(cmd.Env, value)
		}
	}
	return cmd
}

func TestIntegrationSystemd(t *testing.T) {
	dir := t.TempDir()
	paths := strings.NewReplacer("/usr/local/bin", os.Getenv(binVariable), "/var/lib/brood", dir, "${CREDENTIALS_DIRECTORY}", dir)
	for _, name := range []string{"brood-coordinator.service", "brood-worker.service"} {
		unit := read(t, "systemd/"+name)
		write(t, dir+"/"+name, paths.Replace(unit))
		// Without this flag a misspelt key passes.
		run(t, "systemd-analyze", "verify", "--recursive-errors=no", dir+"/"+name)
		start(t, unitCommand(unit, paths))
	}
	run(t, "timeout", "5m", "brood", "submit", "quick", "--wait", "--data", dir)
	expectLocalDigest(t, run(t, "brood", "digest", "quick", "--data", dir))
}
