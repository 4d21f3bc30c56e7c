package command

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brood/brood/internal/analysis/society"
	"github.com/brood/brood/internal/base/sheet"
	"github.com/brood/brood/internal/present/table"
	"github.com/brood/brood/pkg/diversity"
	"github.com/brood/brood/pkg/soccer"
)

func init() { register(groupAnalyse, newDiversityCommand) }

// societySources are the flags that name a society, in place of policies as arguments.
var societySources = []string{"policies", "vectors", "matrix", "experiment"}

func newDiversityCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diversity [POLICY...]",
		Short: "Measure behavioural differences, castes and social entropy",
		Long: `Measure a society by Balch's metrics: the behavioural difference of each pair of robots, the castes
of robots that differ by at most epsilon, their social entropy, and its integral over epsilon.

A soccer policy is two letters, for what a robot does when it is not behind the ball and when it is:
m moves to the ball, g gets behind it, and b moves to the back field. Any other society comes from a
CSV file, or from standard input as "-".

--experiment is Balch's evaluation chamber: every controller of a replication's latest population is
fed the same recorded sensor traces, and is measured on its motor outputs. Of a soccer experiment it
measures each replication's latest team.`,
		Example: `  brood diversity gb gm gm gm
  brood diversity --vectors gaits.csv --epsilon 0.5 --json
  brood diversity --experiment static-vs-plastic --epsilon 0.1`,
	}
	flags := cmd.Flags()
	flags.String("policies", "", "CSV `file` with the columns robot, state, action (or columns of numbers) and perhaps share")
	flags.String("vectors", "", "CSV `file` with a row of numbers for each robot")
	flags.String("matrix", "", "CSV `file` with the difference of each pair")
	flags.Bool("header", false, "whether the first row of --vectors names the columns, where it holds numbers")
	epsilon := flags.Float64("epsilon", 0, "the largest difference between equivalent robots")
	method := choiceFlag(cmd, "method", "auto", "how to find castes; auto is cliques for up to 25 distinct robots, else greedy",
		"auto", string(diversity.Cliques), string(diversity.Greedy))
	stored, asJSON := surveyFlags(cmd), jsonFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *epsilon < 0 || math.IsNaN(*epsilon) || math.IsInf(*epsilon, 0) {
			return usagef("--epsilon is %v, and must be finite and not negative", *epsilon)
		}
		source, err := societySource(cmd, args)
		if err != nil {
			return err
		}
		for _, only := range [][2]string{{"header", "vectors"}, {"cycles", "experiment"}, {"condition", "experiment"}, {"replication", "experiment"}} {
			if flags.Changed(only[0]) && source != only[1] {
				return usagef("--%s applies only to --%s", only[0], only[1])
			}
		}
		chosen := diversity.Method(strings.TrimPrefix(*method, "auto"))
		if source == "experiment" {
			return stored.run(cmd, *epsilon, chosen, *asJSON)
		}
		metrics, err := interruptible(cmd.Context(), func() (society.Metrics, error) {
			return measureSociety(cmd, source, args, *epsilon, chosen)
		})
		if err != nil {
			return err
		}
		if *asJSON {
			return json.NewEncoder(cmd.OutOrStdout()).Encode(metrics)
		}
		_, err = io.WriteString(cmd.OutOrStdout(), describeSociety(metrics))
		return err
	}
	return cmd
}

// societySource returns the flag that names the society, or "" if the arguments do.
func societySource(cmd *cobra.Command, args []string) (string, error) {
	given := slices.DeleteFunc(slices.Clone(societySources), func(name string) bool { return !cmd.Flags().Changed(name) })
	switch {
	case len(given) == 1 && len(args) == 0:
		return given[0], nil
	case len(given) == 0 && len(args) > 0:
		return "", nil
	}
	return "", usagef("give one society: policies such as gb gm gm gm, or one of --%s", strings.Join(societySources, ", --"))
}

