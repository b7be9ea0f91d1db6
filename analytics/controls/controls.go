// Package controls tries to make each capsule's checks fail, which SQL cannot do.
package controls

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"almanac/analytics/controls/mirror"
	"almanac/internal/wire"
	"almanac/schema"
)

// integrityVersion rises whenever a result of the integrity control could change.
const integrityVersion = "integrity/1"

// Versions names the controls of this release, as runs record them.
func Versions() []string {
	versions := []string{integrityVersion}
	for _, v := range mirror.Versions() {
		versions = append(versions, fmt.Sprintf("%s/%d", v.Kind, v.Version))
	}
	return versions
}

// Verifier decides whether a capsule is the one that a batch's signed root
// covers under the id leaf. It serves one goroutine.
type Verifier func(capsule *wire.Capsule, leaf string) bool

// ingestVerifier makes ingest's two checks: the id recomputes, and it is the leaf.
func ingestVerifier() Verifier {
	var parser wire.Parser
	return func(capsule *wire.Capsule, leaf string) bool {
		return parser.CheckID(capsule) && capsule.StatedID == leaf
	}
}

// controller computes controls on one thread.
type controller struct {
	verify  Verifier
	parser  wire.Parser
	line    []byte
	capsule wire.Capsule
	mirrors mirror.Checker
	packed  []byte
}

// Register makes a function from a capsule's id and body to its controls, and gives its name.
func Register(db *schema.DB, verifier func() Verifier) (string, error) {
	if verifier == nil {
		verifier = ingestVerifier
	}
	return db.RegisterText("controls", 2, func() func([]string) string {
		c := controller{verify: verifier()}
		return func(in []string) string { return c.controls(in[0], in[1]) }
	})
}

func (c *controller) controls(id, body string) string {
	c.line = append(c.line[:0], body...)
	var err error
	if c.capsule, err = c.parser.Parse(c.line); err != nil {
		c.capsule = wire.Capsule{} // only an edited warehouse holds one, and it becomes a gap
	}
	capsule, integrity := &c.capsule, "rejected"
	if !capsule.Tamper() {
		integrity = "not_applicable"
	} else if c.verify(capsule, id) {
		integrity = "not_rejected"
	}
	// Only a source digest differs, and no mirror reads those.
	result := c.mirrors.Check(capsule)
	change, checked := result.Counterfactual, "false"
	if change.Checked {
		checked = "true"
	}
	return c.pack(integrity, string(result.Control), result.Reason, change.Path, change.Old, change.New, change.State, change.Sentence, checked)
}

// pack joins the fields with chr(31), since the engine takes only one text from a call.
func (c *controller) pack(fields ...string) string {
	c.packed = c.packed[:0]
	for _, field := range fields {
		if strings.IndexByte(field, 30) >= 0 || strings.IndexByte(field, 31) >= 0 {
			field = strings.NewReplacer("\x1e", " ", "\x1f", " ").Replace(field)
		}
		c.packed = append(append(c.packed, field...), 31)
	}
	if !utf8.Valid(c.packed) { // a reason may quote a value cut in the middle of a character
		c.packed = bytes.ToValidUTF8(c.packed, []byte("\ufffd"))
	}
	return string(c.packed[:len(c.packed)-1])
}
