package claims_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"almanac/internal/claims"
	"almanac/internal/testkit"
)

const good = "# mine\n[[claim]]\nname = 'a'\nquery = 'SELECT 1'\nstated = 1\ntolerance = 0\nas_of = 2026-10-01T02:00:00+02:00\n"

func TestParse(t *testing.T) {
	for _, asOf := range []string{"2026-10-01T02:00:00+02:00", "2026-10-01", "2026-10-01T00:00:00", `"2026-10-01T00:00:00Z"`} {
		parsed, err := claims.Parse("f", strings.Replace(good, "2026-10-01T02:00:00+02:00", asOf, 1))
		testkit.Check(t, err)
		testkit.Equal(t, asOf, parsed[0], claims.Claim{Name: "a", Query: "SELECT 1", Stated: 1, AsOf: time.Date(2026, 10, 1, 0, 0, 0, 0, time.UTC), Line: 2})
	}
	for _, c := range [][3]string{
		{"stated = 1\n", "", "f, line 9: a claim needs all of"},
		{"stated = 1", "stated = 'one'", "f, line 12"},
		{"stated = 1", "stated = nan", "f, line 9: stated is nan"},
		{"stated = 1", "stated = 0,5", "f, line 12"},
		{"tolerance = 0", "tolerance = inf", "f, line 9: tolerance"},
		{"tolerance", "leeway", "f, line 13: unknown key"},
		{"2026-10-01T02:00:00+02:00", "'soon'", "f, line 9: as_of"},
	} {
		_, err := claims.Parse("f", good+strings.Replace(good, c[0], c[1], 1))
		testkit.Fails(t, err, c[2])
	}
	_, err := claims.Parse("f", "")
	testkit.Fails(t, err, "found no [[claim]]")
}

// FuzzClaims requires that what parses can be checked, and survives being written out.
func FuzzClaims(f *testing.F) {
	f.Add(good + good)
	f.Fuzz(func(t *testing.T, content string) {
		parsed, err := claims.Parse("f", content)
		if err != nil {
			return
		}
		written, err := claims.Format(parsed)
		testkit.Check(t, err)
		again, err := claims.Parse("f", string(written))
		testkit.Check(t, err)
		for i, claim := range parsed {
			claim.Line = again[i].Line
			testkit.Equal(t, "claim", again[i], claim)
			testkit.Equal(t, "can fail", math.IsInf(claim.Tolerance, 0) || math.IsNaN(claim.Tolerance), false)
		}
	})
}
