package agentcard

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// object is a JSON object of any shape: a signature covers unknown members too.
type object = map[string]any

// card is an agent card, split into what is signed and the signatures.
type card struct {
	text       []byte // as served, without signatures
	members    object // the same, parsed
	signatures []gjson.Result
	keepsZeros bool // the 0.x rule applies
}

var version0 = regexp.MustCompile(`^\s*v?0\.\d`)

func parseCard(body []byte) (c card, err error) {
	body = withoutBOM(body)
	if err := json.Unmarshal(body, &c.members); err != nil || c.members == nil {
		// Not err itself: the library rewords its messages from run to run.
		return card{}, errors.New("want one JSON object without repeated names")
	}
	delete(c.members, "signatures")
	if c.text, err = sjson.DeleteBytes(body, "signatures"); err != nil {
		return card{}, err
	}
	parsed := gjson.ParseBytes(body)
	if list := parsed.Get("signatures"); list.IsArray() {
		c.signatures = list.Array()
	}
	versions := parsed.Get("protocolVersion").Array()
	if len(versions) == 0 {
		versions = parsed.Get("supportedInterfaces.#.protocolVersion").Array()
	}
	c.keepsZeros = len(versions) > 0 &&
		!slices.ContainsFunc(versions, func(v gjson.Result) bool { return !version0.MatchString(v.String()) })
	return c, nil
}

func withoutBOM(body []byte) []byte { return bytes.TrimPrefix(body, []byte("\uFEFF")) }

// payload is what the card's own protocol version says is signed.
func (c card) payload() []byte {
	if c.keepsZeros {
		return canonical(c.members)
	}
	return canonical(agentCard.withoutDefaults(c.members))
}

// serialisation is one way in which signers turn a card into bytes.
type serialisation struct {
	name string
	text []byte
}

func (c card) serialisations() []serialisation {
	// These two keep numbers as served, as a signer without RFC 8785 would.
	inOrder := formatted(c.text)
	sorted := formatted(c.text, jsontext.ReorderRawObjects(true))
	return []serialisation{
		{"the card with its defaults", canonical(c.members)},
		{"the card without its defaults", canonical(agentCard.withoutDefaults(c.members))},
		{"the card without any empty value", canonical(withoutEmpty(c.members))},
		{"the card with an empty list of signatures", canonical(with(c.members, "signatures", []any{}))},
		{"sorted compact JSON", sorted},
		{"sorted compact JSON in ASCII", inASCII(sorted)},
		{"compact JSON in the served order", inOrder},
	}
}

// canonical is the RFC 8785 form of a value parsed from JSON, which always has one.
func canonical(value any) []byte {
	text, _ := json.Marshal(value)
	return formatted(text, jsontext.ReorderRawObjects(true), jsontext.CanonicalizeRawInts(true), jsontext.CanonicalizeRawFloats(true))
}

// formatted compacts text that is known to be valid.
func formatted(text []byte, options ...jsontext.Options) []byte {
	out, _ := jsontext.AppendFormat(nil, text, options...)
	return out
}

func inASCII(text []byte) (out []byte) {
	for _, unit := range utf16.Encode([]rune(string(text))) {
		if unit < 0x7f {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}

func with(o object, name string, value any) object {
	o = maps.Clone(o)
	o[name] = value
	return o
}

// withoutEmpty drops null, "", [] and {} at any depth, as the Python SDK's signer does.
func withoutEmpty(value any) any {
	switch value := value.(type) {
	case object:
		kept := object{}
		for name, member := range value {
			if member = withoutEmpty(member); member != nil {
				kept[name] = member
			}
		}
		if len(kept) > 0 {
			return kept
		}
	case []any:
		var kept []any
		for _, item := range value {
			if item = withoutEmpty(item); item != nil {
				kept = append(kept, item)
			}
		}
		if len(kept) > 0 {
			return kept
		}
	default:
		if value != "" {
			return value
		}
	}
	return nil
}
