package sql_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"almanac/internal/testkit"
	"almanac/sql"
)

var update = flag.Bool("update", false, "add new definitions to released.txt")

func TestAReleasedDefinitionNeverChanges(t *testing.T) {
	released := string(testkit.ReadFile(t, "released.txt"))
	for line := range strings.Lines(released) {
		fingerprint, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if d, _ := sql.BuiltIn().Find(name); d.Fingerprint != fingerprint {
			t.Errorf("%s, or something that it needs, was changed or removed; put the change in a new version", name)
		}
	}
	for _, d := range sql.BuiltIn() {
		switch {
		case strings.Contains(released, " "+d.Name+"\n"):
		case *update:
			released += fmt.Sprintln(d.Fingerprint, d.Name)
			testkit.Check(t, os.WriteFile("released.txt", []byte(released), 0o644))
		default:
			t.Errorf("%s is not in released.txt; add it with go test ./sql -update", d.Name)
		}
	}
}

func TestDefinitionsSayWhatTheyAreAndReadNoClock(t *testing.T) {
	clock := regexp.MustCompile(`^(now|today|random|current_\w+|get_current_\w+|getvariable)$`)
	for _, d := range sql.BuiltIn() {
		testkit.Equal(t, d.Name+" has a header", d.Summary() != "", true)
		testkit.Equal(t, d.Name+" reads the clock or a variable", slices.ContainsFunc(sql.Keywords(d.Text), clock.MatchString), false)
	}
}

func TestAFingerprintCoversWhatADefinitionNeeds(t *testing.T) {
	fingerprints := func(base string) (string, string) {
		catalog, err := sql.Link([]sql.Definition{
			{Name: "a/1", Text: "FROM b_v1_2"}, {Name: "b/1.2", Text: base}, {Name: "c/1", Text: "SELECT 'b_v1_2' -- b_v1_2"},
		})
		testkit.Check(t, err)
		testkit.Equal(t, "first in order", catalog[0].Name, "b/1.2")
		return catalog[1].Fingerprint, catalog[2].Fingerprint
	}
	a, c := fingerprints("SELECT 1")
	otherA, otherC := fingerprints("SELECT 2")
	testkit.Equal(t, "the dependent changes, and no other", a != otherA && c == otherC, true)

	_, err := sql.Link([]sql.Definition{{Name: "a/1", Text: "FROM b_v1"}})
	testkit.Fails(t, err, "needs b_v1, which is missing")
	_, err = sql.Link([]sql.Definition{{Name: "a/1", Text: "FROM b_v1"}, {Name: "b/1", Text: "FROM a_v1"}})
	testkit.Fails(t, err, "depends on itself")
}

func TestStatements(t *testing.T) {
	found := sql.Statements("SET a = ';''';/* ; */ SELECT \";\", $$;$$ -- ;\n; -- the end")
	testkit.Equal(t, "statements", fmt.Sprintf("%q", found), fmt.Sprintf("%q", []string{"SET a = ';'''", "/* ; */ SELECT \";\", $$;$$ -- ;\n"}))
}
