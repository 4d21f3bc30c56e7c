package experiment

import (
	"strings"

	"github.com/brood/brood/internal/setting"
)

const defaultLabel = "default"

// labelled returns c with the label that it has in a sweep over the sorted keys.
func (c Condition) labelled(keys []string) Condition {
	c.Label, c.Swept = defaultLabel, nil
	var pairs []string
	values := c.withoutFloats().keys(setting.ByName) // 1.0 is labelled 1
	for _, key := range keys {
		if value := values.At(key); value != nil {
			if c.Swept == nil {
				c.Swept = map[string]string{}
			}
			c.Swept[key] = setting.Spell(value)
			pairs = append(pairs, key+"="+c.Swept[key])
		}
	}
	if len(pairs) > 0 {
		c.Label = strings.Join(pairs, ",")
	}
	return c
}

// ShownLabel returns the label as people read it, with its text values as they were typed.
func (c Condition) ShownLabel() string { return setting.Unescape(c.Label) }
