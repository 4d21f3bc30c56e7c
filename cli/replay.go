package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brood/brood/cli/internal/analysis/champion"
	"github.com/brood/brood/cli/internal/analysis/fresh"
	"github.com/brood/brood/cli/internal/analysis/replay"
	"github.com/brood/brood/cli/internal/analysis/results"
	"github.com/brood/brood/cli/internal/present/replayfile"
	"github.com/brood/brood/cli/internal/present/report"
	"github.com/brood/brood/cli/internal/present/table"
	"github.com/brood/brood/internal/usage"
	"github.com/brood/brood/pkg/arena"
	"github.com/brood/brood/pkg/soccer"
)

var (
	pictureFormats = []string{"svg", "png", "pdf"}
	tableFormats   = []string{"csv", "jsonl"}
	replayFormats  = slices.Concat(pictureFormats, []string{"gif", "html"}, tableFormats)

	// These flags suit only one kind of replay.
	robotFlags  = []string{"generation", "champion", "cell", "epoch", "start"}
	soccerFlags = []string{"game", "team", "opponent", "opponent-game", "points", "at"}
	gameFlags   = slices.Concat(soccerFlags, rivalFlags)
)

// A replayer holds what the flags of `brood replay` ask for.
type replayer struct {
	cmd      *cobra.Command
	client   client
	selected *selection
	sets     *[]string
	seed     uint64
	out      destination
	format   *string
	asJSON   *bool

	evaluators *[]string

	epoch int
	start string

	team, opponent string
	opposing       *selection
	points         int
	moment         float64
}

func newReplay() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay [NAME]",
		Short: "Watch a champion, or a game between two teams",
		Long: `Play a champion again, or a game between two teams, learned or typed. Of the champions that the
flags leave, it takes the one that does best on fresh trials, and of the teams the one with the best recorded
share. On its own trial a champion scores its recorded fitness exactly.

An evaluator's champion is evaluated again on this machine, by the program that --evaluator offers. Its request
then has a folder for videos or logs: that of -o, or NAME-replay.

It prints the score. For the built-in simulators -o also writes a file, whose ending says what it holds:

  .svg .png .pdf  a picture of the paths
  .gif .html      an animation, or a page with a player
  .csv .jsonl     pose, sensors, motors and weights at each cycle, or the field at each step`,
		Example: `  brood replay quick --condition controller=plastic -o paths.svg
  brood replay quick --generation 0 --start=-200,0,90 -o start.gif
  brood replay quick --epoch 2 --format csv
  brood replay pursuit --group prey --opponent-generation 0 -o chase.html
  brood replay walker --evaluator walker='python3 walker.py' -o film
  brood replay social-entropy --condition reward=global -o game.html
  brood replay --team 'gm gm gm gm' --opponent control -o game.png
  brood replay social-entropy --replication 0 --opponent social-entropy --opponent-replication 1`,
		Args: cobra.MatchAll(noTypedTeam, arguments("[NAME]")),
	}
	at, flags := clusterFlags(cmd), cmd.Flags()
	r := &replayer{cmd: cmd, selected: championFlags(cmd), asJSON: jsonFlag(cmd), epoch: champion.All, opposing: newSelection()}
	r.sets = flags.StringArray("set", nil, "change the world or the rules: `key=value`, as in wall_brightness=0.7; may be repeated")
	flags.Uint64Var(&r.seed, "seed", 0, "other starts and noise (default: a champion's own; 0 for a game)")
	flags.StringVarP(&r.out.path, "output", "o", "", "the `file` to write, - for standard output, or an evaluator's folder")
	r.evaluators = evaluatorFlag(cmd)
	r.format = choiceFlag(cmd, "format", "", "what to write, in one `format` of "+strings.Join(replayFormats, ", ")+" (default: by the file's ending)", replayFormats...)
	flags.Var(indexValue{value: &r.epoch}, "epoch", "only this epoch of the trial, from 0")
	flags.StringVar(&r.start, "start", "", "start from `x,y,heading` in millimetres and degrees, or from the world's fixed start of this number")
	flags.Var(indexOrLatest(&r.selected.generation), "game", "the learned team as it was after this game, from 0 (default: the latest)")
	flags.StringVar(&r.team, "team", "", "four `policies`, as in 'gb gm gm gm', in place of a learned team")
	flags.StringVar(&r.opponent, "opponent", "", "the other `team`: four policies, control, or the name of an experiment")
	flags.StringArrayVar(&r.opposing.labels, "opponent-condition", nil, "like --condition, with a `label` of the opponent's experiment")
	flags.Var(indexValue{value: &r.opposing.replication}, "opponent-replication", "like --replication, for the opponent")
	flags.Var(indexOrLatest(&r.opposing.generation), "opponent-game", "like --game, for the opponent")
	flags.Var(indexOrLatest(&r.opposing.generation), "opponent-generation", "like --generation, for the champion that a coevolved one meets")
	flags.IntVar(&r.points, "points", 0, "the `goals` that end the game, both sides' together (default: the experiment's, or 10)")
	flags.Float64Var(&r.moment, "at", 0, "the moment of a game that a picture shows, in `seconds` (default: just before the first goal)")
	cmd.ValidArgsFunction = at.completeNames
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		r.client = at.connect()
		defer r.client.Close()
		return r.run(args)
	}
	return cmd
}

