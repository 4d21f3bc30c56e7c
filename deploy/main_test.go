//go:build integration && linux

// These tests run the recipes of docs/guides/deploy.md. They need root: they work in network and mount namespaces
// of their own, where the recipes' ports and host names are free, and nothing is in reach from outside.
package deploy_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var all = flag.Bool("all", false, "also run the checks that take minutes: Slurm, the release and the image")

// waitLimit bounds every wait.
const waitLimit = 3 * time.Minute

// binVariable names the folder of the brood under test. It is set once the tests are in their namespaces.
const binVariable = "DEPLOY_TEST_BIN"

func TestMain(m *testing.M) {
	switch {
	case os.Getuid() != 0:
		fmt.Println("skipped: the checks of the deployments need root")
	case os.Getenv(binVariable) != "":
		m.Run()
	default:
		if err := isolate(); err != nil {
			log.Fatal(err)
		}
	}
}

// isolate builds brood, and runs this program again in new namespaces.
func isolate() error {
	bin, err := os.MkdirTemp("", "brood-deploy")
	if err != nil {
		return err
	}
	defer os.RemoveAll(bin)
	build := exec.Command("go", "build", "-trimpath", "-o", bin, "..")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return errors.New(string(output))
	}
	// Slurm needs an address on lo beside 127.0.0.1.
	const setUp = `ip link set lo up && ip address add 127.0.0.2/8 dev lo &&
		echo "127.0.0.1 localhost coordinator prometheus $(hostname)" >"$0/hosts" && mount --bind "$0/hosts" /etc/hosts &&
		exec "$@"`
	inner := exec.Command("unshare", append([]string{"--net", "--mount", "sh", "-c", setUp, bin}, os.Args...)...)
	inner.Env = append(os.Environ(), binVariable+"="+bin, "PATH="+bin+":"+os.Getenv("PATH"))
	inner.Stdout, inner.Stderr = os.Stdout, os.Stderr
	return inner.Run()
}

func slow(t *testing.T) {
	t.Helper()
	if !*all {
		t.Skip("takes minutes; run with -all")
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o600))
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(text), &value))
	return value
}

// try runs a command and returns its output. The error holds what it wrote to standard error.
func try(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout)), err
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	text, err := try(cmd)
	check(t, err)
	return text
}

func run(t *testing.T, name string, args ...string) string {
	t.Helper()
	return output(t, exec.Command(name, args...))
}

// start runs a server until the test ends, and shows the end of its log if that fails. The result kills it sooner.
func start(t *testing.T, cmd *exec.Cmd) (kill func()) {
	t.Helper()
	var transcript bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &transcript, &transcript, time.Second
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL // A test that times out runs no clean-up.
	check(t, cmd.Start())
	kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	t.Cleanup(func() {
		if kill(); t.Failed() {
			t.Logf("%s\n%s", cmd, transcript.Bytes()[max(0, transcript.Len()-3000):])
		}
	})
	return kill
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(waitLimit); !happened(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

func succeeds(cmd *exec.Cmd) bool { return cmd.Run() == nil }

// A clusterStatus is what `brood status --json` says.
type clusterStatus struct {
	Experiments []struct{ Done, Total int }
	Workers     []struct {
		Worker, Machine string
		Threads         int
	}
}

// status runs `brood status --json`, and is empty if that fails.
func status(t *testing.T, cmd *exec.Cmd) clusterStatus {
	t.Helper()
	text, err := try(cmd)
	if err != nil {
		return clusterStatus{}
	}
	return decode[clusterStatus](t, text)
}

var localDigest = sync.OnceValues(func() (string, error) {
	const script = `brood run quick >&2 && brood digest quick`
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = os.Getenv(binVariable)
	return try(cmd)
})

// expectLocalDigest compares a digest of the preset quick with that of `brood run`.
func expectLocalDigest(t *testing.T, got string) {
	t.Helper()
	want, err := localDigest()
	check(t, err)
	if got != want {
		t.Fatalf("the digest is %s, and that of a local run %s", got, want)
	}
}
