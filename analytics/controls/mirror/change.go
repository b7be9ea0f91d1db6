package mirror

import (
	"strconv"
	"strings"

	"github.com/tidwall/sjson"

	"almanac/internal/wire"
)

// change replaces the value at path with other JSON text. The zero change does nothing.
type change struct {
	path, value, sentence string
}

// try applies c and runs the mirror again. It reports whether that gave a state.
func (k *Checker) try(m *mirror, in inputs, c change) (Counterfactual, bool) {
	var member *wire.Value
	name, path, _ := strings.Cut(c.path, ".")
	switch name {
	case "declared":
		member = &in.declared
	case "observed":
		member = &in.observed
	case "differential":
		member = &in.differential
	default:
		return Counterfactual{}, false
	}
	var err error
	old := follow(*member, path)
	if old.Exists() {
		k.altered = member.AppendReplacing(k.altered[:0], old, c.value)
	} else if k.altered, err = sjson.SetRawBytes([]byte(member.Raw()), path, []byte(c.value)); err != nil {
		return Counterfactual{}, false
	}
	if *member, err = k.parser.Read(k.altered); err != nil {
		return Counterfactual{}, false
	}
	state := m.derive(in).state
	if state == "" {
		return Counterfactual{}, false
	}
	return Counterfactual{
		Path: c.path, Old: strings.Clone(old.Raw()), New: strings.Clone(c.value),
		State: state, Sentence: c.sentence, Checked: true,
	}, true
}

// follow gives the value at a path of names and indexes.
func follow(value wire.Value, path string) wire.Value {
	for step := range strings.SplitSeq(path, ".") {
		if !value.IsArray() {
			value = value.Get(step)
		} else if index, err := strconv.Atoi(step); err == nil {
			value = value.At(index)
		} else {
			return wire.Value{}
		}
	}
	return value
}

// list is an array of objects, with the member of each that a rule compares.
type list struct {
	path, member string
	array        wire.Value
}

// setOne changes the compared member of one entry.
func (l list) setOne(entry int, value, sentence string) change {
	return change{l.path + "." + strconv.Itoa(entry) + "." + l.member, value, sentence}
}

// set changes the compared member of the given entries, which ascend. When there
// are several, no single value flips the state, so the path is the whole list.
func (l list) set(entries []int, value, sentence string) change {
	switch len(entries) {
	case 0:
		return change{}
	case 1:
		return l.setOne(entries[0], value, sentence)
	}
	text := []byte{'['}
	for i, entry := range l.array.Items() {
		if len(entries) > 0 && entries[0] == i {
			text, entries = entry.AppendReplacing(text, entry.Get(l.member), value), entries[1:]
		} else {
			text = append(text, entry.Raw()...)
		}
		text = append(text, ',')
	}
	text[len(text)-1] = ']'
	return change{l.path, string(text), sentence}
}

// otherString returns a JSON string that differs from the JSON string raw under
// every normalisation that the rules use.
func otherString(raw string) string { return strings.TrimSuffix(raw, `"`) + `-changed"` }

func number(n int64) string { return strconv.FormatInt(n, 10) }
