package wire

import (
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
	// IsObservation is set for a row of a user's table, to which the publisher's bans and controls do not apply.
	IsObservation bool
	// Claim, Declared, Observed and Differential are those members.
	Claim, Declared, Observed, Differential Value

	id, sources, observedAt Value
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
	p.hasher.Write(c.id.in.line[:c.id.node().name])
	p.hasher.Write(c.id.in.line[c.id.node().end+1:])
	c.ID = Hash(p.hasher.Sum(p.sum[:0]))
	var id [2 * len(Hash{})]byte
	hex.Encode(id[:], c.ID[:])
	return string(id[:]) == c.StatedID
}

// Parse checks everything about a capsule except its id.
func (p *Parser) Parse(line []byte) (Capsule, error) {
	root, err := p.Read(line)
	if err != nil {
		return Capsule{}, err
	}
	if !root.IsObject() {
		return Capsule{}, Mismatch("not a capsule", fmt.Sprintf("%.20s", root.Raw()), "one JSON object per capsule")
	}
	return capsuleOf(root)
}

// Read takes any JSON that a capsule may hold, and gives it in canonical form.
func (p *Parser) Read(text []byte) (Value, error) {
	if len(text) > MaxCapsuleBytes {
		return Value{}, errCapsuleTooLarge
	}
	err := p.scanner.scan(text, false)
	if errors.Is(err, errNotPlain) {
		p.rewritten = append(p.rewritten[:0], text...)
		if err := p.rewritten.Canonicalize(); err != nil {
			return Value{}, invalidJSON(err)
		}
		err = p.scanner.scan(p.rewritten, true)
	}
	if err != nil {
		return Value{}, err
	}
	return Value{in: &p.scanner}, nil
}

var errCapsuleTooLarge = fmt.Errorf("capsule is over the limit of %d MiB", MaxCapsuleBytes>>20)

func capsuleOf(root Value) (Capsule, error) {
	c := Capsule{Body: root.Raw()}
	var schema string
	var subject, provisions Value
	authority := NoAuthority
	for _, member := range root.Items() {
		switch member.name() {
		case "capsule_id":
			c.id, c.StatedID = member, member.Str()
		case "schema":
			schema = member.Str()
		case "kind":
			c.Kind = member.Str()
		case "subject_id":
			subject, c.Subject = member, member.Str()
		case "measurement_state":
			c.State = member.Str()
		case "observed_at":
			c.observedAt = member
		case "authority_state":
			authority = member.Str()
		case "sources":
			c.sources = member
		case "provisions":
			provisions = member
		case "claim":
			c.Claim = member
		case "declared":
			c.Declared = member
		case "observed":
			c.Observed = member
		case "differential":
			c.Differential = member
		}
	}
	switch c.IsObservation = schema == ObservationSchema; {
	case root.in.forbidden != nil && !c.IsObservation:
		return c, root.in.forbidden
	case schema != CapsuleSchema02 && schema != CapsuleSchema03 && !c.IsObservation:
		return c, unknownSchema(schema, CapsuleSchema02+" or /0.3, or "+ObservationSchema)
	case c.StatedID == "" || c.Kind == "" || c.State == "" || !subject.IsString():
		return c, errors.New("capsule_id, kind, subject_id and measurement_state must all be strings")
	case authority != NoAuthority:
		return c, Mismatch("capsule claims an authority", authority, NoAuthority)
	}
	return c, checkProvisions(schema, provisions.bytes())
}

// rfc3339 is stricter than time.Parse, which also takes commas and one-digit hours.
var rfc3339 = regexp.MustCompile(`^\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]([01]\d|2[0-3]):[0-5]\d)$`)

// ObservedAt is the capsule's time, cut to microseconds, if it is RFC 3339.
func (c *Capsule) ObservedAt() (time.Time, bool) {
	text := c.observedAt.Str()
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
	if schema != CapsuleSchema03 {
		if text != nil {
			return fmt.Errorf("a capsule of %s must not have provisions", schema)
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
