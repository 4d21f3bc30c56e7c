package external

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/brood/brood/internal/setting"
	"github.com/brood/brood/pkg/evolve"
	"github.com/brood/brood/pkg/problem"
)

// A Problem is fitness that a user's own program computes.
type Problem struct {
	Evaluator      string         `json:"evaluator" doc:"The name under which workers offer the program, with --evaluator NAME=COMMAND. It takes the place of task."`
	Genome         Genome         `json:"genome" doc:"What the evaluator is given: reals, bits or named genes."`
	Bounds         [2]float64     `json:"bounds,omitzero" min:"-1e100" max:"1e100" doc:"The lowest and highest value of every real, or a list with such a pair for each real."`
	Timeout        time.Duration  `json:"timeout" min:"1ms" max:"720h" doc:"The longest that one answer may take. A bare number means seconds."`
	Repeats        int            `json:"repeats" min:"1" max:"10000" doc:"Evaluations of each genome, with different seeds. Its fitness is their mean."`
	Parameters     map[string]any `json:"parameters,omitempty" doc:"Your own values, passed to the evaluator with every genome. Sweep one as parameters.NAME."`
	FailedRankLast bool           `json:"failed_rank_last,omitempty" doc:"Whether an individual whose evaluation keeps failing ranks last. Otherwise it fails the experiment."`
	// Floats has the sorted paths, such as /gains/0, of the whole numbers in Parameters that the file wrote
	// as floats. An evaluator is sent those as 1.0, and the others as 1.
	Floats []string `json:"floats,omitempty" file:"-"`
	// WholeAnswers keeps in each score its arrays and the cause of its failure, which no experiment's table holds.
	WholeAnswers bool `json:"whole_answers,omitempty" file:"-"`
	// Goals are those of its search, which stores them.
	Goals evolve.Goals `json:"-"`
}

// Genome describes an external evaluator's genomes. Exactly one of its fields is set.
type Genome struct {
	Reals int                    `json:"reals,omitempty" min:"1" max:"100000" default:"none" doc:"The number of real numbers."`
	Bits  int                    `json:"bits,omitempty" min:"1" max:"1000000" default:"none" doc:"The number of bits."`
	Named map[string]evolve.Gene `json:"named,omitempty" default:"none" doc:"Genes by name. The evaluator gets an object of their values, and tables have a column for each."`
}

// Defaults returns the keys of an evaluator, holding their defaults.
func Defaults() *Problem { return &Problem{Bounds: [2]float64{-5, 5}, Timeout: time.Hour, Repeats: 1} }

// ValidName matches the name of a parameter, and GeneName that of a gene. Only a parameter is reached by a path with dots.
var (
	ValidName = regexp.MustCompile(`^[A-Za-z_][\w-]{0,63}$`)
	GeneName  = regexp.MustCompile(`^[A-Za-z_][\w.-]{0,63}$`)
)

// Read resolves an evaluator's keys of a block.
func Read(block *setting.Node) (*Problem, error) {
	p := Defaults()
	if err := block.Only(setting.Keys(p)...).Decode(p); err != nil {
		return nil, err
	}
	if strings.ContainsAny(p.Evaluator, " /") {
		return nil, setting.Errorf("evaluator", "%s is no name; write a word such as sim here, "+
			"and give the command with --evaluator sim='COMMAND'", setting.Quote(p.Evaluator))
	}
	p.Genome.resolve(block.At("genome.named"))
	if err := cmp.Or(setting.CheckName("evaluator", p.Evaluator), p.Genome.Check()); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(p.Parameters)) {
		if !ValidName.MatchString(name) {
			return nil, block.Get("parameters").Get(name).Errorf(
				"a parameter's name has up to 64 letters, digits, '_' and '-', and starts with a letter or '_'")
		}
	}
	if len(p.Parameters) == 0 {
		p.Parameters = nil
	}
	p.Floats = block.Get("parameters").WholeFloats()
	switch {
	case p.Genome.Named != nil:
		p.Bounds = [2]float64{}
		return p, block.Refuse([]string{"bounds"}, "does not apply to named genes, which have their own bounds; remove it")
	case p.Genome.Bits > 0:
		p.Bounds = [2]float64{}
		return p, block.Refuse([]string{"bounds"}, "applies only to a genome of reals; remove it")
	case p.Bounds[0] >= p.Bounds[1]:
		return nil, setting.Errorf("bounds", "the lower bound comes first, and must be below the upper")
	}
	return p, nil
}

