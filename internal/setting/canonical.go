package setting

import (
	"encoding/binary"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Canonical returns bytes that are equal exactly when two values hold the same settings. They do
// not depend on the order of fields, and leave out fields that are zero or empty, so a hash of them
// survives a new key whose zero value means the older behaviour.
func Canonical(v any) []byte { return appendCanonical(nil, reflect.ValueOf(v)) }

func appendCanonical(b []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Invalid:
		return append(b, '~')
	case reflect.Pointer, reflect.Interface:
		return appendCanonical(b, v.Elem())
	case reflect.Struct:
		return appendStruct(b, v)
	case reflect.Map:
		b = append(b, '{')
		for _, key := range sortedKeys(v) {
			b = appendCanonical(appendBytes(b, []byte(key.String())), v.MapIndex(key))
		}
		return append(b, '}')
	case reflect.Slice, reflect.Array:
		if v.Type() == reflect.TypeFor[[]byte]() {
			return appendBytes(b, v.Bytes())
		}
		b = append(b, '[')
		for i := range v.Len() {
			b = appendCanonical(b, v.Index(i))
		}
		return append(b, ']')
	case reflect.String:
		return appendBytes(b, []byte(v.String()))
	case reflect.Bool:
		b = strconv.AppendBool(b, v.Bool())
	case reflect.Float32, reflect.Float64:
		b = strconv.AppendFloat(b, v.Float(), 'g', -1, v.Type().Bits())
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		b = strconv.AppendInt(b, v.Int(), 10)
	default:
		b = strconv.AppendUint(b, v.Uint(), 10)
	}
	return append(b, ',')
}

func appendStruct(b []byte, v reflect.Value) []byte {
	if isText(v.Type()) {
		text, _ := marshalText(v) // Check reports a value that has no text
		return appendBytes(b, []byte(text))
	}
	b = append(b, '{')
	byKey := func(f, g field) int { return strings.Compare(f.key, g.key) }
	for _, f := range slices.SortedFunc(slices.Values(storedFields(v.Type())), byKey) {
		value := v.FieldByIndex(f.index)
		if isEmpty(value) {
			continue
		}
		if f.hashedBare {
			value, _ = forAll(value)
		}
		b = appendCanonical(appendBytes(b, []byte(f.key)), value)
	}
	return append(b, '}')
}

func isEmpty(v reflect.Value) bool {
	return v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}

func appendBytes(b, data []byte) []byte {
	return append(binary.AppendUvarint(append(b, '"'), uint64(len(data))), data...)
}

func sortedKeys(v reflect.Value) []reflect.Value {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	return keys
}
