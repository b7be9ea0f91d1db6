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

var update = flag.Bool("update", false, "draw the manual's graph of rules again")

func TestTheManualHasTheGraphOfRules(t *testing.T) {
	const page = "../docs/changing.md"
	rules, lines := sql.BuiltIn().Current().Of(sql.Rule), []string{"    inputs --> answers\n"}
	for _, rule := range rules {
		inputs := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(rule.Reads))), func(table string) bool {
			return rules.Latest(table).Name == "" && table != "answers"
		})
		if len(inputs) > 0 {
			lines = append(lines, fmt.Sprintf("    %s --> %s\n", strings.Join(inputs, " & "), rule.Family()))
		}
	}
	written := string(testkit.ReadFile(t, page))
	current := regexp.MustCompile("(?s)flowchart TD\n.*?```").ReplaceAllLiteralString(written, "flowchart TD\n"+strings.Join(lines, "")+"```")
	if *update {
		testkit.Check(t, os.WriteFile(page, []byte(current), 0o644))
	} else if current != written {
		t.Errorf("%s is stale; write it again with go test ./sql -update", page)
	}
}
