package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	killWorker      = "kill -9 of a worker"
	killCoordinator = "kill -9 of the coordinator"
)

// A cluster is a coordinator and three workers, each of which reaches it through a relay.
type cluster struct {
	brood, dir string
	rand       *rand.Rand
	// processes has the coordinator first.
	processes []*process
	relays    []*relay
}

type process struct {
	name  string
	args  []string
	cmd   *exec.Cmd
	ended chan struct{}
}

type fault struct {
	name   string
	strike func() error
}

func (c *cluster) start() error {
	c.processes = []*process{{name: "coordinator", args: []string{"coordinator", "--listen", "127.0.0.1:0", "--http", ""}}}
	joinFile := filepath.Join(c.dir, "brood-data", "worker.join")
	for n := range 3 {
		r, err := newRelay(joinFile)
		if err != nil {
			return err
		}
		c.relays = append(c.relays, r)
		c.processes = append(c.processes, &process{
			name: fmt.Sprint("worker", n), args: []string{"worker", "--threads", "1", "--join", joinFile, "--coordinator", r.Addr().String()},
		})
	}
	for _, p := range c.processes {
		if err := c.launch(p); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) launch(p *process) error {
	logFile, err := os.OpenFile(filepath.Join(c.dir, p.name+".log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer logFile.Close()
	cmd, ended := exec.Command(c.brood, p.args...), make(chan struct{})
	cmd.Dir, cmd.Stderr = c.dir, logFile
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd, p.ended = cmd, ended
	go func() {
		_ = cmd.Wait() // casualty reads the outcome
		close(ended)
	}()
	return nil
}

// end signals a process, which may be frozen, and waits for it.
func (p *process) end(signal syscall.Signal) {
	if p.cmd != nil {
		_ = p.cmd.Process.Signal(signal)
		_ = p.cmd.Process.Signal(syscall.SIGCONT)
		<-p.ended
	}
}

func (c *cluster) stop() {
	for _, p := range c.processes {
		p.end(syscall.SIGKILL)
	}
}

// casualty reports a process that ended by itself.
func (c *cluster) casualty() error {
	for _, p := range c.processes {
		select {
		case <-p.ended:
			return fmt.Errorf("%s ended by itself: %v", p.name, p.cmd.ProcessState)
		default:
		}
	}
	return nil
}

func (c *cluster) upTo(limit time.Duration) time.Duration {
	return time.Duration(c.rand.Int64N(int64(limit)))
}

func (c *cluster) faults() []fault {
	coordinator := c.processes[0]
	worker := func() *process { return c.processes[1+c.rand.IntN(len(c.relays))] }
	onLink := func(harm func(*relay)) func() error {
		return func() error {
			harm(c.relays[c.rand.IntN(len(c.relays))])
			return nil
		}
	}
	restart := func(p *process, signal syscall.Signal) error {
		p.end(signal)
		return c.launch(p)
	}
	freeze := func(p *process, longest time.Duration) error {
		frozen := p.cmd.Process
		time.AfterFunc(c.upTo(longest), func() { _ = frozen.Signal(syscall.SIGCONT) })
		return frozen.Signal(syscall.SIGSTOP)
	}
	faults := []fault{
		{"SIGTERM to a worker", func() error { return restart(worker(), syscall.SIGTERM) }},
		{"frozen worker", func() error { return freeze(worker(), 9*time.Second) }},
		{"frozen coordinator", func() error { return freeze(coordinator, 3*time.Second) }},
		{"cut connection", onLink((*relay).cut)},
		{"silent connection", onLink(func(r *relay) { r.delay(c.upTo(9*time.Second), time.Second) })},
		{"slowed connection", onLink(func(r *relay) { r.delay(c.upTo(200*time.Millisecond), 5*time.Second) })},
	}
	for range 2 {
		faults = append(faults,
			fault{killWorker, func() error { return restart(worker(), syscall.SIGKILL) }},
			fault{killWorker, func() error { return restart(worker(), syscall.SIGKILL) }},
			fault{killCoordinator, func() error { return restart(coordinator, syscall.SIGKILL) }})
	}
	return faults
}

// command runs brood to its end, and returns its output.
func (c *cluster) command(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, c.brood, args...)
	cmd.Dir = c.dir
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("brood %s: %w\n%s", strings.Join(args, " "), err, exit.Stderr)
	}
	return strings.TrimSpace(string(output)), err
}

type standing struct {
	Name, State string
	Done        int
}

// status returns the experiments by name, or nil if there is no answer.
func (c *cluster) status(ctx context.Context) map[string]standing {
	var answer struct{ Experiments []standing }
	if output, err := c.command(ctx, "status", "--json"); err != nil || json.Unmarshal([]byte(output), &answer) != nil {
		return nil
	}
	all := map[string]standing{}
	for _, e := range answer.Experiments {
		all[e.Name] = e
	}
	return all
}
