package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/brood/brood/cli/internal/analysis/evaluation"
	"github.com/brood/brood/coordinator"
	"github.com/brood/brood/internal/usage"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

const (
	// A chunk is the requests that arrive together, up to these limits. They keep the memory small for any input.
	chunkRequests = 4096
	chunkBytes    = 32 << 20
	chunksAtOnce  = 16
	// chunkPause is the silence on the input that ends a chunk, since the caller may be waiting for its answers.
	chunkPause = 10 * time.Millisecond
	// groupsAtOnce limits the calls for a chunk whose requests differ in the form of their genomes.
	groupsAtOnce = 256
	// startPatience lets a coordinator and a worker that a script has only just started find each other.
	startPatience = 5 * time.Second
)

func newEvaluate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "evaluate EVALUATOR",
		Short: "Score genomes of your own on the cluster's workers",
		Long: `Score genomes of your own on the workers that offer EVALUATOR, for an algorithm that brood lacks.

It reads requests as lines of JSON, and prints their answers in the same order:

  {"id": 1, "seed": 7, "genome": [0.5, -2], "parameters": {"slope": 10}}
  {"id":1,"fitness":0.83,"metrics":{"distance":12.5}}

Answers come while the input is still open. The work is retried and shares the workers like an
experiment's, and it is dropped when this command ends. Nothing is stored. A worker that gives other
answers than the first ones is not used.`,
		Example: `  brood evaluate walker < requests.jsonl > answers.jsonl
  brood evaluate walker --join admin.join --set timeout=10m --set failed_rank_last=true`,
		Args: arguments("EVALUATOR"),
	}
	at := clusterFlags(cmd)
	sets := cmd.Flags().StringArray("set", nil, "set timeout, repeats, failed_rank_last or parameters.NAME: `key=value`; may be repeated")
	wait := cmd.Flags().Bool("wait", false, "wait for a coordinator and a worker that offers the evaluator, however long they take to start")
	seriesFile := cmd.Flags().String("series", "", "keep the first answers in this `file`, and hold later commands with it to the same program")
	accept := acceptFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		series, err := evaluation.OpenSeries(*seriesFile, args[0])
		if err != nil {
			return usage.Wrap(err)
		}
		conn := &outageConn{connection: at.dial(coordinator.ConnectLive), evaluator: args[0], notices: cmd.ErrOrStderr()}
		defer conn.Close()
		conn.patient.Store(*wait)
		m := mapping{
			client: broodv1.NewControlServiceClient(conn), evaluator: args[0], sets: *sets,
			series: series, accept: *accept, warned: new(sync.Map),
		}
		ctx, cancel := whileRead(cmd.Context(), cmd.OutOrStdout())
		defer cancel()
		return m.run(ctx, cmd.InOrStdin(), cmd.OutOrStdout())
	}
	return cmd
}

// A mapping is one run of brood evaluate.
type mapping struct {
	client    broodv1.ControlServiceClient
	evaluator string
	sets      []string
	series    *evaluation.Series
	accept    bool
	warned    *sync.Map
}

// An inputLine is a request with its place in the input, or why it is none.
type inputLine struct {
	*evaluation.Request
	number, size int
	err          error
}

// A chunk's answers are complete once done is closed. After an error they end before the first that is missing.
type chunk struct {
	lines   []inputLine
	done    chan struct{}
	answers [][]byte
	err     error
}

func (m mapping) run(ctx context.Context, in io.Reader, out io.Writer) error {
	lines, chunks := make(chan inputLine), make(chan *chunk, chunksAtOnce)
	go readRequests(ctx, in, lines)
	go func() {
		defer close(chunks)
		for c := nextChunk(ctx, lines); c != nil; c = nextChunk(ctx, lines) {
			go m.evaluate(ctx, c)
			select {
			case chunks <- c:
			case <-ctx.Done():
			}
		}
	}()
	for c := range chunks {
		<-c.done
		if _, err := out.Write(bytes.Join(c.answers, nil)); err != nil || c.err != nil {
			return cmp.Or(ctx.Err(), err, c.err)
		}
	}
	return ctx.Err()
}

