package setting

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Encode returns a value as a file would hold it, each scalar in one spelling. Decoding the result
// gives the value again. Keys that hold nil, or that await a derived default, are left out.
func Encode(v any) *Node { return encode(reflect.ValueOf(v)) }

// Merge returns one block with the keys of all the given blocks.
func Merge(blocks ...*Node) *Node {
	all := &Node{Kind: Block}
	for _, block := range blocks {
		all.Keys, all.Items = append(all.Keys, block.Keys...), append(all.Items, block.Items...)
	}
	return all
}

func encode(v reflect.Value) *Node {
	switch {
	case !v.IsValid():
		return &Node{}
	case v.Type() == nodeType && !v.IsNil():
		return v.Interface().(*Node)
	case v.Type() == reflect.TypeFor[json.Number]():
		return &Node{Kind: Scalar, Text: v.String()}
	case v.Type() == durationType:
		return &Node{Kind: Scalar, Text: fmt.Sprint(v.Interface()), quoted: true}
	case isText(v.Type()):
		text, _ := marshalText(v) // Check reports a value that has no text
		return &Node{Kind: Scalar, Text: text, quoted: true}
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return encode(v.Elem())
	case reflect.String:
		return &Node{Kind: Scalar, Text: v.String(), quoted: true}
	case reflect.Struct:
		return encodeStruct(v)
	case reflect.Map:
		if bare, ok := forAll(v); ok {
			return encode(bare)
		}
		n := &Node{Kind: Block}
		for _, key := range sortedKeys(v) {
			n.Keys, n.Items = append(n.Keys, key.String()), append(n.Items, encode(v.MapIndex(key)))
		}
		return n
	case reflect.Slice, reflect.Array:
		n := &Node{Kind: List}
		for i := range v.Len() {
			n.Items = append(n.Items, encode(v.Index(i)))
		}
		return n
	}
	text, _ := json.Marshal(v.Interface()) // Check reports a number that is not finite
	return &Node{Kind: Scalar, Text: string(text)}
}

func encodeStruct(v reflect.Value) *Node {
	n, defaults := &Node{Kind: Block}, newWithDefaults(v.Type()).Elem()
	for _, f := range fields(v.Type()) {
		value := v.FieldByIndex(f.index)
		nilable := slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, value.Kind())
		if value.IsZero() && (nilable && defaults.FieldByIndex(f.index).IsZero() || f.derived != "" && !f.admits(value)) {
			continue
		}
		n.Keys, n.Items = append(n.Keys, f.key), append(n.Items, encode(value))
	}
	return n
}

// admits reports whether a file could give the value itself.
func (r rules) admits(v reflect.Value) bool {
	r.derived = ""
	return r.check(v) == nil
}

func marshalText(v reflect.Value) (string, error) {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	text, err := p.Interface().(encoding.TextMarshaler).MarshalText()
	return string(text), err
}

// YAML returns n as the text of a file.
func (n *Node) YAML() []byte {
	text, err := yaml.Dump(n.yaml(), yaml.WithV3Defaults(), yaml.WithIndent(2), yaml.WithLineWidth(-1))
	if err != nil {
		panic(err) // the tree holds only valid nodes
	}
	return text
}

// JSON returns n as JSON on one line. Unlike a decoded value, it keeps the order of keys, and 1.0 apart from 1.
func (n *Node) JSON() []byte { return n.appendJSON(nil) }

func (n *Node) appendJSON(text []byte) []byte {
	quote := func(s string) []byte {
		quoted, _ := json.Marshal(s) // a string always marshals
		return quoted
	}
	switch {
	case n.Kind == Null:
		return append(text, "null"...)
	case n.Kind == Scalar && !n.quoted && json.Valid([]byte(n.Text)):
		return append(text, n.Text...)
	case n.Kind == Scalar:
		return append(text, quote(n.Text)...)
	}
	brackets := "[]"
	if n.Kind == Block {
		brackets = "{}"
	}
	text = append(text, brackets[0])
	for i, item := range n.Items {
		if i > 0 {
			text = append(text, ',')
		}
		if n.Kind == Block {
			text = append(append(text, quote(n.Keys[i])...), ':')
		}
		text = item.appendJSON(text)
	}
	return append(text, brackets[1])
}

// String returns n on one line: a scalar's bare text, or else YAML in brackets.
func (n *Node) String() string {
	if n == nil {
		return "none"
	}
	parts := make([]string, len(n.Items))
	for i, item := range n.Items {
		if parts[i] = item.String(); n.Kind == Block {
			parts[i] = n.Keys[i] + ": " + parts[i]
		}
	}
	switch n.Kind {
	case Scalar:
		return n.Text
	case List:
		return "[" + strings.Join(parts, ", ") + "]"
	case Block:
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return "null"
}

// Equal reports whether two nodes, either of which may be nil, are written alike.
func (n *Node) Equal(m *Node) bool {
	if n == nil || m == nil {
		return n == m
	}
	return n.Kind == m.Kind && n.Text == m.Text && n.quoted == m.quoted &&
		slices.Equal(n.Keys, m.Keys) && slices.EqualFunc(n.Items, m.Items, (*Node).Equal)
}

func (n *Node) yaml() *yaml.Node {
	switch n.Kind {
	case Null:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	case Scalar:
		return yamlScalar(n.Text, n.quoted)
	}
	y := &yaml.Node{Kind: yaml.SequenceNode}
	if n.Kind == Block {
		y.Kind = yaml.MappingNode
	}
	for i, item := range n.Items {
		if n.Kind == Block {
			y.Content = append(y.Content, yamlScalar(n.Keys[i], true))
		}
		y.Content = append(y.Content, item.yaml())
	}
	const short = 72
	if len(n.String()) <= short {
		y.Style = yaml.FlowStyle
	}
	return y
}

func yamlScalar(text string, isString bool) *yaml.Node {
	y := &yaml.Node{Kind: yaml.ScalarNode, Value: strings.ToValidUTF8(text, "\ufffd")}
	if isString {
		y.Tag = "!!str"
		if decimal.MatchString(text) || nearNumber.MatchString(text) || Fold(text) == "true" || Fold(text) == "false" || text == "<<" || strings.Contains(text, "\n") {
			y.Style = yaml.DoubleQuotedStyle
		}
	}
	return y
}
