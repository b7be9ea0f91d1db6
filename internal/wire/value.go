package wire

import (
	"bytes"
	"iter"
	"strconv"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// Value is a JSON value where the scanner found it, so that reading a capsule takes no
// second pass. It lasts as long as a Capsule does. The zero Value is an absent one.
type Value struct {
	in    *scanner
	place int32
}

func (v Value) node() *node { return &v.in.nodes[v.place] }

func (v Value) bytes() []byte {
	if v.in == nil {
		return nil
	}
	return v.in.line[v.node().start:v.node().end]
}

func (v Value) first() byte {
	if v.in == nil {
		return 0
	}
	return v.in.line[v.node().start]
}

// name is a member's name, as it is spelled between its quotes.
func (v Value) name() string { return borrow(v.in.line[v.node().name+1 : v.node().start-2]) }

// Exists is false for an absent value, and true for null.
func (v Value) Exists() bool { return v.in != nil }

// IsNull is true for null, and false for an absent value.
func (v Value) IsNull() bool { return v.first() == 'n' }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.first() == '"' }

// IsNumber reports whether v is a number.
func (v Value) IsNumber() bool { return v.first() == '-' || '0' <= v.first() && v.first() <= '9' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v.first() == '[' }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v.first() == '{' }

// Raw is the canonical JSON text, or "" for an absent value.
func (v Value) Raw() string { return borrow(v.bytes()) }

// Str is the text of a string, and "" for any other value.
func (v Value) Str() string {
	if !v.IsString() {
		return ""
	}
	return unquote(v.bytes())
}

// Num is the value of a number, and 0 for any other.
func (v Value) Num() float64 {
	if !v.IsNumber() {
		return 0
	}
	number, _ := strconv.ParseFloat(v.Raw(), 64) // canonical numbers are doubles
	return number
}

// Items gives the elements of an array or the members of an object, in order.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if v.in == nil {
			return
		}
		item := Value{v.in, v.place + 1}
		for i := 0; item.place < v.node().next && yield(i, item); i++ {
			item.place = item.node().next
		}
	}
}

// Get gives an object's member, whose name must need no escapes.
func (v Value) Get(name string) Value {
	if v.IsObject() {
		for _, member := range v.Items() {
			if member.name() == name {
				return member
			}
		}
	}
	return Value{}
}

// At gives an array's element.
func (v Value) At(index int) Value {
	if v.IsArray() {
		for i, element := range v.Items() {
			if i == index {
				return element
			}
		}
	}
	return Value{}
}

// AppendReplacing appends v's text to dst, with other JSON text in the place of a value inside it.
func (v Value) AppendReplacing(dst []byte, inner Value, text string) []byte {
	dst = append(dst, v.in.line[v.node().start:inner.node().start]...)
	return append(append(dst, text...), v.in.line[inner.node().end:v.node().end]...)
}

// unquote gives the text of a JSON string that the scanner accepted.
func unquote(quoted []byte) string {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return borrow(quoted[1 : len(quoted)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return string(text)
}

// borrow spares a copy of every capsule; see Capsule for how long it lasts.
func borrow(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
