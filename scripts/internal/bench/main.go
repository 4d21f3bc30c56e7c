// Bench measures the figures of two pages of the manual. scripts/bench starts it in the repository's root.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/brood/brood/pkg/kernel"
)

const (
	performanceDoc = "docs/design/performance.md"
	optimizersDoc  = "docs/guides/optimizers.md"
)

// A part measures one table of a doc.
type part struct {
	name, doc string
	measure   func(*bench, context.Context) (table, error)
}

var parts = []part{
	{"speed", performanceDoc, (*bench).speed},
	{"runs", performanceDoc, (*bench).runs},
	{"teams", performanceDoc, (*bench).teams},
	{"worlds", performanceDoc, (*bench).worlds},
	{"soccer", performanceDoc, (*bench).soccer},
	{"limit", performanceDoc, (*bench).limit},
	{"paper", performanceDoc, (*bench).paper},
	{"cluster", performanceDoc, (*bench).paperOnCluster},
	{"coordinator", performanceDoc, (*bench).coordinator},
	{"spans", performanceDoc, (*bench).spans},
	{"large-fleet", performanceDoc, (*bench).largeFleet},
	{"python", performanceDoc, (*bench).python},
	{"evaluate", performanceDoc, (*bench).evaluate},
	{"memory", performanceDoc, (*bench).memory},
	{"readers", performanceDoc, (*bench).readers},
	{"optimizers", optimizersDoc, (*bench).optimizers},
	{"cma", performanceDoc, (*bench).cma},
	{"cma-time", performanceDoc, (*bench).cmaTime},
	{"nsga2", performanceDoc, (*bench).nsga2},
	{"nsga2-size", performanceDoc, (*bench).nsga2Size},
	{"openai-es", performanceDoc, (*bench).openAIES},
	{"archives", performanceDoc, (*bench).archives},
}

// A bench holds the settings of all parts.
type bench struct {
	work        string // a scratch folder, with brood in it
	rounds      int
	kernel      kernel.Kernel
	baseline    string
	release     string
	pycma       string
	pymoo       string
	interpreter string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	b := &bench{kernel: kernel.Best()}
	flag.StringVar(&b.work, "work", "", "a scratch `folder` that holds brood")
	flag.IntVar(&b.rounds, "rounds", 3, "how many times to take each of the short measurements")
	flag.StringVar(&b.baseline, "baseline", "", "a shell `command` to compare with, which prints light switching's lines as brood bench --json does")
	flag.StringVar(&b.release, "release", "", "the `program` to compare with (default a build of the last release)")
	flag.StringVar(&b.pycma, "pycma", "python3 scripts/internal/bench/pycma_side.py", "the `command` that runs pycma")
	flag.StringVar(&b.pymoo, "pymoo", "python3 scripts/internal/bench/pymoo_side.py", "the `command` that runs pymoo")
	flag.StringVar(&b.interpreter, "python", "python3", "the `path` of a Python with optuna and the package's dependencies")
	flag.Func("kernel", "the `kernel` to measure (default auto)", func(name string) (err error) {
		b.kernel, err = kernel.Parse(name)
		return err
	})
	write := flag.Bool("write", false, "put the tables into the manual")
	single := flag.String("batch", "", "only run one batch of the part limit's row with this `title`, for Callgrind to count")
	flag.Parse()
	if *single != "" {
		if err := runBatch(*single); err != nil {
			log.Fatal(err)
		}
		return
	}
	if b.rounds < 1 {
		log.Fatal("--rounds must be at least 1")
	}
	if err := b.run(flag.Args(), *write); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(names []string, write bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, name := range names {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			return fmt.Errorf("no part is called %s: scripts/bench lists them, and flags come first", name)
		}
	}
	processor, err := processor()
	if err != nil {
		return err
	}
	for _, p := range parts {
		if len(names) > 0 && !slices.Contains(names, p.name) {
			continue
		}
		log.Print("measuring ", p.name)
		t, err := p.measure(b, ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		text := fmt.Sprintf("%s\n`scripts/bench %s` on %s, %s.\n", t, p.name, processor, runtime.Version())
		fmt.Println(text)
		if write {
			if err := replace(p.doc, p.name, text); err != nil {
				return err
			}
		}
	}
	return nil
}

func processor() (string, error) {
	info, err := os.ReadFile("/proc/cpuinfo")
	name := runtime.GOARCH
	if m := regexp.MustCompile(`cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)`).FindSubmatch(info); m != nil {
		name = fmt.Sprintf("%s (family %s, model %s)", m[3], m[1], m[2])
	}
	return fmt.Sprintf("%d cores of %s", runtime.NumCPU(), name), err
}

// replace puts text between a part's two markers in a Markdown file.
func replace(path, name, text string) error {
	opening, closing := "<!-- "+name+" -->\n", "<!-- /"+name+" -->\n"
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, rest, _ := bytes.Cut(old, []byte(opening))
	_, after, found := bytes.Cut(rest, []byte(closing))
	if !found {
		return fmt.Errorf("%s has no markers for %s", path, name)
	}
	return os.WriteFile(path, slices.Concat(before, []byte(opening+text+closing), after), 0o644)
}

// A table is a heading and rows. All columns but the first hold figures.
type table [][]string

func (t table) String() string {
	var text strings.Builder
	for i, row := range t {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(&text, "|---|%s\n", strings.Repeat("--:|", len(row)-1))
		}
	}
	return text.String()
}

func millions(x float64) string { return fmt.Sprintf("%.3g million", x/1e6) }
func times(x float64) string    { return fmt.Sprintf("%.3g ×", x) }
func percent(x float64) string  { return fmt.Sprintf("%.1f%%", 100*x) }
func whole(x float64) string    { return fmt.Sprintf("%.0f", x) }
func megabytes(n int64) string  { return fmt.Sprintf("%.0f MB", float64(n)/1e6) }