// interruptible returns early when ctx ends, though work itself does not heed it.
func interruptible[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// mostMeasuredQuickly is the number of distinct robots whose hierarchic entropy takes some ten seconds.
const mostMeasuredQuickly = 700

func measureSociety(cmd *cobra.Command, source string, args []string, epsilon float64, method diversity.Method) (society.Metrics, error) {
	var named society.Named
	var err error
	if source == "" {
		named, err = soccerSociety(args)
	} else {
		named, err = readSociety(cmd, source)
	}
	if err != nil {
		return society.Metrics{}, usageError{err}
	}
	for _, note := range named.Notes {
		cmd.PrintErrln("brood: note:", note)
	}
	if named.Len() > mostMeasuredQuickly {
		cmd.PrintErrf("brood: note: the hierarchic entropy of %s can take minutes\n", table.Count(named.Len(), "robot"))
	}
	metrics, err := named.Measure(epsilon, method)
	if err != nil {
		return society.Metrics{}, usageError{err}
	}
	return metrics, nil
}

func soccerSociety(args []string) (named society.Named, err error) {
	if len(args) == 1 && strings.EqualFold(args[0], "control") {
		args = []string{soccer.ControlTeam().String()}
	}
	var robots []diversity.Robot
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(args, " "), ",", " ")) {
		policy, err := soccer.ParsePolicy(word)
		if err != nil {
			return named, fmt.Errorf("%w; a file needs --policies, --vectors or --matrix, and an experiment --experiment", err)
		}
		robots, named.Names = append(robots, policy.Robot()), append(named.Names, policy.String())
	}
	named.Society, err = diversity.FromRobots(robots)
	return named, err
}

// largestSocietyFile holds a matrix of the most robots at full precision.
const largestSocietyFile = 128 << 20

func readSociety(cmd *cobra.Command, kind string) (society.Named, error) {
	name, input := "standard input", cmd.InOrStdin()
	if path := cmd.Flag(kind).Value.String(); path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return society.Named{}, err
		}
		defer file.Close()
		name, input = path, file
	}
	data, err := io.ReadAll(io.LimitReader(input, largestSocietyFile+1))
	if err != nil {
		return society.Named{}, err
	}
	if len(data) > largestSocietyFile {
		return society.Named{}, fmt.Errorf("%s is larger than the limit of %d MiB", name, largestSocietyFile>>20)
	}
	parsed, err := sheet.Parse(name, data)
	if err != nil {
		return society.Named{}, err
	}
	switch header := cmd.Flag("header"); {
	case kind == "policies":
		return society.Policies(parsed)
	case kind == "matrix":
		return society.Matrix(parsed)
	case !header.Changed:
		return society.Vectors(parsed, society.HeaderIfWords)
	case header.Value.String() == "true":
		return society.Vectors(parsed, society.HeaderPresent)
	}
	return society.Vectors(parsed, society.HeaderAbsent)
}

// mostShown is the number of robots, castes and members of a caste that text output lists.
const mostShown = 12

func describeSociety(m society.Metrics) string {
	var text strings.Builder
	if len(m.Robots) <= mostShown {
		differences := table.New(slices.Concat([]string{"", "robot"}, society.Numbered(len(m.Robots)))...)
		for i, row := range m.Difference {
			cells := []any{i, m.Robots[i]}
			for _, difference := range row {
				cells = append(cells, difference)
			}
			differences.Add(cells...)
		}
		fmt.Fprintf(&text, "Behavioural differences:\n%s\n", differences)
	} else {
		fmt.Fprintf(&text, "%d robots differ by %s on average; --json prints every difference and caste.\n\n", len(m.Robots), table.Round(m.MeanDifference))
	}

	castes := table.New("size", "robots")
	for _, caste := range m.Castes[:min(len(m.Castes), mostShown)] {
		var names []string
		for _, robot := range caste[:min(len(caste), mostShown)] {
			names = append(names, m.Robots[robot])
		}
		if len(caste) > mostShown {
			names = append(names, "…")
		}
		castes.Add(len(caste), strings.Join(names, ", "))
	}
	fmt.Fprintf(&text, "Castes at ε = %v, by method %s:\n%s", m.Epsilon, m.Method, castes)
	if len(m.Castes) > mostShown {
		fmt.Fprintf(&text, "and %d more\n", len(m.Castes)-mostShown)
	}

	kind := "heterogeneous"
	if m.Homogeneous {
		kind = "homogeneous"
	}
	fmt.Fprintf(&text, "\nSocial entropy:             %.6f bits (%s)\n", m.Entropy, kind)
	fmt.Fprintf(&text, "Hierarchic social entropy:  %.6f\n", m.HierarchicEntropy)
	return text.String()
}
