//go:build integration && linux

package deploy_test

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// imageUser is the user and the group of the Dockerfile.
const imageUser = 65532

// A container stands in for one of the image: a plain process of the image's user, in a root folder that holds only brood
// and what is mounted. Only its volumes can be written.
type container struct {
	root string
	env  []string
}

func newContainer(t *testing.T) *container {
	t.Helper()
	c := &container{root: t.TempDir()}
	c.link(t, filepath.Join(os.Getenv(binVariable), "brood"), "/usr/local/bin/brood")
	c.link(t, filepath.Join(os.Getenv(binVariable), "hosts"), "/etc/hosts")
	return c
}

// link mounts one file. Like a bind mount, it goes on showing the old file when another takes its name.
func (c *container) link(t *testing.T, source, target string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(c.root+target), 0o755))
	check(t, os.Link(source, c.root+target))
}

// volume makes an empty folder that the container can write.
func (c *container) volume(t *testing.T, target string) {
	t.Helper()
	check(t, os.MkdirAll(c.root+target, 0o755))
	check(t, os.Chown(c.root+target, imageUser, imageUser))
}

func (c *container) brood(args ...string) *exec.Cmd {
	return &exec.Cmd{
		Path: "/usr/local/bin/brood", Args: append([]string{"brood"}, args...), Dir: "/", Env: c.env,
		SysProcAttr: &syscall.SysProcAttr{Chroot: c.root, Credential: &syscall.Credential{Uid: imageUser, Gid: imageUser}},
	}
}

// finishQuick submits the preset from within the coordinator's container, once all workers have joined.
func (c *container) finishQuick(t *testing.T, workers int) {
	t.Helper()
	await(t, "the workers join", func() bool { return len(status(t, c.brood("status", "--json")).Workers) == workers })
	output(t, c.brood("submit", "quick", "--wait"))
	expectLocalDigest(t, output(t, c.brood("digest", "quick")))
}

// get returns a page, or "" unless it comes with status 200.
func get(url string) string {
	response, err := http.Get(url)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return ""
	}
	return string(body)
}
