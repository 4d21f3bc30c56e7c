package external

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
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
	maxLine               int         // of output, in bytes
	everAnswered          atomic.Bool // one of its processes has answered
	hinted                atomic.Bool
}

// NewCommand prepares a shell command, and starts nothing yet. The end of ctx interrupts all its evaluations.
func NewCommand(ctx context.Context, name, line string, log *slog.Logger) *Command {
	return &Command{
		workerCtx: ctx, line: line, output: throttle{log: log.With("evaluator", name)},
		hintAfter: hintAfter, startLimit: startLimit, maxLine: maxOutputLine,
	}
}

// Evaluator returns an evaluator for one thread. Its process starts with the first request, and lives until Close.
func (c *Command) Evaluator() Evaluator { return &process{Command: c} }

// A process speaks the line protocol with a child, and replaces the child when it is gone.
type process struct {
	*Command
	child    *child
	answered bool   // by this child
	version  string // the last that this child gave
	form     form   // that this child has asked for
	starts   uint32
	id       uint64
	stray    atomic.Pointer[string] // the last stray line since the request
}

func (p *process) Close() {
	if p.child != nil {
		p.stop(gracePeriod)
	}
}

func (p *process) Starts() uint32 { return p.starts }

func (p *process) Batch() int { return max(p.form.Batch, 1) }

func (p *process) serial() bool { return p.form.Serial }

func (p *process) stop(grace time.Duration) (unread bool) {
	unread = p.child.stop(grace)
	p.child, p.answered, p.version, p.form = nil, false, "", form{}
	return unread
}

// errEndedWhileIdle marks an evaluator that worked, and then ended between two requests.
var errEndedWhileIdle = errors.New("ended between requests")

func (p *process) ask(ctx context.Context, t *Task, trials []trial) ([]Answer, error) {
	p.id++
	answers, err := p.exchange(ctx, t, trials)
	if errors.Is(err, errEndedWhileIdle) {
		p.output.print("evaluator ended between requests, and is started again", p.line)
		trials = trials[:1] // A new child starts with the plain form.
		answers, err = p.exchange(ctx, t, trials)
	}
	switch _, failed := errors.AsType[*failure](err); {
	case !failed || ctx.Err() != nil:
	case len(trials) > 1:
		headline, _, _ := strings.Cut(err.Error(), "\n")
		p.output.print("a request of several genomes failed, and is split", "the evaluator "+headline)
	case t.FailedRankLast:
		p.output.print("evaluation failed", fmt.Sprintf("seed %d: the evaluator %v", trials[0].seed, err))
	default:
		if request := t.appendRequest(nil, p.id, trials[0].genome, trials[0].seed); len(request) <= maxShownRequest {
			err = fmt.Errorf("%w\nthe request was:\n    %s", err, bytes.TrimSpace(request))
		} else {
			err = fmt.Errorf("%w\nthe request's seed was %d", err, trials[0].seed)
		}
	}
	return answers, err
}

// exchange sends the request, and reads up to its answer.
func (p *process) exchange(ctx context.Context, t *Task, trials []trial) ([]Answer, error) {
	if p.child == nil {
		var err error
		p.child, err = startChild(p.line, p.maxLine, func(line string) { p.output.print("evaluator wrote to standard error", line) })
		if err != nil {
			return nil, startError(err)
		}
		p.starts++
	}
	p.stray.Store(nil)
	if p.form.Batch > 0 {
		p.child.send(t.appendBatch(p.child.buffer(), p.id, trials, p.form.Binary))
	} else {
		p.child.send(t.appendRequest(p.child.buffer(), p.id, trials[0].genome, trials[0].seed))
	}
	stopTimers := p.watch(ctx, t)
	r, line, err := p.await()
	timedOut, hint := stopTimers()
	if errors.Is(err, io.EOF) {
		return nil, p.explainEnd(ctx, t, timedOut, hint)
	} else if err != nil {
		p.stop(0)
		return nil, err
	}
	p.answered = true
	p.everAnswered.Store(true)
	answers, err := p.read(r, line, len(trials), t)
	if c := p.child; err != nil && !t.FailedRankLast && len(trials) == 1 {
		p.stop(gracePeriod)
		err = fmt.Errorf("%w%v", err, c.stderr)
	} else if timedOut { // The answer came just as it was killed.
		p.stop(0)
	}
	return answers, err
}

// read decodes the reply to n trials, and notes what it says of the child. It returns at least one answer, for the version.
func (p *process) read(r reply, line []byte, n int, t *Task) (answers []Answer, err error) {
	var skipped []string
	noFitness := t.Goals.Objectives != nil && r.hasOnlyMetrics()
	if noFitness && p.form.Batch == 0 {
		r.Fitness = []byte("0")
	} else if noFitness {
		r.Fitness = []byte("[" + strings.Repeat("0,", n-1) + "0]")
	}
	if p.form.Batch == 0 {
		answers = make([]Answer, 1)
		answers[0], skipped, err = r.answer(line)
	} else if answers, skipped, err = r.answers(line, n); err != nil {
		answers = make([]Answer, 1)
	} else if n == 1 && math.IsNaN(answers[0].Fitness) {
		err = r.noFitness(line)
	}
	for i := range answers {
		if answers[i].noFitness = noFitness; t.WholeAnswers {
			skipped = append(skipped, answers[i].takeArrays()...)
		} else if lists := answers[i].lists; lists != nil {
			skipped = slices.AppendSeq(skipped, maps.Keys(lists))
		}
	}
	if len(skipped) > 0 {
		p.output.warnSkipped(skipped)
	}
	p.version = cmp.Or(r.version(), p.version)
	for i := range answers {
		answers[i].Version = p.version
	}
	var formErr error
	if r.Accepts != nil {
		p.form, formErr = parseForm(r.Accepts, p.form)
	}
	return answers, cmp.Or(formErr, err)
}

