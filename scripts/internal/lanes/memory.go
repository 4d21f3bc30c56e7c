package lanes

import (
	"fmt"
	"go/types"
	"math/bits"
	"slices"
)

// sizes lays out structs as the compiler does, which is the same way on amd64 and arm64.
var sizes = types.SizesFor("gc", "amd64")

// A Ref is the address of a Go variable, with its type. Pointers and slices are followed as they are reached.
// Nothing checks bounds at run time.
type Ref struct {
	k      *Kernel
	typ    types.Type
	at     address // of the first element, for a slice
	length value   // of a slice
}

// Field refers to a field of a struct, or of a struct embedded in it.
func (r Ref) Field(name string) Ref {
	field, path, _ := types.LookupFieldOrMethod(r.typ, true, r.k.layout, name)
	require(field != nil, "%s has no field %s", r.typ, name)
	for _, i := range path {
		fields := slices.Collect(r.typ.Underlying().(*types.Struct).Fields())
		r.typ = fields[i].Type()
		r = r.Offset(int(sizes.Offsetsof(fields)[i])).follow()
	}
	return r
}

// At refers to element i of an array or slice. i is an int or a Scalar.
func (r Ref) At(i Operand) Ref {
	if array, ok := r.typ.Underlying().(*types.Array); ok {
		n, constant := i.(int)
		require(!constant || 0 <= n && n < int(array.Len()), "index %d is outside %s", n, r.typ)
	}
	return r.element().Skip(i).follow()
}

// Len is the length of an array or slice.
func (r Ref) Len() Scalar { return r.k.scalar(r.count()) }

// Skip refers to the variable that lies n of r's own size further on. n is an int or a Scalar.
func (r Ref) Skip(n Operand) Ref {
	require(r.length == none, "Skip on a slice: take an element first")
	size := int(sizes.Sizeof(r.typ))
	if n, ok := n.(int); ok {
		return r.Offset(n * size)
	}
	index := r.k.scalar(n)
	switch {
	case bits.OnesCount(uint(size)) != 1:
		return r.Offset(index.Mul(size))
	case size > 8 || r.k.isa == NEON:
		return r.Offset(index.Shl(bits.TrailingZeros(uint(size))))
	}
	return r.indexed(index, size)
}

// Offset refers to the variable of the same type that lies a number of bytes further on: an int or a Scalar.
func (r Ref) Offset(bytes Operand) Ref {
	if n, ok := bytes.(int); ok {
		r.at.offset += n
		return r
	}
	if r = r.indexed(r.k.scalar(bytes), 1); r.k.isa == NEON {
		return r.unindexed()
	}
	return r
}

func (r Ref) indexed(index Scalar, scale int) Ref {
	r = r.unindexed()
	r.at.index, r.at.scale = index.v, scale
	return r
}

// unindexed adds the index to the base.
func (r Ref) unindexed() Ref {
	if r.at.index != none {
		scaled := Scalar{r.k, r.at.index}.Shl(bits.TrailingZeros(uint(r.at.scale)))
		r.at = address{base: Scalar{r.k, r.at.base}.Add(scaled).v, offset: r.at.offset}
	}
	return r
}

func (r Ref) pointer() Scalar {
	r = r.unindexed()
	if r.at.offset != 0 {
		return Scalar{r.k, r.at.base}.Add(r.at.offset)
	}
	return Scalar{r.k, r.at.base}
}

// follow reads the pointer or slice header that r refers to, if it is one.
func (r Ref) follow() Ref {
	word := func(offset int) value { return r.Offset(offset).load(scalarClass, opLoad, 8) }
	switch t := r.typ.Underlying().(type) {
	case *types.Pointer:
		return Ref{k: r.k, typ: t.Elem(), at: address{base: word(0)}}
	case *types.Slice:
		return Ref{k: r.k, typ: t, at: address{base: word(0)}, length: word(8)}
	}
	return r
}

func (r Ref) element() Ref {
	list, ok := r.typ.Underlying().(interface{ Elem() types.Type })
	require(ok, "%s is no array or slice", r.typ)
	return Ref{k: r.k, typ: list.Elem(), at: r.at}
}

