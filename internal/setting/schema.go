package setting

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// An Object is a JSON Schema, or a part of one.
type Object = map[string]any

// Schema returns the JSON Schema (draft 7) of a block whose keys the given structs share. Their
// values are the defaults. It admits the usual spelling of each value, where Decode takes others too.
func Schema(blocks ...any) Object {
	properties := Object{}
	schema := Object{"type": "object", "properties": properties, "additionalProperties": false}
	var required []string
	for f, value := range fieldValues(blocks) {
		if properties[f.key] = f.property(value); f.required {
			required = append(required, f.key)
		}
	}
	if required != nil {
		schema["required"] = required
	}
	return schema
}

// Properties returns the schema of each of some keys of a struct.
func Properties(block any, keys []string) Object {
	properties := Object{}
	for f, value := range fieldValues([]any{block}) {
		if slices.Contains(keys, f.key) {
			properties[f.key] = f.property(value)
		}
	}
	return properties
}

func (f field) property(value reflect.Value) Object {
	property, description := f.schema(value), f.doc
	if f.unit != "" {
		description += " In " + f.unit + "."
	}
	switch {
	case f.required:
	case f.derived != "":
		description += " Default: " + f.derived + "."
	case hasDefault(value):
		property["default"] = encode(value).plain()
	}
	property["description"] = description
	return property
}

// hasDefault reports whether v is a default worth showing: a value, and not a block or an absence.
func hasDefault(v reflect.Value) bool {
	n := encode(v)
	return n.Kind == List && len(n.Items) > 0 || n.Kind == Scalar && n.Text != ""
}

func (r rules) schema(v reflect.Value) Object {
	t := v.Type()
	switch {
	case t == nodeType || t.Kind() == reflect.Interface:
		return Object{}
	case len(r.enum) > 0 && t.Kind() != reflect.Slice:
		return Object{"type": "string", "enum": r.enum}
	case t == durationType:
		return Object{"type": []string{"string", "number"}, "pattern": `^( *[0-9.]+ *(ns|us|µs|ms|s|m|h))+$`, "exclusiveMinimum": 0}
	case isPerName(t):
		one := r.schema(reflect.Zero(t.Elem()))
		return Object{"anyOf": []Object{one, {"type": "object", "additionalProperties": one}}}
	case isText(t) && t.Kind() == reflect.Array:
		return Object{"anyOf": []Object{{"type": "string"}, r.listSchema(t)}}
	case isText(t) || t.Kind() == reflect.String:
		return Object{"type": "string"}
	}
	switch t.Kind() {
	case reflect.Bool:
		return Object{"type": "boolean"}
	case reflect.Map:
		if value, ok := reflect.Zero(t.Elem()).Interface().(interface{ Schema() Object }); ok {
			return Object{"type": "object", "additionalProperties": value.Schema()}
		}
		return Object{"type": "object"}
	case reflect.Struct:
		return Schema(v.Interface())
	case reflect.Pointer:
		return r.schema(newWithDefaults(t.Elem()).Elem())
	case reflect.Slice, reflect.Array:
		return r.listSchema(t)
	}
	schema := Object{"type": "integer"}
	if v.CanFloat() {
		schema["type"] = "number"
	} else if v.CanUint() {
		schema["minimum"] = 0
	}
	return withBounds(schema, map[string]string{"minimum": r.min, "maximum": r.max, "exclusiveMinimum": r.above, "exclusiveMaximum": r.below})
}

func (r rules) listSchema(t reflect.Type) Object {
	length, each := r.split(t)
	return withBounds(Object{"type": "array", "items": each.schema(newWithDefaults(t.Elem()).Elem())},
		map[string]string{"minItems": length.min, "maxItems": length.max})
}

func withBounds(schema Object, tags map[string]string) Object {
	for keyword, tag := range tags {
		if tag != "" {
			schema[keyword] = bound(tag, reflect.TypeFor[float64]())
		}
	}
	return schema
}

// plain returns a scalar or a list of scalars as encoding/json would hold it.
func (n *Node) plain() any {
	var value any
	if err := n.decodeAny(reflect.ValueOf(&value).Elem()); err != nil {
		panic(err) // a default too large for JSON
	}
	return value
}

// A Key is a row of the reference, in words.
type Key struct {
	Path    string // such as walls[].brightness
	Takes   string
	Default string
	Doc     string
}

// Describe lists the keys of the given structs and of all blocks within them. Their values are the defaults.
func Describe(blocks ...any) []Key {
	var keys []Key
	for f, value := range fieldValues(blocks) {
		key := Key{Path: f.key, Takes: f.takes(f.typ), Default: f.derived, Doc: f.doc}
		if f.required {
			key.Default = "required"
		} else if f.derived == "" && hasDefault(value) {
			key.Default = "`" + encode(value).String() + "`"
		}
		keys = append(keys, key)

		prefix := f.key + "."
		if f.typ.Kind() == reflect.Slice {
			prefix, value = f.key+"[].", newWithDefaults(f.typ.Elem()).Elem()
		}
		if value.Kind() == reflect.Struct {
			for _, inner := range Describe(value.Interface()) {
				inner.Path = prefix + inner.Path
				keys = append(keys, inner)
			}
		}
	}
	return keys
}

// takes puts the values of a key in words.
func (r rules) takes(t reflect.Type) string {
	words := func(parts ...string) string { return strings.Join(strings.Fields(strings.Join(parts, " ")), " ") }
	switch {
	case t == nodeType:
		return ""
	case len(r.enum) > 0 && t.Kind() != reflect.Slice:
		return "`" + strings.Join(r.enum, "`, `") + "`"
	case t == durationType:
		return words("time", r.describeBounds())
	case isText(t) || t.Kind() == reflect.String:
		return "text"
	case isPerName(t):
		return r.takes(t.Elem()) + ", or a block of such by name"
	}
	switch t.Kind() {
	case reflect.Bool:
		return "`true`, `false`"
	case reflect.Struct, reflect.Map:
		return "block"
	case reflect.Pointer:
		return r.takes(t.Elem())
	case reflect.Array:
		_, each := r.split(t)
		return words(strconv.Itoa(t.Len()), "×", each.takes(t.Elem()))
	case reflect.Slice:
		length, each := r.split(t)
		return words("list of", strings.TrimPrefix(length.describeBounds(), "from ")) + ", each: " + each.takes(t.Elem())
	case reflect.Float32, reflect.Float64:
		return words("number", r.describeBounds(), r.unit)
	}
	return words("whole number", r.describeBounds(), r.unit)
}
