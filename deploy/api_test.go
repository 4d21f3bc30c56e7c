//go:build integration && linux

package deploy_test

import (
	"os/exec"
	"strings"
	"testing"
)

// example returns the first block of code in a language from docs/reference/api.md.
func example(t *testing.T, language string) string {
	t.Helper()
	_, rest, _ := strings.Cut(read(t, "../docs/reference/api.md"), "```"+language+"\n")
	code, _, _ := strings.Cut(rest, "```")
	return code
}

func TestIntegrationAPIExamples(t *testing.T) {
	dir, script := t.TempDir(), example(t, "bash")
	write(t, dir+"/main.go", example(t, "go"))
	t.Setenv("CGO_ENABLED", "0") // as for brood, whose packages are then in the cache
	run(t, "go", "build", "-trimpath", "-o", dir+"/client", dir+"/main.go")

	t.Chdir(dir)
	start(t, exec.Command("brood", "coordinator"))
	start(t, exec.Command("brood", "worker", "--join=brood-data/worker.join"))
	await(t, "the coordinator is ready", func() bool { return get("http://127.0.0.1:7412/readyz") != "" })

	if got, want := run(t, "./client"), run(t, "brood", "digest", "first"); got != want {
		t.Errorf("the Go client prints %q, and brood digest %q", got, want)
	}
	answers := run(t, "bash", "-e", "-c", script)
	for _, want := range []string{"brood.v1.ControlService\n", `"SERVING"`, `"OUTCOME_CREATED"`, `"live": true`} {
		if !strings.Contains(answers, want) {
			t.Errorf("grpcurl does not print %q:\n%s", want, answers)
		}
	}
}