// noTypedTeam gives a hint to a user who types policies as arguments, as brood diversity takes them.
func noTypedTeam(_ *cobra.Command, args []string) error {
	for n := range args {
		if team, err := soccer.ParseTeam(strings.Join(args[:n+1], " ")); err == nil && strings.ContainsAny(strings.Join(args, " "), " ,") {
			return fmt.Errorf("a typed team goes after --team or --opponent, as in --team '%s'", team)
		}
	}
	return nil
}

func (r *replayer) run(args []string) error {
	if len(args) == 0 {
		if r.team == "" {
			return usage.Errorf("name an experiment, or type a team as in --team 'gb gm gm gm'")
		}
		if err := r.refuse("a typed team", slices.Concat(robotFlags, []string{"condition"})); err != nil {
			return err
		}
		return r.builtIn(r.game, nil)
	}
	e, err := results.Open(r.cmd.Context(), r.client, args[0])
	if err != nil {
		return err
	}
	play, refused := r.game, robotFlags
	switch {
	case len(e.Evaluators()) > 0:
		if err := r.refuse(e.Name+", which has an evaluator", slices.Concat(gameFlags, []string{"epoch", "start", "format"})); err != nil {
			return err
		}
		return r.external(e)
	case e.Any(results.HasSelectors):
		play, refused = r.champion, []string{"game", "team"}
	case e.Any(results.HasChampions):
		play, refused = r.champion, soccerFlags
	case e.Records().Unordered:
		refused = append([]string{"game"}, refused...)
	}
	if err := r.refuse(fmt.Sprintf("%s (%s)", e.Name, e.Kind()), refused); err != nil {
		return err
	}
	return r.builtIn(play, e)
}

// builtIn plays one of brood's own simulators, which write a file and cannot be stopped.
func (r *replayer) builtIn(play func(*results.Experiment) error, e *results.Experiment) (err error) {
	if r.out, err = newDestination(r.cmd, r.out.path, *r.format, replayFormats); err != nil {
		return err
	}
	_, err = interruptible(r.cmd.Context(), func() (struct{}, error) { return struct{}{}, play(e) })
	return err
}

// champion replays one, in the arena or at soccer.
func (r *replayer) champion(e *results.Experiment) error {
	// The trials run here, so that a replay never waits for a busy cluster.
	c, err := r.selected.best(r.cmd, e, fresh.Tester{})
	if err != nil {
		return err
	}
	r.out.checkFont(report.Champion(e, c) + strings.Join(*r.sets, " "))
	if results.HasSelectors(e.Conditions[c.Condition]) {
		return r.evolvedGames(e, c)
	}
	grouped := results.HasGroups(e.Conditions[c.Condition])
	if err = r.refuse("a robot in the arena", soccerFlags); err == nil && grouped {
		c.Opponent, err = r.rival(e, c)
	} else if err == nil {
		err = r.refuse("a robot without an opponent", rivalFlags)
	}
	if err != nil {
		return err
	}
	playback, err := replay.NewPlayback(e, c, replay.Changes{Sets: *r.sets, Seed: ifGiven(r.cmd, "seed", r.seed), Epoch: r.epoch, Start: r.start})
	if err != nil {
		return usage.Wrap(err)
	}
	outcome := replayfile.Outcome{Condition: e.Conditions[c.Condition].Label, Replication: c.Replication, Generation: c.GetGeneration(), Cell: c.Cell, Recorded: c.Fitness(e)}
	if grouped {
		if outcome.Meeting, err = r.meeting(e, c); err != nil {
			return err
		}
	}
	var shown []arena.Trace
	if r.out.isOneOf(tableFormats) {
		err = r.out.tabulate(replayfile.RobotColumns(playback.Trial), func(out table.Writer) error {
			return outcome.Play(playback, func(epoch int, trace arena.Trace) error {
				return replayfile.TabulateEpoch(out, playback.Trial, epoch, playback.Game().Own(trace))
			})
		})
	} else {
		err = outcome.Play(playback, func(_ int, trace arena.Trace) error {
			if r.out.format != "" && len(shown) < replayfile.MaxEpochs(r.out.format) {
				shown = append(shown, trace)
			}
			return nil
		})
	}
	if err == nil && len(shown) > 0 {
		if epochs := len(outcome.Epochs.Rows); len(shown) < epochs {
			r.cmd.PrintErrf("The file shows %d of %d epochs. Choose another with --epoch.\n", len(shown), epochs)
		}
		err = r.out.save(replayfile.DrawEpochs(r.out.format, report.Champion(e, c), playback, shown))
	}
	if err != nil {
		return err
	}
	err = outcome.Print(r.scoreOutput(), *r.asJSON)
	if err == nil && outcome.OwnTrial && outcome.Fitness != outcome.Recorded {
		return errOtherModel(e)
	}
	return err
}

// refuse fails if any of these flags was given.
func (r *replayer) refuse(subject string, flags []string) error {
	if i := slices.IndexFunc(flags, r.cmd.Flags().Changed); i >= 0 {
		return usage.Errorf("--%s does not apply to %s", flags[i], subject)
	}
	return nil
}

// scoreOutput is where the score is printed: standard output, unless the replay itself goes there.
func (r *replayer) scoreOutput() io.Writer {
	if r.out.path == "-" {
		return r.cmd.ErrOrStderr()
	}
	return r.cmd.OutOrStdout()
}
