package external

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// guardScript leads the evaluator's process group. It waits for the end of its input, which comes when brood closes
// it or dies in whatever way, and then kills the group. Where there is a /proc, it first kills those that have left
// the group: whatever has inherited the variable $1, and its descendants. No system call does this on both Linux and macOS.
const guardScript = `# brood-guard: ends an evaluator when its worker does
trap '' HUP INT TERM TSTP TTIN TTOU
add_tree() {
	found="$found $1"
	for list in /proc/"$1"/task/*/children; do
		children=; read -r children <"$list"
		for child in $children; do add_tree "$child"; done
	done
}
read -r _
found=
for marked in $(grep -lsF "$1" /proc/[0-9]*/environ); do marked=${marked#/proc/}; add_tree "${marked%/*}"; done
kill -s KILL $found 0`

const (
	shell = "/bin/sh"
	// Lines longer than these come in pieces. An answer may well repeat a large genome.
	maxOutputLine = 32 << 20
	maxErrorLine  = 4 << 10
	// drainTime is how long a dead evaluator's pipes are read, in case a daemon that it started holds them open.
	drainTime = time.Second
	// guardTime is how long the guard may take to find an evaluator's processes, on a busy machine.
	guardTime = 5 * time.Second
	// pipeCapacity is what an empty pipe takes without blocking, on any system.
	pipeCapacity = 4 << 10
)

// A child is one run of an evaluator's command, with its guard.
type child struct {
	lines *bufio.Scanner // of standard output
	kill  context.CancelFunc
	pid   int // of the shell that runs the command

	stdin, stdout pipe
	writeFailed   bool // the last request could not be written
	killed        bool // stop had to kill it
	spare         atomic.Pointer[[]byte]
	guard         *exec.Cmd
	guardInput    io.WriteCloser // the guard's input

	running sync.WaitGroup // until all its processes are gone; the next two are then set
	state   *os.ProcessState
	stderr  tail
}

type pipe struct{ r, w *os.File }

func (p *pipe) open() (err error) {
	p.r, p.w, err = os.Pipe()
	return err
}

func (p *pipe) close() {
	p.r.Close()
	p.w.Close()
}

// startChild runs command in a shell, and passes each line of its standard error to report.
// It cuts lines of output at maxLine bytes.
func startChild(command string, maxLine int, report func(line string)) (*child, error) {
	ctx, kill := context.WithCancel(context.Background())
	c := &child{kill: kill}
	var stderr pipe
	var cmd *exec.Cmd
	err := cmp.Or(c.stdin.open(), c.stdout.open(), stderr.open())
	if err == nil {
		cmd, err = c.start(ctx, command, stderr.w)
	}
	if err != nil {
		c.kill()
		c.stdin.close()
		c.stdout.close()
		stderr.close()
		return nil, err
	}
	c.stdout.w.Close()
	stderr.w.Close()
	c.pid, c.lines = cmd.Process.Pid, scanLines(c.stdout.r, maxLine)
	c.running.Go(func() { c.reap(cmd, stderr.r) })
	c.running.Go(func() { c.collect(stderr.r, report) })
	return c, nil
}

func (c *child) start(ctx context.Context, command string, stderr *os.File) (cmd *exec.Cmd, err error) {
	mark := "BROOD_GUARD=" + rand.Text()
	c.guard = exec.Command(shell, "-c", guardScript, "brood-guard", mark)
	c.guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if c.guardInput, err = c.guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := c.guard.Start(); err != nil {
		return nil, err
	}
	// Slurm sends SIGTERM to every process of a job. The shell's end would take with it a program that handles that.
	// A trap is not inherited, unlike an ignored signal, so the program can still stop its own children.
	cmd = exec.CommandContext(ctx, shell, "-c", "trap : TERM; "+command)
	cmd.Cancel, cmd.WaitDelay = c.guardInput.Close, guardTime // The delay matters only if somebody has killed the guard.
	cmd.Env = append(os.Environ(), mark)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.stdin.r, c.stdout.w, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: c.guard.Process.Pid}
	if err := cmd.Start(); err != nil {
		c.killAll()
		return nil, err
	}
	return cmd, nil
}

// killAll triggers the guard, and then kills whatever is left of its group.
func (c *child) killAll() {
	c.guardInput.Close()
	kill := func() { _ = syscall.Kill(-c.guard.Process.Pid, syscall.SIGKILL) }
	defer time.AfterFunc(guardTime, kill).Stop()
	_ = c.guard.Wait()
	kill() // in case somebody has killed the guard alone
}

// reap waits for the evaluator, ends what it leaves behind, and wakes whoever waits on its pipes.
func (c *child) reap(cmd *exec.Cmd, stderr *os.File) {
	_ = cmd.Wait()
	c.state = cmd.ProcessState
	c.killAll()
	c.stdin.w.Close()
	deadline := time.Now().Add(drainTime)
	_ = c.stdout.r.SetReadDeadline(deadline)
	_ = stderr.SetReadDeadline(deadline)
}

func (c *child) collect(stderr *os.File, report func(line string)) {
	defer stderr.Close()
	for lines := scanLines(stderr, maxErrorLine); lines.Scan(); {
		if line := excerpt(lines.Bytes()); line != "" {
			c.stderr = c.stderr.with(line)
			report(line)
		}
	}
}

// send writes a request. The write fails only if the evaluator has died, as the end of its output will show.
func (c *child) send(request []byte) {
	head := min(len(request), pipeCapacity)
	_, err := c.stdin.w.Write(request[:head])
	c.writeFailed = err != nil
	if head == len(request) {
		c.spare.Store(&request)
		return
	}
	go func() { // The evaluator may block on its output before it reads the rest.
		_, _ = c.stdin.w.Write(request[head:])
		c.spare.Store(&request)
	}()
}

// buffer returns room for a request: that of the last one, if it has been written.
func (c *child) buffer() []byte {
	if spare := c.spare.Swap(nil); spare != nil {
		return (*spare)[:0]
	}
	return nil
}

// awaitRead returns true once the evaluator has read all that was sent, and false if done is closed first.
// It polls, because no event tells a writer that its pipe is empty.
func (c *child) awaitRead(done <-chan struct{}) bool {
	input := []unix.PollFd{{Fd: int32(c.stdin.r.Fd()), Events: unix.POLLIN}}
	for {
		select {
		case <-done:
			return false
		case <-time.After(10 * time.Millisecond):
		}
		if ready, err := unix.Poll(input, 0); ready == 0 && err == nil {
			return true
		}
	}
}

// stop closes the evaluator's input, gives it some time to end by itself, and returns when it is gone.
// It reports whether a request was left unread.
func (c *child) stop(grace time.Duration) (unread bool) {
	c.stdin.w.Close()
	deadline := time.AfterFunc(grace, c.kill)
	c.running.Wait()
	c.killed = !deadline.Stop()
	c.kill()
	n, _ := c.stdin.r.Read(make([]byte, 1))
	c.stdin.r.Close()
	c.stdout.r.Close()
	return n > 0 || c.writeFailed
}
