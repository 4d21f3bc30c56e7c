//go:build integration && linux

package deploy_test

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// A pod is the part of a pod's specification that the tests act on.
type pod struct {
	SecurityContext struct{ RunAsUser, FSGroup int }
	Containers      []struct {
		Args []string
		Env  []struct {
			Name, Value string
			ValueFrom   struct {
				FieldRef         struct{ FieldPath string }
				ResourceFieldRef struct{ Resource string }
			}
		}
		Ports []struct {
			Name          string
			ContainerPort int
		}
		Resources                                   struct{ Requests struct{ CPU string } }
		VolumeMounts                                []struct{ Name, MountPath string }
		StartupProbe, LivenessProbe, ReadinessProbe struct{ HTTPGet struct{ Path, Port string } }
	}
	Volumes []struct {
		Name   string
		Secret secretVolume
	}
}

type secretVolume struct {
	SecretName  string
	DefaultMode fs.FileMode
}

// startAPIServer starts one that admits objects and runs no pods, and points kubectl at it.
func startAPIServer(t *testing.T) {
	t.Helper()
	dir, token := t.TempDir(), rand.Text()
	write(t, dir+"/tokens.csv", token+",admin,admin,system:masters\n")
	run(t, "openssl", "genrsa", "-out", dir+"/accounts.key", "2048")
	start(t, exec.Command("etcd", "--data-dir="+dir+"/etcd"))
	start(t, exec.Command("kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--bind-address=127.0.0.1",
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--cert-dir="+dir, "--token-auth-file="+dir+"/tokens.csv",
		"--authorization-mode=RBAC", "--service-account-key-file="+dir+"/accounts.key",
		"--service-account-signing-key-file="+dir+"/accounts.key", "--service-account-issuer=https://localhost",
		"--service-cluster-ip-range=10.96.0.0/24", "--disable-admission-plugins=ServiceAccount"))
	write(t, dir+"/config", `{"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"clusters": [{"name": "test", "cluster": {"server": "https://127.0.0.1:6443", "certificate-authority": "apiserver.crt"}}],
		"users": [{"name": "test", "user": {"token": "`+token+`"}}],
		"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "brood"}}]}`)
	t.Setenv("KUBECONFIG", dir+"/config")
	t.Setenv("KUBECACHEDIR", dir+"/cache")
	await(t, "the API server is ready", func() bool { return succeeds(exec.Command("kubectl", "get", "--raw=/readyz")) })
}

func kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return run(t, "kubectl", append([]string{"--warnings-as-errors"}, args...)...)
}

// podOf returns the pod of a workload, as the API server holds it.
func podOf(t *testing.T, workload string) pod {
	t.Helper()
	return decode[pod](t, kubectl(t, "get", workload, "--output=jsonpath={.spec.template.spec}"))
}

// container does what a kubelet would: it fills in the environment, and mounts volumes and secrets.
func (p pod) container(t *testing.T, name, node string) *container {
	t.Helper()
	if p.SecurityContext.RunAsUser != imageUser {
		t.Fatalf("%s does not run as the image's user", name)
	}
	c, spec := newContainer(t), p.Containers[0]
	fields := map[string]string{"metadata.name": name, "spec.nodeName": node, "requests.cpu": spec.Resources.Requests.CPU}
	for _, v := range spec.Env {
		c.env = append(c.env, v.Name+"="+v.Value+fields[v.ValueFrom.FieldRef.FieldPath+v.ValueFrom.ResourceFieldRef.Resource])
	}
	secrets := map[string]secretVolume{}
	for _, volume := range p.Volumes {
		secrets[volume.Name] = volume.Secret
	}
	for _, mount := range spec.VolumeMounts {
		secret := secrets[mount.Name]
		if secret.SecretName == "" {
			c.volume(t, mount.MountPath)
			continue
		}
		for file, data := range decode[map[string][]byte](t, kubectl(t, "get", "secret", secret.SecretName, "--output=jsonpath={.data}")) {
			path := filepath.Join(c.root, mount.MountPath, file)
			write(t, path, string(data))
			check(t, os.Chown(path, 0, p.SecurityContext.FSGroup))
			check(t, os.Chmod(path, secret.DefaultMode))
		}
	}
	return c
}

// ready says whether all three probes pass.
func (p pod) ready() bool {
	spec, ports := p.Containers[0], map[string]int{}
	for _, port := range spec.Ports {
		ports[port.Name] = port.ContainerPort
	}
	passes := func(probe struct{ Path, Port string }) bool {
		return get(fmt.Sprintf("http://127.0.0.2:%d%s", ports[probe.Port], probe.Path)) != ""
	}
	return passes(spec.StartupProbe.HTTPGet) && passes(spec.LivenessProbe.HTTPGet) && passes(spec.ReadinessProbe.HTTPGet)
}

func TestIntegrationKubernetes(t *testing.T) {
	startAPIServer(t)
	kubectl(t, "apply", "--kustomize=kubernetes")
	if succeeds(exec.Command("kubectl", "--warnings-as-errors", "create", "deployment", "careless", "--image=brood", "--dry-run=server")) {
		t.Fatal("the namespace does not warn of a pod that may run as root")
	}
	kubectl(t, "scale", "deployment/worker", "--replicas=50")
	kubectl(t, "apply", "--kustomize=kubernetes")
	if replicas := kubectl(t, "get", "deployment/worker", "--output=jsonpath={.spec.replicas}"); replicas != "50" {
		t.Errorf("applying again scaled 50 workers to %s", replicas)
	}
	secrets := t.TempDir()
	run(t, "brood", "credentials", "--data", secrets, "--advertise", "coordinator")
	kubectl(t, "create", "secret", "generic", "brood-credentials", "--from-file="+secrets+"/credentials.json")
	kubectl(t, "create", "secret", "generic", "brood-worker", "--from-file="+secrets+"/worker.join")

	coordinator, worker := podOf(t, "statefulset/coordinator"), podOf(t, "deployment/worker")
	for _, name := range []string{"worker-a", "worker-b"} {
		start(t, worker.container(t, name, "node-1").brood(worker.Containers[0].Args...))
	}
	c := coordinator.container(t, "coordinator-0", "node-2")
	kill := start(t, c.brood(coordinator.Containers[0].Args...))
	await(t, "the probes pass", coordinator.ready)
	c.finishQuick(t, 2)
	for _, w := range status(t, c.brood("status", "--json")).Workers {
		if w.Machine != "node-1" || w.Threads != 2 {
			t.Errorf("a worker with 2 cores of node-1 joined as %+v", w)
		}
	}

	// The next pod finds the owner file of one that was killed. A user comes in through a forwarded port.
	kill()
	start(t, c.brood(coordinator.Containers[0].Args...))
	await(t, "the probes pass again", coordinator.ready)
	expectLocalDigest(t, run(t, "brood", "digest", "quick", "--join", secrets+"/admin.join", "--coordinator", "127.0.0.1:7411"))
}
