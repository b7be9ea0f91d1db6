package synth

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"almanac/internal/wire"
)

// Capsule is a capsule before it has its id.
type Capsule struct {
	Kind, Subject, State, ObservedAt string
	// These are canonical JSON text. Empty stands for an empty object or list.
	Claim, Declared, Observed, Differential, Sources, Limitations string
}

// Seal gives the capsule's id and its canonical line.
func (c Capsule) Seal() (wire.Hash, []byte) {
	const opening = `{"authority_state":"` + wire.NoAuthority + `",`
	line := append(make([]byte, 0, 2560+len(c.Observed)), opening...)
	for _, part := range [...]string{
		`"claim":`, cmp.Or(c.Claim, "{}"), `,"correction_pointer":null,"declared":`, cmp.Or(c.Declared, "{}"),
		`,"differential":`, cmp.Or(c.Differential, "{}"), `,"effect_reference":null,"kind":`, quote(c.Kind),
		`,"limitations":`, cmp.Or(c.Limitations, "[]"), `,"measurement_state":`, quote(c.State),
		`,"observed":`, cmp.Or(c.Observed, "{}"), `,"observed_at":`, quote(c.ObservedAt),
		`,"schema":"`, wire.CapsuleSchema02, `","sources":`, cmp.Or(c.Sources, "{}"), `,"subject_id":`, quote(c.Subject), `}`,
	} {
		line = append(line, part...)
	}
	id := wire.Sum(line)
	return id, slices.Insert(line, len(opening), []byte(`"capsule_id":"`+id.String()+`",`)...)
}

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // invalid UTF-8 is replaced, which will do
	return string(quoted)
}
