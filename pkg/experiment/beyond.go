package experiment

import (
	"fmt"
	"strings"

	"github.com/brood/brood/internal/setting"
)

// Beyond says in what the result of e, which asked has extended, is not that of asked run afresh.
// It returns nil if the two are the same.
func (e *Experiment) Beyond(asked *Experiment) (differences []string) {
	asked = asked.withFloatsAsStored(e)
	byHash := map[string]Condition{}
	for _, c := range e.Conditions {
		byHash[c.Hash()] = c
	}
	for _, want := range asked.Conditions {
		if has, ok := byHash[want.Hash()]; ok && !has.stopsWith(want) {
			subject := "it"
			if len(e.Conditions) > 1 {
				subject = has.ShownLabel()
			}
			differences = append(differences, fmt.Sprintf("%s ends at %s, not %s", subject, has.limits(), want.limits()))
			break
		}
	}
	if e.Replications != asked.Replications {
		differences = append(differences, fmt.Sprintf("it has %d replications, not %d", e.Replications, asked.Replications))
	}
	if len(e.Conditions) != len(asked.Conditions) {
		differences = append(differences, fmt.Sprintf("it has %d conditions, not %d", len(e.Conditions), len(asked.Conditions)))
	}
	return differences
}

// stopsWith reports whether two conditions end with the same row and label, however their limits are written.
func (c Condition) stopsWith(other Condition) bool {
	a, b := c.Search.Limits(), other.Search.Limits()
	ours, theirs := c.Search.Block(setting.ByName), other.Search.Block(setting.ByName)
	for _, key := range lengthKeys {
		if _, swept := c.Swept[key]; (swept || key == "target") && !ours.Get(key).Equal(theirs.Get(key)) {
			return false
		}
	}
	return a.Length == b.Length && (a.Budget == b.Budget || !a.MayGrow && !b.MayGrow)
}

// limits returns the keys that say when c ends, as a file would have them.
func (c Condition) limits() string {
	var pairs []string
	block := c.Search.Block(setting.ByName)
	for _, key := range lengthKeys {
		if value := block.Get(key); value != nil && value.Text != "none" && (key != "generations" || c.limitsGenerations()) {
			pairs = append(pairs, key+": "+value.Text)
		}
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}
