package mirror

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// change replaces the value at path with other JSON text. The zero change does nothing.
type change struct {
	path, value, sentence string
}

// try applies c and runs the mirror again. It reports whether that gave a state.
func (m *mirror) try(in inputs, c change) (Counterfactual, bool) {
	var member *string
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
	text := *member
	old := gjson.Get(text, path)
	var err error
	if old.Exists() {
		*member = splice(text, old, c.value)
	} else if *member, err = sjson.SetRaw(text, path, c.value); err != nil {
		return Counterfactual{}, false
	}
	state := m.derive(in).state
	if state == "" {
		return Counterfactual{}, false
	}
	return Counterfactual{
		Path: c.path, Old: strings.Clone(old.Raw), New: strings.Clone(c.value),
		State: state, Sentence: c.sentence, Checked: true,
	}, true
}

// splice replaces old, which gjson found in text. It saves sjson's second search.
func splice(text string, old gjson.Result, value string) string {
	return text[:old.Index] + value + text[old.Index+len(old.Raw):]
}

// list is an array of objects, with the member of each that a rule compares.
type list struct {
	path, member string
	array        gjson.Result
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
	texts := []string{}
	for i, entry := range l.array.Array() {
		text := entry.Raw
		if len(entries) > 0 && entries[0] == i {
			text = splice(text, gjson.Get(text, l.member), value)
			entries = entries[1:]
		}
		texts = append(texts, text)
	}
	return change{l.path, "[" + strings.Join(texts, ",") + "]", sentence}
}

// otherString returns a JSON string that differs from the JSON string raw under
// every normalisation that the rules use.
func otherString(raw string) string { return strings.TrimSuffix(raw, `"`) + `-changed"` }

func number(n int64) string { return strconv.FormatInt(n, 10) }
