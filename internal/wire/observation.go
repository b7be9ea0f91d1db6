package wire

import (
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Almanac's own schemas, for the rows of a user's table. Their batches have the publisher's records.
const (
	ObservationSchema = "almanac.observation/1"
	// The chain of these indexes follows the order of signing, so its times may go back.
	ObservationIndexSchema = "almanac.observation-index/1"
	// An index of corrections makes no run of its own.
	CorrectionIndexSchema = "almanac.correction-index/1"
)

// ObserverMethod begins the identity of a warehouse that signs its own rows.
const ObserverMethod = "did:almanac:"

// IsObserver reports whether a publisher is such a warehouse.
func IsObserver(did string) bool { return strings.HasPrefix(did, ObserverMethod) }

// Observation is one row of a table.
type Observation struct {
	Kind, Subject, State string
	ObservedAt           time.Time
	// Claim is canonical JSON, or empty for none.
	Claim []byte
	// Nonce keeps the capsule's id from confirming a guess at its subject.
	Nonce [16]byte
}

// Seal gives the capsule's id and its canonical line. Its text must be valid UTF-8.
func (o Observation) Seal() (Hash, []byte) {
	line := append(make([]byte, 0, 256+len(o.Claim)+len(o.Kind)+len(o.Subject)+len(o.State)), '{')
	if len(o.Claim) > 0 {
		line = append(append(append(line, `"claim":`...), o.Claim...), ',')
	}
	line, _ = jsontext.AppendQuote(append(line, `"kind":`...), o.Kind)
	line, _ = jsontext.AppendQuote(append(line, `,"measurement_state":`...), o.State)
	line = hex.AppendEncode(append(line, `,"nonce":"`...), o.Nonce[:])
	line = o.ObservedAt.UTC().AppendFormat(append(line, `","observed_at":"`...), time.RFC3339Nano)
	line, _ = jsontext.AppendQuote(append(line, `","schema":"`+ObservationSchema+`","subject_id":`...), o.Subject)
	line = append(line, '}')
	id := Sum(line)
	return id, slices.Insert(line, 1, []byte(`"capsule_id":"`+id.String()+`",`)...)
}
