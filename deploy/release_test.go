//go:build integration && linux

package deploy_test

import (
	"debug/elf"
	"debug/macho"
	"go/version"
	"regexp"
	"strings"
	"testing"
)

func TestIntegrationRelease(t *testing.T) {
	slow(t)
	// A copy, so that the clone's own dist/ stays as it is.
	dir := t.TempDir()
	run(t, "sh", "-c", `cd .. && git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$0"`, dir)
	t.Chdir(dir)
	run(t, "scripts/release", "v9.8.7")

	if sums := run(t, "sh", "-c", "cd dist && sha256sum --check SHA256SUMS"); strings.Count(sums, "OK") != 4 {
		t.Errorf("the checksums do not cover four binaries:\n%s", sums)
	}
	for arch, emulator := range map[string]string{"amd64": "qemu-x86_64", "arm64": "qemu-aarch64"} {
		binary, err := elf.Open("dist/brood-linux-" + arch)
		check(t, err)
		if binary.Section(".interp") != nil {
			t.Errorf("the binary for linux/%s is not static", arch)
		}
		binary.Close()
		if version := run(t, emulator, "dist/brood-linux-"+arch, "version"); !strings.HasPrefix(version, "brood v9.8.7\n") {
			t.Errorf("the binary for linux/%s prints %q", arch, version)
		}
	}
	for arch, cpu := range map[string]macho.Cpu{"amd64": macho.CpuAmd64, "arm64": macho.CpuArm64} {
		binary, err := macho.Open("dist/brood-darwin-" + arch)
		check(t, err)
		if binary.Cpu != cpu {
			t.Errorf("the binary for darwin/%s is for %v", arch, binary.Cpu)
		}
		binary.Close()
	}
	t.Run("image", testImage)
}

// testImage builds the image from the release, and runs brood in its files as its user.
func testImage(t *testing.T) {
	storage := t.TempDir()
	podman := func(args ...string) string {
		return run(t, "podman", append([]string{"--root", storage + "/root", "--runroot", storage + "/run", "--storage-driver=vfs"}, args...)...)
	}
	podman("build", "--pull=never", "--file=deploy/Dockerfile", "--build-arg=BINARY=released", "--tag=brood", ".")
	t.Log("bytes in the image:", podman("inspect", "--format={{.Size}}", "brood"))
	if user := podman("inspect", "--format={{.Config.User}}", "brood"); user != "65532:65532" {
		t.Errorf("the image's user is %q", user)
	}
	c := &container{root: podman("image", "mount", "brood")}
	output(t, c.brood("run", "quick"))
	expectLocalDigest(t, output(t, c.brood("digest", "quick")))
	output(t, c.brood("backup", "/tmp/copy.db"))
}

// The stage that compiles needs an image from a registry, so its command runs here on the files that would reach it.
func TestIntegrationImageCompiles(t *testing.T) {
	dir, dockerfile := t.TempDir(), read(t, "Dockerfile")
	for line := range strings.Lines(read(t, "Dockerfile.dockerignore")) {
		if path, sent := strings.CutPrefix(strings.TrimSpace(line), "!"); sent && path != "dist" {
			run(t, "cp", "-r", "../"+path, dir)
		}
	}
	t.Chdir(dir)
	image := regexp.MustCompile(`FROM golang:(\S+)`).FindStringSubmatch(dockerfile)[1]
	if needed := run(t, "go", "list", "-m", "-f={{.GoVersion}}"); version.Lang("go"+needed) != "go"+image {
		t.Errorf("the image has Go %s, and go.mod asks for %s", image, needed)
	}
	build := regexp.MustCompile(`RUN (.* go build .*?) &&`).FindStringSubmatch(dockerfile)[1]
	run(t, "sh", "-c", strings.Replace(build, "-o /brood", "-o brood", 1))
	run(t, "./brood", "validate", "quick")
}

func TestIntegrationCompletion(t *testing.T) {
	t.Chdir(t.TempDir())
	run(t, "brood", "run", "quick", "--set=name=stored", "--set=evolution.generations=1")
	const pressTab = `source /usr/share/bash-completion/bash_completion
		source <(brood completion bash)
		COMP_LINE=$0 COMP_POINT=${#0} COMP_WORDS=($0)
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		__start_brood
		echo "${COMPREPLY[@]}"`
	for typed, want := range map[string]string{
		"brood coo":                       "coordinator",
		"brood worker --exit":             "--exit-when-idle",
		"brood run qu":                    "quick",
		"brood digest st":                 "stored",
		"brood export stored --table gen": "generations",
	} {
		if got := run(t, "bash", "-c", pressTab, typed); got != want {
			t.Errorf("%q completes to %q, want %q", typed, got, want)
		}
	}
}