// startError words the failure to start a child. A lack of descriptors or processes is the worker's, not the evaluator's.
func startError(err error) error {
	switch {
	case errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE):
		return fmt.Errorf("could not be started, because the worker has run out of file descriptors (%w); "+
			"each thread needs about 10, so lower --threads, or raise `ulimit -n` (LimitNOFILE under systemd)", err)
	case errors.Is(err, syscall.EAGAIN):
		return fmt.Errorf("could not be started, because the worker may start no more processes (%w); lower --threads, or raise `ulimit -u`", err)
	}
	return fmt.Errorf("could not be started: %w", err)
}

// watch starts the timers of one request, and returns a function that stops them. After a time-out
// that function also returns the likely cause, if there is one.
func (p *process) watch(ctx context.Context, t *Task) (stopTimers func() (timedOut bool, hint string)) {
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
	alive, endHints := context.WithCancel(context.Background())
	hint := time.AfterFunc(p.hintAfter, func() { p.logHint(c, id, alive.Done()) })
	lastHint := make(chan string, 1)
	expire := func() {
		lastHint <- p.hint(c, id) // while the evaluator can still be inspected
		endHints()
		c.kill()
	}
	var timeout *time.Timer
	var starting sync.WaitGroup
	if p.answered {
		timeout = time.AfterFunc(t.Timeout, expire)
	} else {
		// Start-up does not count against the timeout, which runs from when the first request is read.
		timeout = time.AfterFunc(max(t.Timeout, p.startLimit), expire)
		starting.Go(func() {
			if c.awaitRead(done) && timeout.Stop() {
				timeout.Reset(t.Timeout)
			}
		})
	}
	return func() (bool, string) {
		close(done)
		unwatch()
		endHints()
		hint.Stop()
		starting.Wait()
		if timeout.Stop() {
			return false, ""
		}
		return true, <-lastHint
	}
}

// logHint logs the first hint of the command. It keeps looking until done is closed, since a slow
// evaluator may also forget to flush.
func (p *process) logHint(c *child, id uint64, done <-chan struct{}) {
	for waited := p.hintAfter; !p.hinted.Load(); waited += p.hintAfter {
		hint := p.hint(c, id)
		select {
		case <-done:
			return
		default:
		}
		if hint != "" && !p.hinted.Swap(true) {
			p.output.log.Warn("evaluator has not answered yet", "waited", waited, "hint", hint)
		}
		time.Sleep(p.hintAfter)
	}
}

// await reads lines until the answer, and logs the others. The error is io.EOF at the end of the output.
func (p *process) await() (r reply, line []byte, err error) {
	for cut := false; p.child.lines.Scan(); {
		line = p.child.lines.Bytes()
		// A line past the limit comes in full pieces and a remainder. A full piece holds no whole answer.
		stray, found, full := line, false, len(line) >= p.maxLine
		if !full {
			r, stray, found = findReply(line, p.id)
		}
		if !found && (full || cut) && bytes.Contains(line, []byte(`"fitness"`)) {
			return r, nil, fmt.Errorf("gave an answer longer than the limit of %d MiB; write large results to files", p.maxLine>>20)
		}
		if p.logStray(excerpt(stray)); found {
			return r, line, nil
		}
		cut = full
	}
	return r, nil, io.EOF
}

func (p *process) logStray(text string) {
	if text != "" {
		p.stray.Store(&text)
		p.output.print("evaluator printed a line that is no answer", text)
	}
}

// hint guesses why request id has no answer. Once the command has answered, silence alone may be a long evaluation.
func (p *process) hint(c *child, id uint64) string {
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
	switch c.activity() {
	case awaitingInput:
		return flushHint
	case unknown:
		return "it may only be slow; if not, " + flushHint
	}
	return ""
}

// explainEnd says why the output ended with no answer.
func (p *process) explainEnd(ctx context.Context, t *Task, timedOut bool, hint string) error {
	c, worked := p.child, p.answered
	unread := p.stop(gracePeriod)
	signal := fatalSignal(c.state)
	awaitSharedSignal(ctx, signal)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case timedOut && unread && !worked:
		return fmt.Errorf("timed out: it read no request within %v of its start; if it needs longer, raise the timeout%v",
			max(t.Timeout, p.startLimit), c.stderr)
	case timedOut && hint == "":
		return t.timedOut(c.stderr.String())
	case timedOut:
		return t.timedOut("; " + hint + c.stderr.String())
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

// awaitSharedSignal gives a signal that ended a child the time to reach this process too, and so to end ctx.
func awaitSharedSignal(ctx context.Context, signal syscall.Signal) {
	if signal == 0 {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(signalLag):
	}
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
