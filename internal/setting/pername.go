package setting

import (
	"bytes"
	"encoding/json"
	"reflect"
)

// PerName is a block with a value for each of some names. A file may also give one bare value for all,
// which is kept under the empty name.
type PerName[T any] map[string]T

func (PerName[T]) perName() {}

func isPerName(t reflect.Type) bool { return t.Implements(reflect.TypeFor[interface{ perName() }]()) }

// forAll returns the bare value of a PerName that has no other.
func forAll(v reflect.Value) (_ reflect.Value, ok bool) {
	if isPerName(v.Type()) && v.Len() == 1 && v.MapKeys()[0].String() == "" {
		return v.MapIndex(v.MapKeys()[0]), true
	}
	return v, false
}

// MarshalJSON stores a bare value bare.
func (p PerName[T]) MarshalJSON() ([]byte, error) {
	if value, ok := p[""]; ok && len(p) == 1 {
		return json.Marshal(value)
	}
	return json.Marshal(map[string]T(p))
}

// UnmarshalJSON reads either form.
func (p *PerName[T]) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) || string(data) == "null" {
		return json.Unmarshal(data, (*map[string]T)(p))
	}
	var value T
	err := json.Unmarshal(data, &value)
	*p = PerName[T]{"": value}
	return err
}

// decodeForAll decodes the bare value. A zero one is the same as none.
func (n *Node) decodeForAll(v reflect.Value, r rules) error {
	value := reflect.New(v.Type().Elem()).Elem()
	err := n.decode(value, r)
	if v.SetZero(); !value.IsZero() {
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf(""), value)
	}
	return err
}
