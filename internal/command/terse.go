package command

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
)

// terse is the log of a local run. It leaves out what the progress and the final error say anyway, and says the
// rest once, though a broken evaluator is started again for every try.
type terse struct {
	slog.Handler
	said *sayings
}

type sayings struct {
	mutex sync.Mutex
	texts map[string]bool
}

func newTerse(h slog.Handler) terse { return terse{h, &sayings{texts: map[string]bool{}}} }

func (t terse) WithAttrs(attrs []slog.Attr) slog.Handler {
	return terse{t.Handler.WithAttrs(attrs), t.said}
}

func (t terse) WithGroup(name string) slog.Handler { return terse{t.Handler.WithGroup(name), t.said} }

func (t terse) Handle(ctx context.Context, record slog.Record) error {
	text, inStatus := record.Message, record.Message == "a batch failed"
	for attr := range record.Attrs {
		text, inStatus = fmt.Sprint(text, " ", attr), inStatus || attr.Key == "experiment"
	}
	if inStatus || !t.said.add(text) {
		return nil
	}
	return t.Handler.Handle(ctx, record)
}

// add reports whether the text is new.
func (s *sayings) add(text string) bool {
	const remembered = 1000
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.texts[text] {
		return false
	}
	if len(s.texts) == remembered {
		clear(s.texts)
	}
	s.texts[text] = true
	return true
}
