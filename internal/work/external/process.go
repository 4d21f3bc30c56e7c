package external

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// hintAfter is how long an evaluator may be silent before the log suggests why.
	hintAfter = 10 * time.Second
	// startLimit is how long an evaluator may take to read its first request, unless the timeout is longer.
	startLimit = 20 * time.Second
	// gracePeriod is how long an evaluator gets to finish work that is no longer needed, or to exit when its input
	// ends. Killing it at once would often cost more, in starting it again.
	gracePeriod = 2 * time.Second
	// signalLag is how much sooner than its worker an evaluator may get a signal that is sent to both, as
	// Slurm and systemd do. Its death is then no failure.
	signalLag = 100 * time.Millisecond
)

// A Command is an evaluator that runs as a program. It is safe for concurrent use.
type Command struct {
	workerCtx context.Context
	line      string
	output    throttle

	hintAfter, startLimit time.Duration
	everAnswered          atomic.Bool // one of its processes has answered
	hinted                atomic.Bool
}

// NewCommand prepares a shell command, and starts nothing yet. The end of ctx interrupts all its evaluations.
func NewCommand(ctx context.Context, name, line string, log *slog.Logger) *Command {
	return &Command{workerCtx: ctx, line: line, output: throttle{log: log.With("evaluator", name)}, hintAfter: hintAfter, startLimit: startLimit}
}

// Evaluator returns an evaluator for one thread. Its process starts with the first request, and lives until Close.
func (c *Command) Evaluator() Evaluator { return &process{Command: c} }

// A process speaks the line protocol with a child, and replaces the child when it is gone.
type process struct {
	*Command
	child    *child
	answered bool   // by this child
	version  string // the last that this child gave
	id       uint64
	request  []byte
	stray    atomic.Pointer[string] // the last stray line since the request
}

func (p *process) Close() {
	if p.child != nil {
		p.stop(gracePeriod)
	}
}

func (p *process) stop(grace time.Duration) (unread bool) {
	unread = p.child.stop(grace)
	p.child, p.answered, p.version = nil, false, ""
	return unread
}

// errEndedWhileIdle marks an evaluator that worked, and then ended between two requests.
var errEndedWhileIdle = errors.New("ended between requests")

func (p *process) ask(ctx context.Context, t *Task, genome []byte, seed uint32) (Answer, error) {
	p.id++
	p.request = t.appendRequest(p.request[:0], p.id, genome, seed)
	answer, err := p.exchange(ctx, t)
	if errors.Is(err, errEndedWhileIdle) {
		p.output.print("evaluator ended between requests, and is started again", p.line)
		answer, err = p.exchange(ctx, t)
	}
	switch _, failed := errors.AsType[*failure](err); {
	case !failed || ctx.Err() != nil:
	case t.FailedRankLast:
		p.output.print("evaluation failed", fmt.Sprintf("seed %d: the evaluator %v", seed, err))
	case len(p.request) <= maxShownRequest:
		err = fmt.Errorf("%w\nthe request was:\n    %s", err, bytes.TrimSpace(p.request))
	default:
		err = fmt.Errorf("%w\nthe request's seed was %d", err, seed)
	}
	return answer, err
}

// exchange sends the request, and reads up to its answer.
func (p *process) exchange(ctx context.Context, t *Task) (Answer, error) {
	if p.child == nil {
		var err error
		p.child, err = startChild(p.line, func(line string) { p.output.print("evaluator wrote to standard error", line) })
		if err != nil {
			return Answer{}, fmt.Errorf("could not be started: %w", err)
		}
	}
	p.stray.Store(nil)
	p.child.send(p.request)
	stopTimers := p.watch(ctx, t)
	r, line, found := p.await()
	timedOut := stopTimers()
	if !found {
		return Answer{}, p.explainEnd(ctx, t, timedOut)
	}
	p.answered = true
	p.everAnswered.Store(true)
	answer, err := r.answer(line)
	if answer.Version == "" {
		answer.Version = p.version
	}
	p.version = answer.Version
	if c := p.child; err != nil && !t.FailedRankLast {
		p.stop(gracePeriod)
		err = fmt.Errorf("%w%v", err, c.stderr)
	} else if timedOut { // The answer came just as it was killed.
		p.stop(0)
	}
	return answer, err
}