func (r Ref) count() Operand {
	if array, ok := r.typ.Underlying().(*types.Array); ok {
		return int(array.Len())
	}
	require(r.length != none, "%s is no array or slice", r.typ)
	return Scalar{r.k, r.length}
}

func (r Ref) sized(size int) address {
	r.at.size = size
	return r.at
}

func (r Ref) load(c class, op opcode, size int) value {
	return r.k.define(c, instruction{op: op, args: []value{none}, mem: r.sized(size)})
}

// words checks that r starts n or more 32-bit numbers of a kind, as far as its type tells.
func (r Ref) words(kind types.BasicInfo, n int) Ref {
	if array, ok := r.typ.Underlying().(*types.Array); ok {
		require(int(sizes.Sizeof(array)) >= 4*n, "%s is shorter than %d lanes", r.typ, n)
	}
	for {
		if basic, ok := r.typ.Underlying().(*types.Basic); ok {
			require(basic.Info()&kind != 0 && sizes.Sizeof(basic) == 4, "%s does not match the lanes' type", r.typ)
			return r
		}
		r = r.element()
	}
}

// Load reads a lane from each of Width consecutive float32s, starting at r or at its first element.
func (r Ref) Load() Float { return Float{r.loadLanes(types.IsFloat)} }

// Read is Load for an array, and Broadcast for a single float32.
func (r Ref) Read() Float {
	if _, ok := r.typ.Underlying().(*types.Array); ok {
		return r.Load()
	}
	return r.Broadcast()
}

// Bits refers to a float32 as a uint32, so that a Scalar can carry it.
func (r Ref) Bits() Ref {
	require(r.typ == types.Typ[types.Float32], "%s is no float32", r.typ)
	r.typ = types.Typ[types.Uint32]
	return r
}

// LoadInt is Load for uint32s and int32s.
func (r Ref) LoadInt() Int { return Int{r.loadLanes(types.IsInteger)} }

func (r Ref) loadLanes(kind types.BasicInfo) bundle {
	r, size := r.words(kind, r.k.Width()), 4*r.k.isa.Lanes()
	return r.k.each(func(i int) value { return r.Offset(i*size).load(vectorClass, opLoad, size) })
}

// Store writes a Float or an Int where Load would read it.
func (r Ref) Store(x Operand) {
	var lanes bundle
	switch x := x.(type) {
	case Float:
		r, lanes = r.words(types.IsFloat, r.k.Width()), x.bundle
	case Int:
		r, lanes = r.words(types.IsInteger, r.k.Width()), x.bundle
	default:
		panic(fmt.Sprintf("lanes: want a Float or an Int, not %T", x))
	}
	size := 4 * r.k.isa.Lanes()
	for i := range r.k.vectors {
		r.k.emit(instruction{op: opStore, args: []value{lanes.part(i), none}, mem: r.Offset(i * size).sized(size)})
	}
}

// Broadcast reads one float32 into every lane.
func (r Ref) Broadcast() Float { return Float{r.broadcast(types.IsFloat)} }

// BroadcastInt reads one uint32 or int32 into every lane.
func (r Ref) BroadcastInt() Int { return Int{r.broadcast(types.IsInteger)} }

func (r Ref) broadcast(kind types.BasicInfo) bundle {
	r = r.words(kind, 1)
	r.at.broadcast = true
	return r.k.uniform(r.load(vectorClass, opLoad, 4))
}

func (r Ref) integer() address {
	basic, ok := r.typ.Underlying().(*types.Basic)
	require(ok && basic.Info()&(types.IsInteger|types.IsBoolean) != 0, "%s is no integer or bool", r.typ)
	r.at.signed = basic.Info()&(types.IsUnsigned|types.IsBoolean) == 0
	return r.sized(int(sizes.Sizeof(basic)))
}

// Scalar reads an integer or a bool.
func (r Ref) Scalar() Scalar {
	return Scalar{r.k, r.k.define(scalarClass, instruction{op: opLoad, args: []value{none}, mem: r.integer()})}
}

// StoreScalar writes an integer or a bool from a Scalar or an int.
func (r Ref) StoreScalar(s Operand) {
	r.k.emit(instruction{op: opStore, args: []value{r.k.scalar(s).v, none}, mem: r.integer()})
}
