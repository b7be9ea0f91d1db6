package mirror

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unsafe"
)

// holds asserts what is true of every result. It applies a checked
// counterfactual with encoding/json, which shares nothing with the mirrors.
func holds(t *testing.T, c Capsule, got Result) {
	t.Helper()
	flip := got.Counterfactual
	if flip.Sentence == "" || (got.Reason == "") != (got.Control == CanFail) {
		t.Fatalf("%+v: a sentence or reason is missing: %+v", c, got)
	}
	if !flip.Checked {
		if got.Control == CanFail || flip != (Counterfactual{Sentence: flip.Sentence}) {
			t.Fatalf("%+v: want a checked counterfactual or the sentence alone: %+v", c, got)
		}
		return
	}
	twin := c
	twin.State = flip.State
	if got.Control == CanFail {
		// Something outside the capsule may excuse the twin, but it never passes.
		if control := twin.checked().Control; control == CanFail {
			t.Fatalf("%+v passes as %s too", c, twin.State)
		}
		misrecorded := c
		misrecorded.State = "SOMETHING_ELSE"
		if control := misrecorded.checked().Control; control != Gap {
			t.Fatalf("%+v is %s with an invented state", c, control)
		}
	}

	steps := strings.Split(flip.Path, ".")
	member := map[string]*string{"declared": &twin.Declared, "observed": &twin.Observed, "differential": &twin.Differential}[steps[0]]
	tree := decode(t, *member)
	if old := replace(tree, steps[1:], decode(t, flip.New)); flip.Old != "" && !reflect.DeepEqual(old, decode(t, flip.Old)) {
		t.Fatalf("%+v: %s held %v, not %s", c, flip.Path, old, flip.Old)
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(tree); err != nil {
		t.Fatal(err)
	}
	*member = strings.TrimSpace(text.String())
	if state := twin.derived(); state != flip.State || state == c.State {
		t.Fatalf("%+v: applying %+v gives %q", c, flip, state)
	}
}

func decode(t *testing.T, text string) (tree any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return tree
}

func replace(tree any, steps []string, value any) (old any) {
	if array, ok := tree.([]any); ok {
		i, _ := strconv.Atoi(steps[0])
		return replace(array[i], steps[1:], value)
	}
	object := tree.(map[string]any)
	if len(steps) > 1 {
		return replace(object[steps[0]], steps[1:], value)
	}
	old, object[steps[0]] = object[steps[0]], value
	return old
}

// generator makes synthetic capsules of the shapes that the publisher writes.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) some(least, most int, choices ...string) []string {
	picked := make([]string, least+g.IntN(most-least+1))
	for i := range picked {
		picked[i] = g.pick(choices...)
	}
	return picked
}

func (g generator) capsule() Capsule {
	live := g.pick(openServer, openServer, gatedServer, gatedTools, paidServer, olderServer, noTools)
	switch g.IntN(9) {
	case 0:
		return version(g.some(2, 6, "1.0", "v1.0", " 1.0", "2", "", `a"é\`, "v")...)
	case 1:
		return auth(live, g.some(1, 6, "a|p|true", "a|p|false", "b|p|true", "b|p|false", header+"true", header+"false")...)
	case 2:
		return protocol(live, g.some(1, 4, "2025-11-25", "2025-06-18", "x", `["2025-11-25"]`, `["2025-06-18", "x"]`, `["2025-06-18", "20...`)...)
	case 3:
		return tools(live, g.pick("", publicList), g.some(1, 6, "n=4", "n=4 sha256=aa", "n=4 sha256=bb", "n=0", "n=9 sha256=cc")...)
	case 4:
		side := func() string {
			rows := g.some(0, 3, `["a","d","w","s"]`, `["a","D","w","s"]`, `["a",null,null,"s"]`, `["b","d","w","s"]`, `["b","d","w","S"]`)
			return perTool(g.pick("aa", "bb", "00"), rows...)
		}
		return toolReads(side(), g.pick(side(), namesOnly("aa")), g.pick(`{}`, `{"names":{"added":["x"],"removed":[]}}`))
	case 5:
		return listed(g.some(0, 5, "AGREES", "DIFFERS", "NOT_ADJUDICATED")...)
	case 6:
		values := [][]string{{`"1"`, `"v1"`, `"2"`, "null"}, {"1", "2"}, {`[]`, `["other"]`, `["a","other"]`}}[g.IntN(3)]
		return own(g.pick("tools", "indexed_in[u]"), g.pick(values...), g.pick(values...))
	case 7:
		return runtimes(`{"aggregate_equal":` + g.pick("true", "false") + `,"grade_equal_items":` + g.pick("0", "1", "2") + `,"n_items":2}`)
	}
	return ledger(g.pick("true", "false", "null"), g.pick("null", `{"verified":true}`, `{"verified":false}`, `{"error":"x"}`, soundProof))
}

func TestEveryDerivedStateCanBeFlipped(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(4, 2026))}
	checked := 0
	for range 10000 {
		c := g.capsule()
		c.State = c.derived()
		if c.State == "" {
			continue
		}
		got := c.checked()
		if got.Control == Gap {
			t.Fatalf("%+v: %+v", c, got)
		}
		holds(t, c, got)
		if got.Counterfactual.Checked {
			checked++
		}
	}
	if checked < 7000 {
		t.Errorf("only %d counterfactuals were checked", checked)
	}
}

func TestResultOutlivesTheBuffer(t *testing.T) {
	for _, example := range examples {
		c := example.capsule
		c.State = example.state
		want := c.checked()
		var buffers [][]byte
		for _, field := range []*string{&c.Kind, &c.Subject, &c.State, &c.Claim, &c.Declared, &c.Observed, &c.Differential} {
			buffer := []byte(*field)
			*field = unsafe.String(unsafe.SliceData(buffer), len(buffer))
			buffers = append(buffers, buffer)
		}
		got := c.checked()
		for _, buffer := range buffers {
			clear(buffer)
		}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", example.name, got, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, example := range examples {
		c := example.capsule
		f.Add(c.Kind, c.Subject, example.state, c.Claim, c.Declared, c.Observed, c.Differential)
	}
	f.Fuzz(func(t *testing.T, kind, subject, state, claim, declared, observed, differential string) {
		// check, because Check would hide a panic.
		got := new(Checker).check(Capsule{kind, subject, state, claim, declared, observed, differential}.parsed())
		flip := got.Counterfactual
		if flip.Sentence == "" || got.Control == CanFail && !flip.Checked || flip.Checked && flip.State == state {
			t.Fatalf("%+v", got)
		}
		if flip.Checked && !json.Valid([]byte(flip.New)) {
			t.Fatalf("the new value is not JSON: %+v", got)
		}
	})
}
