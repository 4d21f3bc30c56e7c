//go:build integration && linux

package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

type composeService struct {
	Command     []string
	Environment map[string]string
	Tmpfs       []string
	Healthcheck struct{ Test []string }
	Deploy      struct{ Replicas int }
	Ports       []struct {
		HostIP string `json:"host_ip"`
	}
	Volumes []struct {
		Type, Source, Target string
		Volume               struct{ Subpath string }
	}
}

// container mounts the service's volumes. The map holds the folder of each volume that is already in use.
func (s composeService) container(t *testing.T, volumes map[string]string) *container {
	t.Helper()
	c := newContainer(t)
	for name, value := range s.Environment {
		c.env = append(c.env, name+"="+value)
	}
	for _, tmpfs := range s.Tmpfs {
		// runc gives it the mode of the image's folder.
		target, options, _ := strings.Cut(tmpfs, ":")
		check(t, os.MkdirAll(c.root+target, 0o755))
		check(t, syscall.Mount("tmpfs", c.root+target, "tmpfs", 0, "mode=755,"+options))
		t.Cleanup(func() { check(t, syscall.Unmount(c.root+target, syscall.MNT_DETACH)) })
	}
	for _, mount := range s.Volumes {
		if mount.Volume.Subpath != "" {
			c.link(t, filepath.Join(volumes[mount.Source], mount.Volume.Subpath), mount.Target)
		} else {
			c.volume(t, mount.Target)
			volumes[mount.Source] = c.root + mount.Target
		}
	}
	return c
}

// source returns the path outside the service's container of one within.
func (s composeService) source(t *testing.T, path string) string {
	t.Helper()
	for _, mount := range s.Volumes {
		if rest, within := strings.CutPrefix(path, mount.Target); within && mount.Type == "bind" {
			_, err := os.Stat(mount.Source + rest)
			check(t, err)
			return mount.Source + rest
		}
	}
	t.Fatalf("%s is not mounted", path)
	return ""
}

func TestIntegrationCompose(t *testing.T) {
	config := run(t, "docker-compose", "--file=compose/compose.yaml", "config", "--format=json")
	services := decode[struct{ Services map[string]composeService }](t, config).Services
	for name, service := range services {
		for _, port := range service.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s publishes a port beyond loopback", name)
			}
		}
	}
	grafana := services["grafana"]
	grafana.source(t, grafana.Environment["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"])
	grafana.source(t, "/etc/grafana/provisioning/datasources")
	start(t, exec.Command("prometheus", "--storage.tsdb.path="+t.TempDir(),
		"--config.file="+services["prometheus"].source(t, "/etc/prometheus/prometheus.yml")))

	coordinator, worker, volumes := services["coordinator"], services["worker"], map[string]string{}
	c := coordinator.container(t, volumes)
	healthy := func() bool { return succeeds(c.brood(coordinator.Healthcheck.Test[2:]...)) }
	kill := start(t, c.brood(coordinator.Command...))
	await(t, "the coordinator is healthy", healthy)
	for range worker.Deploy.Replicas {
		start(t, worker.container(t, volumes).brood(worker.Command...))
	}

	// The workers' mounts keep the first join file, which must serve for the next coordinator too.
	kill()
	if healthy() {
		t.Error("a dead coordinator passes its health check")
	}
	start(t, c.brood(coordinator.Command...))
	await(t, "the coordinator is healthy again", healthy)
	c.finishQuick(t, worker.Deploy.Replicas)
	output(t, c.brood("backup", "/tmp/copy.db"))

	await(t, "Prometheus has the workers' metrics", func() bool {
		return strings.Contains(get(`http://prometheus:9090/api/v1/query?query={job="brood",worker!=""}`), `"worker":`)
	})
}