// watch starts the timers of one request, and returns a function that stops them.
func (p *process) watch(ctx context.Context, t *Task) (stopTimers func() (timedOut bool)) {
	c, id := p.child, p.id
	done := make(chan struct{})
	unwatch := context.AfterFunc(ctx, func() {
		select {
		case <-done:
			return
		case <-p.workerCtx.Done():
		case <-time.After(gracePeriod):
		}
		c.kill()
	})
	hint := time.AfterFunc(p.hintAfter, func() { p.logHint(id) })
	var timeout *time.Timer
	var starting sync.WaitGroup
	if p.answered {
		timeout = time.AfterFunc(t.Timeout, c.kill)
	} else {
		// Start-up does not count against the timeout, which runs from when the first request is read.
		timeout = time.AfterFunc(max(t.Timeout, p.startLimit), c.kill)
		starting.Go(func() {
			if c.awaitRead(done) && timeout.Stop() {
				timeout.Reset(t.Timeout)
			}
		})
	}
	return func() bool {
		close(done)
		unwatch()
		hint.Stop()
		starting.Wait()
		return !timeout.Stop()
	}
}

func (p *process) logHint(id uint64) {
	if hint := p.hint(id); hint != "" && !p.hinted.Swap(true) {
		p.output.log.Warn("evaluator has not answered yet", "waited", p.hintAfter, "hint", hint)
	}
}

// await reads lines until the answer, or the end of the output, and logs the others.
func (p *process) await() (r reply, line []byte, found bool) {
	for !found && p.child.lines.Scan() {
		line = p.child.lines.Bytes()
		var stray []byte
		if r, stray, found = findReply(line, p.id); len(stray) > 0 {
			p.logStray(excerpt(stray))
		}
	}
	return r, line, found
}

func (p *process) logStray(text string) {
	if text != "" {
		p.stray.Store(&text)
		p.output.print("evaluator printed a line that is no answer", text)
	}
}

// hint guesses why request id has no answer. Once the command has answered, silence alone may be a long evaluation.
func (p *process) hint(id uint64) string {
	var stray string
	if last := p.stray.Load(); last != nil {
		stray = *last
	}
	if hint := malformedHint(stray, id); hint != "" || p.everAnswered.Load() {
		return hint
	}
	if _, bare := number([]byte(stray)); bare {
		return fmt.Sprintf(`an answer reads {"id": %d, "fitness": %s}, and not the number alone; and %s`, id, stray, flushHint)
	}
	return flushHint
}

// explainEnd says why the output ended with no answer.
func (p *process) explainEnd(ctx context.Context, t *Task, timedOut bool) error {
	c, worked := p.child, p.answered
	unread := p.stop(gracePeriod)
	signal := fatalSignal(c.state)
	if signal != 0 {
		select {
		case <-ctx.Done():
		case <-time.After(signalLag):
		}
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case timedOut && unread && !worked:
		return fmt.Errorf("timed out: it read no request within %v of its start; if it needs longer, raise the timeout%v",
			max(t.Timeout, p.startLimit), c.stderr)
	case timedOut && p.hint(p.id) == "":
		return t.timedOut(c.stderr.String())
	case timedOut:
		return t.timedOut("; " + p.hint(p.id) + c.stderr.String())
	case unread && worked:
		return errEndedWhileIdle
	case unread:
		return fmt.Errorf("ended (%v) before it read a request; its command is: %s%v", c.state, p.line, c.stderr)
	case c.killed:
		return &failure{error: fmt.Errorf("closed its standard output without an answer%v", c.stderr)}
	case c.state.Success():
		return &failure{error: fmt.Errorf("ended (%v) without an answer; it should answer each line until its input ends%v", c.state, c.stderr)}
	case signal == syscall.SIGKILL:
		return &failure{error: fmt.Errorf("crashed (signal: %v), perhaps because the machine ran out of memory%v", signal, c.stderr)}
	case signal != 0:
		return &failure{error: fmt.Errorf("crashed (signal: %v)%v", signal, c.stderr)}
	}
	return &failure{error: fmt.Errorf("crashed (%v)%v", c.state, c.stderr)}
}

// fatalSignal returns the signal that ended a process, or that its shell reports as 128 and more, or 0.
func fatalSignal(state *os.ProcessState) syscall.Signal {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return status.Signal()
	}
	if n := state.ExitCode() - 128; n > 0 && n < 32 {
		return syscall.Signal(n)
	}
	return 0
}
