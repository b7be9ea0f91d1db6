package wire

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"regexp"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The capsule schemas that this release reads, and the one authority a capsule may claim.
const (
	CapsuleSchema02 = "csoai.measurement-capsule/0.2"
	CapsuleSchema03 = "csoai.measurement-capsule/0.3"
	NoAuthority     = "NONE: measurement only; this capsule grants and records no execution authority"
)

// Capsule is a parsed capsule. Its text is borrowed from the line and the
// Parser, and lasts until either is used again.
type Capsule struct {
	// ID is recomputed by CheckID; StatedID is the capsule's own word for it.
	ID       Hash
	StatedID string
	// Body is the canonical line.
	Body                 string
	Kind, Subject, State string
	// These are JSON text, and empty when the member is absent.
	Claim, Declared, Observed, Differential string

	observedAt string
	// line is Body, in which id and sources are those two members.
	line        []byte
	id, sources member
}

// Parser checks capsules. The zero value is ready; it serves one goroutine.
type Parser struct {
	scanner   scanner
	rewritten jsontext.Value
	hasher    hash.Hash
	sum       Hash
}

// Verify parses a capsule, in any JSON spelling, and requires that its id recomputes.
func (p *Parser) Verify(line []byte) (Capsule, error) {
	c, err := p.Parse(line)
	if err == nil && !p.CheckID(&c) {
		err = Mismatch("capsule id does not recompute", c.ID.String(), c.StatedID)
	}
	return c, err
}

// CheckID recomputes a parsed capsule's ID, and reports whether it is the stated one.
func (p *Parser) CheckID(c *Capsule) bool {
	if p.hasher == nil {
		p.hasher = sha256.New()
	}
	// The id covers the line without capsule_id, which sorts before "kind" and so ends in a comma.
	p.hasher.Reset()
	p.hasher.Write(c.line[:c.id.start])
	p.hasher.Write(c.line[c.id.end+1:])
	c.ID = Hash(p.hasher.Sum(p.sum[:0]))
	var id [2 * len(Hash{})]byte
	hex.Encode(id[:], c.ID[:])
	return string(id[:]) == c.StatedID
}

// Parse checks everything about a capsule except its id.
func (p *Parser) Parse(line []byte) (Capsule, error) {
	if len(line) > MaxCapsuleBytes {
		return Capsule{}, errCapsuleTooLarge
	}
	err := p.scanner.scan(line, false)
	if errors.Is(err, errNotPlain) {
		p.rewritten = append(p.rewritten[:0], line...)
		if err := p.rewritten.Canonicalize(); err != nil {
			return Capsule{}, invalidJSON(err)
		}
		line = p.rewritten
		err = p.scanner.scan(line, true)
	}
	if err != nil {
		return Capsule{}, err
	}
	if line[0] != '{' {
		return Capsule{}, Mismatch("not a capsule", fmt.Sprintf("%.20s", line), "one JSON object per capsule")
	}
	return p.read(line)
}

var errCapsuleTooLarge = fmt.Errorf("capsule is over the limit of %d MiB", MaxCapsuleBytes>>20)

// read takes the members that the scanner found.
func (p *Parser) read(line []byte) (Capsule, error) {
	c := Capsule{Body: borrow(line), line: line}
	var schema string
	var subject, provisions []byte
	authority := NoAuthority
	for _, m := range p.scanner.members {
		switch string(m.name) {
		case "capsule_id":
			c.id, c.StatedID = m, unquote(m.value)
		case "schema":
			schema = unquote(m.value)
		case "kind":
			c.Kind = unquote(m.value)
		case "subject_id":
			subject, c.Subject = m.value, unquote(m.value)
		case "measurement_state":
			c.State = unquote(m.value)
		case "observed_at":
			c.observedAt = unquote(m.value)
		case "authority_state":
			authority = unquote(m.value)
		case "sources":
			c.sources = m
		case "provisions":
			provisions = m.value
		case "claim":
			c.Claim = borrow(m.value)
		case "declared":
			c.Declared = borrow(m.value)
		case "observed":
			c.Observed = borrow(m.value)
		case "differential":
			c.Differential = borrow(m.value)
		}
	}
	switch {
	case schema != CapsuleSchema02 && schema != CapsuleSchema03:
		return c, unknownSchema(schema, CapsuleSchema02+" or /0.3")
	case c.StatedID == "" || c.Kind == "" || c.State == "" || len(subject) == 0 || subject[0] != '"':
		return c, errors.New("capsule_id, kind, subject_id and measurement_state must all be strings")
	case authority != NoAuthority:
		return c, Mismatch("capsule claims an authority", authority, NoAuthority)
	}
	return c, checkProvisions(schema, provisions)
}

// rfc3339 is stricter than time.Parse, which also takes commas and one-digit hours.
var rfc3339 = regexp.MustCompile(`^\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]([01]\d|2[0-3]):[0-5]\d)$`)

// ObservedAt is the capsule's time, cut to microseconds, if it is RFC 3339.
func (c *Capsule) ObservedAt() (time.Time, bool) {
	text := c.observedAt
	usual := len(text) == len("2006-01-02T15:04:05Z") && text[13] == ':'
	if !usual && !rfc3339.MatchString(text) {
		return time.Time{}, false
	}
	at, err := time.Parse(time.RFC3339, strings.ToUpper(text))
	return at.UTC().Truncate(time.Microsecond), err == nil
}

type provision struct {
	ID       string `json:"provision_id"`
	Relation string `json:"relation"`
}

var provisionID = regexp.MustCompile(`^3\d{4}[RLD]\d{4}:-?\d+$`)

func checkProvisions(schema string, text []byte) error {
	if schema == CapsuleSchema02 {
		if text != nil {
			return errors.New("a 0.2 capsule must not have provisions")
		}
		return nil
	}
	var provisions []provision
	malformed := func(p provision) bool {
		return !provisionID.MatchString(p.ID) || p.Relation != "PREDICATE" && p.Relation != "RELEVANT_TO"
	}
	err := json.Unmarshal(text, &provisions)
	if err != nil || len(provisions) < 1 || len(provisions) > 64 || slices.ContainsFunc(provisions, malformed) {
		return Mismatch("provisions of a 0.3 capsule", cmp.Or(string(text), "none"), "1 to 64, each with a provision_id and a relation")
	}
	return nil
}

// unquote gives the text of a JSON string that the scanner accepted, and "" for any other value.
func unquote(value []byte) string {
	if value[0] != '"' {
		return ""
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return borrow(value[1 : len(value)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}

// borrow spares a copy of every capsule; see Capsule for how long it lasts.
func borrow(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// invalidJSON words the library's error, whose own text varies from run to run by design.
func invalidJSON(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fmt.Errorf("duplicate JSON key %.200q", syntax.JSONPointer)
		}
		return fmt.Errorf("invalid JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("member %.200q is not of the expected form: %w", semantic.JSONPointer, cmp.Or(semantic.Err, errors.New("wrong JSON type")))
	}
	return err
}
