package derive_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"almanac/analytics/derive"
	"almanac/analytics/run"
	"almanac/internal/manifest"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
	"almanac/sql"
)

// A ruleCase is the rows that a rule is given, and those that it must then select. docs/changing.md has the format.
type ruleCase struct {
	title  string
	given  map[string][][]string
	expect [][]string
}

func readCases(t *testing.T, rule sql.Definition) (cases []ruleCase) {
	files, err := filepath.Glob("../../sql/*/" + strings.TrimSuffix(rule.File(), ".sql") + ".cases")
	if err != nil || len(files) != 1 {
		t.Fatalf("found %v, wanted one file of cases beside %s", files, rule.File())
	}
	for block := range strings.SplitSeq(strings.TrimSpace(string(testkit.ReadFile(t, files[0]))), "\n\n") {
		head, body, _ := strings.Cut(block, "\n")
		var rows [][]string
		for line := range strings.Lines(body) {
			rows = append(rows, strings.Split(line, "|"))
		}
		switch word, rest, _ := strings.Cut(head, " "); word {
		case "#":
			cases = append(cases, ruleCase{title: rest, given: map[string][][]string{}})
		case "given":
			cases[len(cases)-1].given[rest] = rows
		case "expect":
			cases[len(cases)-1].expect = rows
		default:
			t.Fatalf("%s: found %q, wanted a title, given TABLE or expect", files[0], head)
		}
	}
	return cases
}

// inserting adds rows under a header. The table's own types read the cells, and a dash is null.
func inserting(table string, rows [][]string) (statements string) {
	for _, row := range rows[1:] {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = "nullif(" + schema.Literal(strings.TrimSpace(cell)) + ", '-')"
		}
		statements += fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s);", table, strings.Join(rows[0], ","), strings.Join(cells, ","))
	}
	return statements
}

// check hides each table that the rule reads behind an empty one of the same shape, and fills those.
func (c ruleCase) check(t *testing.T, e *derive.Engine, rule sql.Definition) {
	db, err := e.Connect(t.Context())
	testkit.Check(t, err)
	defer db.Close()
	statements := ""
	for _, table := range slices.Compact(slices.Sorted(slices.Values(rule.Reads))) {
		statements += fmt.Sprintf("CREATE TEMP TABLE %[1]s AS FROM %[1]s LIMIT 0;", table)
	}
	for table, rows := range c.given {
		statements += inserting("temp."+table, rows)
	}
	testkit.Check(t, db.Exec(t.Context(), fmt.Sprintf("%sCREATE TEMP TABLE found AS SELECT %s FROM (%s); CREATE TEMP TABLE wanted AS FROM found LIMIT 0; %s",
		statements, strings.Join(c.expect[0], ","), sql.Logic(rule.SQL), inserting("wanted", c.expect))))
	const rows = "SELECT concat(chr(10), string_agg(r::VARCHAR, chr(10) ORDER BY r)) FROM %s AS r"
	testkit.Equal(t, rule.Name+": "+c.title, schematest.Value[string](t, db, fmt.Sprintf(rows, "found")), schematest.Value[string](t, db, fmt.Sprintf(rows, "wanted")))
}

func TestEveryRuleGivesTheRowsOfItsCases(t *testing.T) {
	t.Parallel()
	db, rules := schematest.Warehouse(t, schema.Options{}), sql.BuiltIn().Of(sql.Rule)
	isTrust := func(d sql.Definition) bool { return strings.HasPrefix(d.Name, "trust_") }
	// A pass over no rows gives every table its shape.
	checkAll := func(e *derive.Engine, rules sql.Catalog) {
		for _, rule := range rules {
			testkit.Check(t, e.Use(t.Context(), sql.BuiltIn(), sql.Catalog{rule}))
			testkit.Check(t, e.Make(t.Context(), rule.Family()))
			for _, c := range readCases(t, rule) {
				c.check(t, e, rule)
			}
		}
	}
	current := sql.BuiltIn().Current()
	testkit.Check(t, db.RecordDefinitionSet(t.Context(), current))
	pass := run.Pass{Runs: []manifest.Run{{ID: 1, DefinitionSet: current.Fingerprint()}}}
	testkit.Check(t, pass.Each(t.Context(), db, func(e *derive.Engine, _ []manifest.Run) error {
		checkAll(e, slices.DeleteFunc(slices.Clone(rules), isTrust))
		return nil
	}))
	testkit.Check(t, derive.With(t.Context(), db, fmt.Sprintf(sql.Query("trust/given"), 0), func(e *derive.Engine) error {
		checkAll(e, slices.DeleteFunc(rules, func(d sql.Definition) bool { return !isTrust(d) }))
		return nil
	}))
}
