package wire_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
)

// sealed gives the members, which need not be canonical, the id that the JSON library says they have.
func sealed(t testing.TB, members string) []byte {
	t.Helper()
	const base = `"schema":"csoai.measurement-capsule/0.2","kind":"k","subject_id":"s","measurement_state":"S"`
	body := jsontext.Value("{" + base + "," + members + "}")
	if strings.Contains(members, `"schema"`) {
		body = jsontext.Value(strings.Replace(string(body), `"schema":"csoai.measurement-capsule/0.2",`, "", 1))
	}
	canonical := body.Clone()
	_ = canonical.Canonicalize() // what it refuses must be refused whatever the id
	return []byte(`{"capsule_id":"` + wire.Sum(canonical).String() + `",` + string(body[1:]))
}

func TestCapsuleRules(t *testing.T) {
	const provision = `{"provision_id":"32024R1689:5","relation":"PREDICATE"}`
	nested := func(depth int) string { return `"x":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) }
	for members, refusal := range map[string]string{
		`"x":[1.0,1e-7,-0,1E21,0.1,12345678901234567890]`:                           "",
		`"x":"<b>&é\u00e9\ud83d\ude00\/\n\u001f"`:                                   "",
		`"x":{"\ud83d\ude00":1,"\ufb33":2,"":3}`:                                    "",
		`"x":["REJECTED","allow","ALLOW IT"],"gates":1`:                             "",
		nested(wire.MaxDepth):                                                       "",
		`"schema":"csoai.measurement-capsule/0.3","provisions":[` + provision + `]`: "",

		nested(wire.MaxDepth + 1):                  "limit of 128 levels",
		`"x":{"a":1,"a":1}`:                        "duplicate JSON key",
		`"x":{"a":1,"\u0061":1}`:                   "duplicate JSON key",
		`"x":[{"Recommended_Action":1}]`:           `forbidden key "Recommended_Action"`,
		`"x":{"g\u0061te":1}`:                      `forbidden key "gate"`,
		`"x":"DENY"`:                               `forbidden value "DENY"`,
		`"x":["\t APPROVED\u00a0"]`:                `forbidden value "APPROVED"`,
		`"x":"\ud800"`:                             "invalid JSON",
		"\"x\":\"\xff\"":                           "invalid JSON",
		`"x":01`:                                   "invalid JSON",
		`"authority_state":"FULL"`:                 "claims an authority",
		`"provisions":[` + provision + `]`:         "must not have provisions",
		`"schema":"csoai.measurement-capsule/0.3"`: "provisions of a 0.3 capsule",
		`"schema":"csoai.venturi-capsule/0.1"`:     `unknown schema version: found "csoai.venturi-capsule/0.1"`,
		`"x":"` + strings.Repeat("x", wire.MaxCapsuleBytes) + `"`: "limit of 4 MiB",
	} {
		line := sealed(t, members)
		canonical := jsontext.Value(bytes.Clone(line))
		spellings := [][]byte{line}
		if canonical.Canonicalize() == nil {
			spellings = append(spellings, canonical)
		}
		for _, spelling := range spellings {
			capsule, err := new(wire.Parser).Verify(spelling)
			if refusal != "" {
				testkit.Fails(t, err, refusal)
			} else if err != nil || capsule.Body != string(canonical) {
				t.Errorf("%.80s: found %v and %.200s, wanted the canonical line", members, err, capsule.Body)
			}
		}
	}
}

// An id over bytes that are not canonical is not an RFC 8785 id, though hashing the line alone would agree with it.
func TestIDMustCoverTheCanonicalForm(t *testing.T) {
	_, line := synth.Capsule{Kind: "k", Subject: "s", State: "S", Observed: `{"b":1,"a":1.0}`}.Seal()
	_, err := new(wire.Parser).Verify(line)
	testkit.Fails(t, err, "id does not recompute")
}

func realCapsules(t testing.TB) (lines [][]byte) {
	files, err := filepath.Glob(testkit.Data(t, "real/capsules") + "/*.jsonl")
	testkit.Check(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		testkit.Check(t, err)
		lines = append(lines, bytes.Split(bytes.TrimSpace(data), []byte("\n"))...)
	}
	return lines
}

func TestRealCapsulesVerifyAndNoChangedByteDoes(t *testing.T) {
	lines := realCapsules(t)
	testkit.Equal(t, "real capsules", len(lines), 26)
	var parser wire.Parser
	for _, line := range lines {
		_, err := parser.Verify(line)
		testkit.Check(t, err)
		for i := range line {
			changed := bytes.Clone(line)
			changed[i] ^= 1
			if _, err := parser.Verify(changed); err == nil {
				t.Fatalf("accepted with byte %d changed: %s", i, changed)
			}
		}
		capsule, err := parser.Verify(line)
		testkit.Check(t, err)
		testkit.Equal(t, "has a digest", capsule.Tamper(), true)
		testkit.Equal(t, "the id holds after tampering", parser.CheckID(&capsule), false)
		_, err = parser.Verify(line)
		testkit.Fails(t, err, "id does not recompute")
	}
}

func TestTamperChangesOneDigitOfASourceDigest(t *testing.T) {
	digest := strings.Repeat("0", 64)
	for sources, wanted := range map[string]string{
		`{"a":null,"b":[{"` + digest + `":"sha256:` + digest + `"}]}`: `{"a":null,"b":[{"` + digest + `":"sha256:` + digest[1:] + `1"}]}`,
		`{"a":null}`: `{"a":null}`,
		`{"a":"` + digest + `","sources":"` + digest + `"}`: `{"a":"` + digest[1:] + `1","sources":"` + digest + `"}`,
	} {
		line := sealed(t, `"observed":{"sources":"`+digest+`"},"sources":`+sources)
		capsule, err := new(wire.Parser).Verify(line)
		testkit.Check(t, err)
		before := strings.Clone(capsule.Body)
		testkit.Equal(t, "changed", capsule.Tamper(), sources != wanted)
		testkit.Equal(t, "line", capsule.Body, strings.Replace(before, `"sources":`+sources, `"sources":`+wanted, 1))
	}
}

func TestObservedAt(t *testing.T) {
	for text, wanted := range map[string]string{
		"2026-09-25T07:25:59Z":                   "2026-09-25T07:25:59Z",
		"2026-09-25t07:25:59z":                   "2026-09-25T07:25:59Z",
		"2026-09-25T00:25:59.1234569+05:30":      "2026-09-24T18:55:59.123456Z",
		"2026-09-25T07:25:59.999999999999-00:00": "2026-09-25T07:25:59.999999Z",
		"2026-09-25":                             "", "2026-09-25T07:25:59": "", "2026-09-25 07:25:59Z": "", "2026-09-25T7:25:59Z": "",
		"2026-09-25T07:25:59,5Z": "", "2026-02-30T07:25:59Z": "", "2026-09-25T07:25:59+24:00": "", "": "",
	} {
		_, line := synth.Capsule{Kind: "k", State: "S", ObservedAt: text}.Seal()
		capsule, err := new(wire.Parser).Verify(line)
		testkit.Check(t, err)
		found := ""
		if at, ok := capsule.ObservedAt(); ok {
			found = at.Format(time.RFC3339Nano)
		}
		testkit.Equal(t, text, found, wanted)
	}
}

// FuzzCapsule holds the quick scanner to the JSON library: the same lines are valid, with the same canonical form and id.
func FuzzCapsule(f *testing.F) {
	for _, members := range []string{`"x":[1,-2,0,true,null,{"a":"\"\\"}]`, `"x":{"é":1.5,"z":"\u0000"}`, `"observed_at":"2026-09-25T07:25:59Z"`} {
		line := jsontext.Value(sealed(f, members))
		f.Add(bytes.Clone(line))
		testkit.Check(f, line.Canonicalize())
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		var parser wire.Parser
		capsule, err := parser.Parse(bytes.Clone(line))
		canonical := jsontext.Value(bytes.Clone(line))
		invalid := canonical.Canonicalize()
		if err != nil {
			if invalid == nil && strings.Contains(err.Error(), "invalid JSON") {
				t.Fatalf("valid JSON was called invalid: %v", err)
			}
			return
		}
		var members map[string]jsontext.Value
		testkit.Check(t, errors.Join(invalid, json.Unmarshal(canonical, &members)))
		delete(members, "capsule_id")
		rest, err := json.Marshal(members)
		testkit.Check(t, errors.Join(err, (*jsontext.Value)(&rest).Canonicalize()))
		testkit.Equal(t, "body", capsule.Body, string(canonical))
		testkit.Equal(t, "the id holds", parser.CheckID(&capsule), capsule.StatedID == wire.Sum(rest).String())
		testkit.Equal(t, "id", capsule.ID, wire.Sum(rest))
		capsule.ObservedAt()
		testkit.Equal(t, "tampering changes the line", capsule.Tamper(), capsule.Body != string(canonical))
		testkit.Equal(t, "valid after tampering", jsontext.Value(capsule.Body).IsValid(), true)
	})
}

func TestSplitter(t *testing.T) {
	splitter := wire.NewSplitter(strings.NewReader("\ufeff{\"a\":1}\r\n\r\n{\n \"b\": {\n  \"c\": \"}\\\"{\"\n }\n}\n{\"d\":"))
	for _, wanted := range []struct {
		text string
		line int
	}{{`{"a":1}`, 1}, {`{ "b": { "c": "}\"{" } }`, 3}} {
		text, line, err := splitter.Next()
		testkit.Check(t, err)
		testkit.Equal(t, "capsule", string(text), wanted.text)
		testkit.Equal(t, "line", line, wanted.line)
	}
	_, line, err := splitter.Next()
	testkit.Fails(t, err, "cut short")
	testkit.Equal(t, "line", line, 8)
	_, _, err = splitter.Next()
	testkit.Equal(t, "at the end", err, io.EOF)
}

func TestValuesAreReadWhereTheScannerFoundThem(t *testing.T) {
	root, err := new(wire.Parser).Read([]byte(`{"z": null, "a": [1.50, {"b": "x\ny"}, []], "b": true}`))
	testkit.Check(t, err)
	list := root.Get("a")
	testkit.Equal(t, "a number", list.At(0).Num(), 1.5)
	testkit.Equal(t, "a string", list.At(1).Get("b").Str(), "x\ny")
	testkit.Equal(t, "the member after nested ones", root.Get("b").Raw(), "true")
	testkit.Equal(t, "null", root.Get("z").IsNull(), true)
	for i, absent := range []wire.Value{root.Get("y"), root.At(0), list.Get("b"), list.At(3), list.At(2).At(0), root.Get("y").Get("z")} {
		if absent.Exists() || absent.IsNull() || absent.Raw() != "" {
			t.Errorf("absent value %d: found %q", i, absent.Raw())
		}
	}
	testkit.Equal(t, "replaced", string(list.AppendReplacing(nil, list.At(1).Get("b"), "7")), `[1.5,{"b":7},[]]`)
}
