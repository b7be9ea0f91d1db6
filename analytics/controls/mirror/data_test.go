package mirror

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"almanac/internal/wire"

	"github.com/tidwall/gjson"
)

func capsuleOf(line string) Capsule {
	get := func(name string) gjson.Result { return gjson.Get(line, name) }
	return Capsule{
		Kind: get("kind").Str, Subject: get("subject_id").Str, State: get("measurement_state").Str,
		Claim: get("claim").Raw, Declared: get("declared").Raw,
		Observed: get("observed").Raw, Differential: get("differential").Raw,
	}
}

// dataLines returns the lines of the files that match patterns under ALMANAC_TEST_DATA.
func dataLines(t testing.TB, patterns ...string) (lines []string) {
	t.Helper()
	root := os.Getenv("ALMANAC_TEST_DATA")
	if root == "" {
		t.Skip("ALMANAC_TEST_DATA is not set")
	}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		if len(paths) == 0 {
			t.Fatalf("no file matches %s under %s", pattern, root)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err == nil && strings.HasSuffix(path, ".gz") {
				var r io.Reader
				if r, err = gzip.NewReader(strings.NewReader(string(data))); err == nil {
					data, err = io.ReadAll(r)
				}
			}
			if err != nil {
				t.Fatal(err)
			}
			lines = append(lines, strings.Split(strings.TrimSpace(string(data)), "\n")...)
		}
	}
	return lines
}

func realLines(t testing.TB) []string {
	t.Helper()
	return dataLines(t, "real/capsules/*.jsonl", "real/batches/*/capsules.jsonl.gz")
}

func TestRealCapsules(t *testing.T) {
	for _, line := range realLines(t) {
		c := capsuleOf(line)
		want := CanFail
		switch {
		case slices.Contains([]string{uncheckable, listedNotRead, listUnavailable, permissioned}, c.State):
			want = NotApplicable
		case c.Kind == "measurement.a2a_card_signature", c.State == "NOT_LISTED", strings.Contains(c.Claim, `"PAYMENT"`):
			want = Scheduled
		}
		got := c.checked()
		if got.Control != want {
			t.Errorf("%s %s %s: got %+v, want %s", c.Kind, c.Subject, c.State, got, want)
		}
		holds(t, c, got)
	}
}

func TestScenarioHasOneMisrecordedCapsule(t *testing.T) {
	gaps := map[string]string{}
	for _, line := range dataLines(t,
		"scenario/archive/*/*/contract_parity*/*.gz",
		"scenario/archive/*/*/self_parity*/*.gz",
		"scenario/archive/*/*/mill_cross_runtime*/*.gz",
	) {
		c := capsuleOf(line)
		got := c.checked()
		holds(t, c, got)
		if got.Control == Gap {
			gaps[gjson.Get(line, "capsule_id").Str] = line
		}
	}
	if len(gaps) != 1 {
		t.Errorf("got %d gaps, want 1", len(gaps))
	}
	for _, line := range gaps {
		if gjson.Get(line, "claim.dimension").Str != "VERSION" || !strings.HasPrefix(gjson.Get(line, "observed_at").Str, "2026-09-29") {
			t.Errorf("the gap is not the VERSION capsule of 2026-09-29: %s", line)
		}
	}
}

// BenchmarkCheckReal covers each sort of real capsule.
func BenchmarkCheckReal(b *testing.B) {
	groups := map[string][]*wire.Capsule{}
	for _, line := range realLines(b) {
		c := capsuleOf(line)
		name := strings.TrimPrefix(c.Kind, "measurement.") + gjson.Get(c.Claim, "dimension").Str
		groups[name] = append(groups[name], c.parsed())
	}
	for name, capsules := range groups {
		b.Run(name, func(b *testing.B) {
			var checker Checker
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				checker.Check(capsules[i%len(capsules)])
			}
		})
	}
}
