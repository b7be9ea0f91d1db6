package wire_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/internal/testkit"
	"almanac/internal/wire"
)

// FuzzObservation requires that any row is sealed in canonical form, is read back as it was, and fails once a byte is changed.
func FuzzObservation(f *testing.F) {
	f.Add("observation", "a.example|443", "UP", "latency_ms", "31", int64(1790834400_000000), uint16(0))
	f.Add("é\u2028<", "\"\\\x00\x7f😀", " ", "decision", "ALLOW", int64(-1), uint16(99))
	f.Fuzz(func(t *testing.T, kind, subject, state, column, cell string, micros int64, place uint16) {
		valid := func(text string) string { return strings.ToValidUTF8(text, "?") }
		const span = 900 * 365 * 24 * int64(time.Hour/time.Microsecond)
		row := wire.Observation{Kind: valid(kind), Subject: valid(subject), State: valid(state), ObservedAt: time.UnixMicro(micros % span)}
		if column != "" {
			claim, err := json.Marshal(map[string]string{valid(column): valid(cell)})
			testkit.Check(t, err)
			row.Claim = claim
		}
		id, line := row.Seal()
		canonical := jsontext.Value(bytes.Clone(line))
		testkit.Check(t, canonical.Canonicalize())
		testkit.Equal(t, "line", string(line), string(canonical))

		var parser wire.Parser
		capsule, err := parser.Verify(bytes.Clone(line))
		if kind == "" || state == "" {
			testkit.Fails(t, err, "must all be strings")
			return
		}
		testkit.Check(t, err)
		at, hasTime := capsule.ObservedAt()
		testkit.Equal(t, "id", capsule.ID, id)
		testkit.Equal(t, "fields", [...]string{capsule.Kind, capsule.Subject, capsule.State, capsule.Claim.Raw()}, [...]string{row.Kind, row.Subject, row.State, string(row.Claim)})
		testkit.Equal(t, "it has its time, and is an observation", hasTime && at.Equal(row.ObservedAt) && capsule.IsObservation, true)

		line[int(place)%len(line)] ^= 1
		if _, err := parser.Verify(bytes.Clone(line)); err == nil {
			t.Errorf("a changed line verifies: %s", line)
		}
	})
}
