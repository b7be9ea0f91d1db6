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
	"almanac/internal/wire"
	"almanac/sql"
)

var release = flag.Bool("release", false, "add the new definitions to released.txt")

// A released definition may gain comments, and may name a macro without its version. Its logic stays.
func TestAReleasedDefinitionNeverChanges(t *testing.T) {
	released := string(testkit.ReadFile(t, "released.txt"))
	for line := range strings.Lines(released) {
		hash, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if d, _ := sql.BuiltIn().Find(name); logicHash(d) != hash {
			t.Errorf("%s was changed or removed; put the change in a new version", name)
		}
	}
	for _, d := range sql.BuiltIn() {
		if *release && !strings.Contains(released, " "+d.Name+"\n") {
			released += fmt.Sprintln(logicHash(d), d.Name)
			testkit.Check(t, os.WriteFile("released.txt", []byte(released), 0o644))
		}
	}
}

var version = regexp.MustCompile(`_v\d+\(`)

func logicHash(d sql.Definition) string {
	logic := sql.Logic(d.Text)
	if strings.Contains(logic, " AS TABLE ") {
		logic = version.ReplaceAllString(logic, "(")
	}
	return wire.Sum([]byte(logic)).String()
}

// What a predictor can call must mean the same for ever, and so pins all that it calls. A rule pins nothing.
func TestFormulasPinTheirNeedsAndRulesDoNot(t *testing.T) {
	for _, d := range sql.BuiltIn() {
		switch {
		case d.Role == sql.Rule:
			testkit.Equal(t, d.Name+" names a version", version.MatchString(d.Text), false)
		case !strings.Contains(d.Text, " AS TABLE"):
			testkit.Equal(t, d.Name+" as it is bound", d.SQL, d.Text)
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

func linked(t *testing.T, texts ...string) sql.Catalog {
	t.Helper()
	catalog, err := sql.Link(definitions(texts...))
	testkit.Check(t, err)
	return catalog
}

// definitions reads "NAME ROLE TEXT".
func definitions(texts ...string) (all []sql.Definition) {
	for _, text := range texts {
		parts := strings.SplitN(text, " ", 3)
		all = append(all, sql.Definition{Name: parts[0], Role: sql.Role(parts[1]), Text: parts[2]})
	}
	return all
}

func TestAFingerprintCoversLogicAndNeedsButNoComment(t *testing.T) {
	fingerprints := func(b string) [2]string {
		catalog := linked(t, "a/1 rule FROM b;", "b/1.2 rule "+b, "c/1 rule WITH b AS (SELECT 'FROM b') FROM b; -- FROM b")
		testkit.Equal(t, "first in order", catalog[0].Name, "b/1.2")
		return [2]string{catalog[1].Fingerprint, catalog[2].Fingerprint}
	}
	plain := fingerprints("SELECT 1, '-- x'")
	testkit.Equal(t, "with comments and another layout", fingerprints("-- One.\nSELECT /* a /* b */ */ 1,\n    '-- x';\n"), plain)
	for _, other := range []string{"SELECT 2, '-- x'", "SELECT 1, '-- y'", "SELECT 1, '-- x' -- hidden\r, 3"} {
		found := fingerprints(other)
		testkit.Equal(t, other+" changes its dependent, and no other", found[0] != plain[0] && found[1] == plain[1], true)
	}
	_, err := sql.Link(definitions("a/1 predictor SELECT b_v1(1)"))
	testkit.Fails(t, err, "needs b_v1, which is missing")
	_, err = sql.Link(definitions("a/1 rule FROM b;", "b/1 rule FROM a;"))
	testkit.Fails(t, err, "depends on itself")
}

func TestASetBindsOneVersionOfEachFamily(t *testing.T) {
	catalog := linked(t, "f/1 macro CREATE MACRO f_v1() AS 1", "f/2 macro CREATE MACRO f_v2() AS 2",
		"a/1 rule SELECT f() FROM b;", "b/1 rule SELECT 1", "b/2 rule SELECT 2", "p/1 predictor SELECT f_v1(), f()")
	bound := func(names ...string) string {
		set, err := catalog.Bind(names)
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(set.Latest("a").SQL, set.Latest("a").Needs, set.Latest("p").SQL)
	}
	testkit.Equal(t, "earlier", bound("a/1", "b/1", "f/1"), "SELECT f_v1() FROM b;[b/1 f/1]")
	testkit.Equal(t, "later, with a pinned macro", bound("a/1", "b/2", "f/1", "f/2", "p/1"), "SELECT f_v2() FROM b;[b/2 f/2]SELECT f_v1(), f()")
	testkit.Equal(t, "both", bound("a/1", "b/1", "b/2"), "found both b/1 and b/2, wanted one version of each family")
	testkit.Equal(t, "unknown", bound("a/1", "b/3"), "definition b/3 is missing")
}

func TestQuotedTextIsLeftAlone(t *testing.T) {
	for _, quoted := range []string{`'a -- b'`, `"a /* b"`, `'it''s  --'`, `E'\' -- b'`, `e'a''\' -- b'`, "`a -- b`", `$$ -- ' $$`, `$a$ $$ -- ' $a$`} {
		testkit.Equal(t, "logic", sql.Logic("SELECT "+quoted+", $1 AS a$b$ -- '\n, $2"), "SELECT "+quoted+", $1 AS a$b$ , $2")
	}
}

func TestBody(t *testing.T) {
	testkit.Equal(t, "body", sql.Body("-- ;\nSELECT ';' -- ;\n; /* the end */ ;"), "-- ;\nSELECT ';'")
}
