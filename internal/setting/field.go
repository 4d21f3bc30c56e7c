// Package setting turns tagged structs into the keys of a file, so that one definition gives
// decoding, range checks, the JSON Schema and the reference.
//
// A field with a json name is a key. Embedded structs are flattened, and named ones are blocks.
// These tags describe a key:
//
//	doc       what it means
//	unit      what it is measured in
//	enum      the words it takes, with commas between
//	min, max  inclusive bounds on a number, or on each number of a list; on any other list, its length
//	above     an exclusive lower bound
//	below     an exclusive upper bound
//	required  "true" if a file must give it
//	default   in words, a default that depends on other keys; the zero value stands for it
//	file      "-" if files cannot give it: it is stored and hashed, but is no key
//	hash      "bare" for a PerName that was a plain value first: one value for all keeps that hash
//
// Values are booleans, numbers, strings, durations, types that unmarshal from text, and structs,
// pointers, arrays, slices and string-keyed maps of these. A field of type any takes what JSON can
// hold, and one of type *Node is left undecoded.
package setting

import (
	"encoding"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A field is one key of a block.
type field struct {
	key      string
	index    []int
	typ      reflect.Type
	internal bool // no key of a file
	rules
}

// rules holds a field's tags.
type rules struct {
	doc, unit, derived     string
	min, max, above, below string
	enum                   []string
	required, hashedBare   bool
}

var (
	nodeType     = reflect.TypeFor[*Node]()
	durationType = reflect.TypeFor[time.Duration]()
	fieldCache   sync.Map // reflect.Type to []field
)

// fields lists the keys of a struct type in the order of their declaration.
func fields(t reflect.Type) []field {
	all, isInternal := storedFields(t), func(f field) bool { return f.internal }
	if !slices.ContainsFunc(all, isInternal) {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), isInternal)
}

// storedFields also lists the fields that files cannot give.
func storedFields(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var all []field
	for f := range t.Fields() {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && key == "" && f.Type.Kind() == reflect.Struct:
			for _, inner := range storedFields(f.Type) {
				inner.index = slices.Concat(f.Index, inner.index)
				all = append(all, inner)
			}
		case key != "" && key != "-":
			all = append(all, field{key, f.Index, f.Type, f.Tag.Get("file") == "-", readRules(f.Tag)})
		}
	}
	fieldCache.Store(t, all)
	return all
}

func readRules(tag reflect.StructTag) rules {
	return rules{
		doc: tag.Get("doc"), unit: tag.Get("unit"), derived: tag.Get("default"),
		min: tag.Get("min"), max: tag.Get("max"), above: tag.Get("above"), below: tag.Get("below"),
		enum:     strings.FieldsFunc(tag.Get("enum"), func(r rune) bool { return r == ',' }),
		required: tag.Get("required") == "true", hashedBare: tag.Get("hash") == "bare",
	}
}

// split divides the rules of a list into those for its length and those for its elements.
func (r rules) split(list reflect.Type) (length, each rules) {
	length, each = rules{min: r.min, max: r.max}, rules{enum: r.enum}
	if isNumber(list.Elem()) {
		length, each = rules{}, r
	}
	if list.Kind() == reflect.Array {
		length.min, length.max = strconv.Itoa(list.Len()), strconv.Itoa(list.Len())
	}
	return length, each
}

// fieldValues yields each key of the given structs, or pointers to structs, with its value.
func fieldValues(blocks []any) iter.Seq2[field, reflect.Value] {
	return func(yield func(field, reflect.Value) bool) {
		for _, block := range blocks {
			v := reflect.Indirect(reflect.ValueOf(block))
			for _, f := range fields(v.Type()) {
				if !yield(f, v.FieldByIndex(f.index)) {
					return
				}
			}
		}
	}
}

// Keys lists the keys of the given structs, or pointers to structs.
func Keys(blocks ...any) []string {
	var keys []string
	for f := range fieldValues(blocks) {
		if !slices.Contains(keys, f.key) { // Blocks may share a key.
			keys = append(keys, f.key)
		}
	}
	return keys
}

func isText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func isNumber(t reflect.Type) bool {
	return t.Kind() >= reflect.Int && t.Kind() <= reflect.Float64 && !isText(t)
}

// newWithDefaults returns a pointer to a new value of type t, holding its defaults.
func newWithDefaults(t reflect.Type) reflect.Value {
	v := reflect.New(t)
	if d, ok := v.Interface().(interface{ SetDefaults() }); ok {
		d.SetDefaults()
	}
	return v
}