// resolve records which of the named genes' choices the file wrote as floats, and makes `scale: linear` and no
// scale one condition.
func (g Genome) resolve(named *setting.Node) {
	for name, gene := range g.Named {
		gene.Floats = named.Get(name).Get("choices").WholeFloats()
		if gene.Scale == "linear" {
			gene.Scale = ""
		}
		g.Named[name] = gene
	}
}

// Check refuses a genome that is of no kind or of several, and a bad gene.
func (g Genome) Check() error {
	genes := g.Named
	if min(g.Reals, 1)+min(g.Bits, 1)+min(len(genes), 1) != 1 || g.Named != nil && len(genes) == 0 {
		return setting.Errorf("genome", "an evaluator needs either `genome: {reals: N}`, `genome: {bits: N}` or `genome: {named: {NAME: {bounds: [LOW, HIGH]}}}`")
	}
	for _, name := range slices.Sorted(maps.Keys(genes)) {
		if !GeneName.MatchString(name) {
			return setting.Errorf("genome.named", "%s is no name; use up to 64 letters, digits, '.', '_' and '-', starting with a letter or '_'", setting.Quote(name))
		}
		if err := genes[name].Validate(); err != nil {
			return setting.Within("genome.named."+name, err)
		}
	}
	return nil
}

// Block implements setting.Owner. Numbers that the file wrote as floats are written so again.
func (p *Problem) Block(setting.Form) *setting.Node {
	genome := p.Genome
	genome.Named = maps.Clone(genome.Named)
	for name, gene := range genome.Named {
		if gene.Floats != nil {
			gene.Choices = setting.WithFloatsAt(gene.Choices, "", gene.Floats).([]any)
			genome.Named[name] = gene
		}
	}
	block := setting.Encode(p).With("parameters", setting.Encode(setting.WithFloats(p.Parameters, p.Floats)))
	if genome.Reals == 0 {
		block = block.Without("bounds")
	}
	return block.With("genome", setting.Encode(genome))
}

// Traits implements problem.Problem.
func (p *Problem) Traits() problem.Traits {
	return problem.Traits{
		Evaluator: p.Evaluator, MayFail: p.FailedRankLast, Metrics: true, ShortSeeds: true,
		RequestKey: fmt.Sprint(p.Evaluator, " ", p.Repeats),
		GenomeSize: evolve.Space{Bits: p.Genome.Bits, Reals: p.Genome.Reals + len(p.Genome.Named)}.Size(),
	}
}

// Space implements problem.Scorer.
func (p *Problem) Space() evolve.Space {
	if p.Genome.Named != nil {
		return evolve.NamedSpace(p.Genome.Named)
	}
	return evolve.Space{Bits: p.Genome.Bits, Reals: p.Genome.Reals, Low: p.Bounds[0], High: p.Bounds[1]}
}

// FirstGenes implements problem.Scorer. Nothing is known of a user's genomes.
func (*Problem) FirstGenes() func(seed uint64) []float64 { return nil }

// Measure implements problem.Scorer. Only its answers show which metrics an evaluator has.
func (*Problem) Measure([]string) error { return nil }

// Pursue implements problem.Scorer.
func (p *Problem) Pursue(goals evolve.Goals) { p.Goals = goals }

// LeastBatch implements problem.Problem. Only a running evaluator can tell, in Result.EvaluatorBatch.
func (*Problem) LeastBatch(int) int { return 1 }

// Check implements problem.Problem.
func (p *Problem) Check(_, output []byte) error {
	return problem.CheckScore(output, problem.Traits{Evaluator: p.Evaluator, MayFail: p.FailedRankLast})
}

// NewEvaluator implements problem.Problem.
func (p *Problem) NewEvaluator(tools problem.Tools) (problem.Evaluator, error) {
	evaluator, ok := tools.Program.(Evaluator)
	if !ok {
		return nil, fmt.Errorf("this worker offers no evaluator %q", p.Evaluator)
	}
	task, err := NewTask(p)
	return func(ctx context.Context, genomes [][]byte, seeds []uint64) (problem.Result, error) {
		scores, report, err := task.Score(ctx, evaluator, genomes, seeds)
		if err != nil {
			return problem.Result{}, err
		}
		outputs, err := problem.EncodeAll(len(scores), func(i int) proto.Message { return scores[i] })
		return problem.Result{
			Outputs: outputs, Failure: report.Failure, Evaluations: len(scores),
			EvaluatorVersion: report.Version, EvaluatorBatch: task.GenomesAtOnce(evaluator),
		}, err
	}, err
}
