package live

import "strings"

// acceptFlag is in the message about an evaluator that has changed. The page has a box to tick in its place.
const acceptFlag = "add --accept-evaluator"

// pageWords rewords advice that is written for a terminal, where a flag is added to the command at hand.
// A page has no such command, so it names its own control or, where it has none, a whole command.
var pageWords = strings.NewReplacer(
	acceptFlag, "tick “Accept a changed evaluator”",
	"accepted with --accept-evaluator", "accepted all the same",
	", add --set name=NEW", ", run its file under another name",
	" with --set name=NEW", " under another name",
	" with --set name=…", " under another name",
	"start one with --evaluator ", "start one with brood worker --evaluator ",
	"start the coordinator with --readmit ", "start the coordinator again as brood coordinator --readmit ",
	"; `brood status` lists them", "",
	"; --data names the folder of a run or a coordinator", ". For another folder, start `brood ui --data FOLDER`",
	"; brood status lists them", "",
	"--cell needs", "a cell needs",
)

func (s *Server) message(err error) string { return pageWords.Replace(s.cluster.Message(err)) }

func reworded(messages []string) (all []string) {
	for _, message := range messages {
		all = append(all, pageWords.Replace(message))
	}
	return all
}

// A passage is some lines of a message. Indented ones quote a program, as a traceback does, and are shown as they are.
type passage struct {
	Text     string
	Indented bool
}

func passages(message string) (all []passage) {
	for line := range strings.Lines(message) {
		indented := line[0] == ' ' || line[0] == '\t'
		if len(all) == 0 || all[len(all)-1].Indented != indented {
			all = append(all, passage{Indented: indented})
		}
		all[len(all)-1].Text += line
	}
	return all
}
