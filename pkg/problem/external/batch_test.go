package external

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// serveBatches accepts binary batches of 8. A fitness is the first real plus the seed, and the metric "with" is the
// size of its request. The fault strikes any request that has failingSeed.
func serveBatches(fault string) {
	fault, serial := strings.CutPrefix(fault, "serial-")
	for input := bufio.NewReader(os.Stdin); ; {
		var q struct {
			query
			Seeds []uint32
			Bytes int
		}
		if line, _ := input.ReadBytes('\n'); json.Unmarshal(line, &q) != nil {
			return
		}
		format := "[%s]"
		if q.Seeds == nil {
			q.Seeds, format = []uint32{q.Seed}, "%s"
		} else if q.Genome = make([]float64, q.Bytes/8); binary.Read(input, binary.LittleEndian, q.Genome) != nil {
			return
		}
		var fitness, with []string
		for i, seed := range q.Seeds {
			fitness, with = append(fitness, fmt.Sprint(q.Genome[2*i]+float64(seed))), append(with, fmt.Sprint(len(q.Seeds)))
		}
		switch at := slices.Index(q.Seeds, failingSeed); {
		case at < 0:
		case fault == "crash":
			syscall.Exit(3)
		case fault == "error":
			q.say(`"error": "Traceback:\n  line 4\nValueError: fell over"`)
			continue
		case fault == "nan":
			fitness[at] = "NaN"
		case fault == "hang":
			hang()
		case fault == "short" && len(fitness) > 1:
			fitness = fitness[1:]
		}
		q.say(`"accepts": {"batch": 8, "binary": true, "serial": %t}, "fitness": `+format+`, "metrics": {"with": `+format+`}`,
			serial, strings.Join(fitness, ","), strings.Join(with, ","))
	}
}

func startBatched(t *testing.T, fault string) *process {
	p, _ := start(t, fmt.Sprintf("'%s' batched %s", os.Args[0], fault))
	return p
}

func seedsFrom(first uint64, n int) (seeds []uint64) {
	for i := range uint64(n) {
		seeds = append(seeds, first+i)
	}
	return seeds
}

func TestBatchRequests(t *testing.T) {
	for _, c := range []struct {
		genome, value string
		binary        bool
		want          string
	}{
		{"{reals: 2}", "[1,-2]", false, `"genomes":[[1.0,-2.0],[1.0,-2.0]]}` + "\n"},
		{"{reals: 1}", "[1]", true, `"type":"float64","bytes":16}` + "\n" + strings.Repeat("\x00\x00\x00\x00\x00\x00\xf0\x3f", 2)},
		{"{bits: 3}", "b011", true, `"type":"uint8","bytes":6}` + "\n\x00\x01\x01\x00\x01\x01"},
		{"{named: {legs: {choices: [2, 4]}}}", `{"legs":4}`, true, `"genomes":[{"legs":4},{"legs":4}]}` + "\n"},
	} {
		task := newTask("parameters: {g: 1}, genome: " + c.genome)
		genome, err := task.space.Parse(c.value)
		want := `{"id":7,"seeds":[5,6],"parameters":{"g":1},` + c.want
		if got := string(task.appendBatch(nil, 7, []trial{{genome, 5}, {genome, 6}}, c.binary)); got != want || err != nil {
			t.Errorf("got %q (%v), want %q", got, err, want)
		}
	}
}

func TestOnlyAFormOptsIn(t *testing.T) {
	for text, want := range map[string]form{
		`{"batch": 64.0}`: {Batch: 64}, `{"binary": true}`: {Batch: 1, Binary: true}, `12`: {}, `true`: {}, `{"moves": 3}`: {}, `null`: {},
	} {
		if got, err := parseForm([]byte(text), form{}); got != want || err != nil {
			t.Errorf("%s gives %v (%v), want %v", text, got, err, want)
		}
	}
	_, err := parseForm([]byte(`{"batch": 0}`), form{})
	wantAll(t, err, "from 1 to 65536")
}

func TestRepeatsFillBatches(t *testing.T) {
	task, p := newTask(twoReals+", repeats: 2"), startBatched(t, "none")
	scores, _, err := score(t, task, p, 20, 30, 40, 50, 60, 70)
	if err != nil {
		t.Fatal(err)
	}
	// The 12 trials go as 1, 8 and 3.
	for i, with := range []float64{4.5, 8, 8, 8, 5.5, 3} {
		if want := 22 + 10*float64(i); scores[i].Fitness != want || scores[i].Metrics[0].Value != with {
			t.Errorf("genome %d: %v, want %v with %v", i, scores[i], want, with)
		}
	}
	if got := task.GenomesAtOnce(p); got != 4 {
		t.Errorf("%d genomes fill a request", got)
	}
}

func TestAFailedBatchIsNarrowedDown(t *testing.T) {
	for fault, cause := range map[string]string{
		"crash": "crashed (exit status 3)", "nan": "no number", "error": "failed: Traceback:\n      line 4\n    ValueError: fell over",
	} {
		t.Run(fault, func(t *testing.T) {
			seeds := seedsFrom(7, 20)
			_, _, err := score(t, newTask(twoReals), startBatched(t, fault), seeds...)
			wantAll(t, err, cause, `"seed":13,"genome":[1.5,-4.0]`)

			scores, _, err := score(t, newTask(twoReals+", failed_rank_last: true"), startBatched(t, fault), seeds...)
			if err != nil {
				t.Fatal(err)
			}
			for i, s := range scores {
				if s.Failed != (seeds[i] == failingSeed) || !s.Failed && s.Fitness != 1.5+float64(seeds[i]) {
					t.Errorf("seed %d: %v", seeds[i], s)
				}
			}
			if with := scores[14].Metrics[0].Value; with < 4 {
				t.Errorf("requests stay small after the fault is found: %v", with)
			}
		})
	}
}

func TestASerialEvaluatorAnswersAsIfEachGenomeCameAlone(t *testing.T) {
	for fault, cause := range map[string]string{
		"crash": "crashed", "nan": `no number as "fitness": {"id"`, "error": "fell over", "hang": "timed out", "short": "",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			task, p, seeds := newTask(twoReals+", failed_rank_last: true, timeout: 500ms"), startBatched(t, "serial-"+fault), seedsFrom(7, 300)
			task.WholeAnswers = true
			scores, _, err := score(t, task, p, seeds...)
			if err != nil {
				t.Fatal(err)
			}
			most := 0.0
			for i, s := range scores {
				if seeds[i] == failingSeed && cause != "" {
					wantAll(t, s.Failure, cause)
				} else if most = max(most, s.Metrics[0].Value); s.Fitness != 1.5+float64(seeds[i]) {
					t.Errorf("seed %d: %v", seeds[i], s)
				}
			}
			if got := task.GenomesAtOnce(p); most != 8 || got != 1 {
				t.Errorf("requests held up to %v genomes, and the coordinator is told to send %d at once", most, got)
			}
		})
	}
}

func TestAShortAnswerBlamesNoGenome(t *testing.T) {
	_, _, err := score(t, newTask(twoReals+", failed_rank_last: true"), startBatched(t, "short"), seedsFrom(10, 9)...)
	wantAll(t, err, `a batch of 8, so "fitness" must be a list of that length`)
}

func TestALongErrorKeepsItsEnds(t *testing.T) {
	text := quoteError("first\n" + strings.Repeat("a frame\n", 10_000) + "the \x1bcause\n")
	if !strings.HasPrefix(text, "first\n    ...\n") || !strings.HasSuffix(text, "\n    the  cause") || len(text) > 6<<10 {
		t.Errorf("%d bytes: %.100q", len(text), text)
	}
}