// readRequests sends each line that is not blank, up to the first bad one.
func readRequests(ctx context.Context, in io.Reader, lines chan<- inputLine) {
	defer close(lines)
	send := func(line inputLine) bool {
		select {
		case lines <- line:
			return line.err == nil
		case <-ctx.Done():
			return false
		}
	}
	scanner, number := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop))), 1
	scanner.Buffer(nil, chunkBytes)
	for ; scanner.Scan(); number++ {
		if text := bytes.TrimSpace(scanner.Bytes()); len(text) > 0 {
			request, err := evaluation.ParseRequest(text)
			if !send(inputLine{request, number, len(text), err}) {
				return
			}
		}
	}
	if err := scanner.Err(); err != nil {
		send(inputLine{number: number, err: err})
	}
}

// nextChunk waits for a request, and takes those that follow it at once. It returns nil at the end.
func nextChunk(ctx context.Context, lines <-chan inputLine) (c *chunk) {
	var pause <-chan time.Time
	for size := 0; c == nil || size < chunkBytes && len(c.lines) < chunkRequests; {
		select {
		case line, more := <-lines:
			if !more {
				return c
			}
			if c == nil {
				c = &chunk{done: make(chan struct{})}
			}
			c.lines, size = append(c.lines, line), size+line.size
			pause = time.After(chunkPause + time.Duration(line.size)*100*time.Nanosecond) // a long line is slow to write and to parse
		case <-pause:
			return c
		case <-ctx.Done():
			return nil
		}
	}
	return c
}

func (m mapping) evaluate(ctx context.Context, c *chunk) {
	defer close(c.done)
	var requests []*evaluation.Request
	var badLine error
	for _, line := range c.lines {
		if line.err != nil {
			badLine = usage.Errorf("line %d: %v", line.number, line.err)
			break
		}
		requests = append(requests, line.Request)
	}
	c.answers = make([][]byte, len(requests))
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(groupsAtOnce)
	for _, group := range evaluation.Groups(requests) {
		calls.Go(func() error {
			p, call, place, err := group.Pose(m.evaluator, m.sets)
			if err != nil {
				return usage.Errorf("line %d: %v", c.lines[place].number, err)
			}
			call.AcceptEvaluator = m.accept
			m.series.Add(call)
			response, err := evaluation.OnCluster(ctx, m.client, p, call)
			if err == nil {
				err = m.series.Remember(response)
			}
			for _, warning := range response.GetWarnings() {
				if _, seen := m.warned.LoadOrStore(warning, true); !seen {
					slog.Warn(warning)
				}
			}
			if failed, ok := errors.AsType[*evaluation.Failure](err); ok {
				return fmt.Errorf("line %d %s", c.lines[group.Places[failed.Index]].number, failed.Cause)
			}
			for i := 0; i < len(group.Places) && err == nil; i++ {
				place := group.Places[i]
				c.answers[place], err = evaluation.AnswerLine(requests[place].ID, response.Scores[i])
			}
			return err
		})
	}
	c.err = cmp.Or(calls.Wait(), badLine)
	if missing := slices.IndexFunc(c.answers, func(line []byte) bool { return line == nil }); missing >= 0 {
		c.answers = c.answers[:missing]
	}
}

// An outageConn repeats an evaluation that finds no coordinator or no worker. Until a worker has been seen to
// offer the evaluator it gives up soon, because the cause is then more likely a mistake than a restart.
type outageConn struct {
	connection
	evaluator        string
	notices          io.Writer
	patient, waiting atomic.Bool
}

func (c *outageConn) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	for start := time.Now(); ; {
		if !c.patient.Load() && c.offered(ctx) {
			c.patient.Store(true)
		}
		err := c.connection.Invoke(ctx, method, request, reply, options...)
		if code := status.Code(err); code != codes.Unavailable && code != codes.FailedPrecondition {
			c.waiting.Store(false)
			return err
		}
		switch patient := c.patient.Load(); {
		case !patient && time.Since(start) > startPatience:
			return err
		case patient && !c.waiting.Swap(true):
			fmt.Fprintln(c.notices, "Waiting:", message(err))
		}
		if err := sleep(ctx, min(50*time.Millisecond+time.Since(start)/4, time.Second)); err != nil {
			return err
		}
	}
}

func (c *outageConn) offered(ctx context.Context) bool {
	now, _ := broodv1.NewControlServiceClient(c.connection).GetStatus(ctx, &broodv1.GetStatusRequest{}) // the evaluation meets any error too
	return slices.ContainsFunc(now.GetWorkers(), func(w *broodv1.WorkerStatus) bool { return slices.Contains(w.GetEvaluators(), c.evaluator) })
}
