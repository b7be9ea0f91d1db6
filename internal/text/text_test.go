package text_test

import (
	"strings"
	"testing"

	"almanac/internal/testkit"
	"almanac/internal/text"
)

func TestTablesFitAndNeverCutANumber(t *testing.T) {
	table := text.Table{Header: []string{"subject", "n", "note"}}
	table.Add("https://a-long-name.example/日本語/mcp", "0.12345678901234567", "\x1b[31mred\u202e")
	for width, wanted := range map[int]string{
		0:  `https://a-long-name.example/日本語/mcp  0.12345678901234567  \x1b[31mred\u202e`,
		60: `https://a-long-name…  0.12345678901234567  \x1b[31mred\u202e`,
		36: `https://a-long…  0.12345678901234567`,
	} {
		lines := strings.Split(table.Render(width), "\n")
		testkit.Equal(t, "row", lines[2], wanted)
		testkit.Equal(t, "says what it left out", strings.Contains(lines[3], "note"), width == 36)
	}
}

func TestTablesFoldUnderTheirRule(t *testing.T) {
	table := text.Table{Header: []string{"note", "n", "name"}, Wrap: true}
	table.Add("one two three four five", "12", "a")
	table.Add("six", "3")
	testkit.Equal(t, "table", table.Render(24), `note             n  name
──────────────  ──  ────
one two three   12  a
four five
six              3
`)
}

func TestNearestIgnoresCaseOnBothSides(t *testing.T) {
	for typed, wanted := range map[string]string{"acme": "ACME", "HISTORIA": "history", "unlike": ""} {
		testkit.Equal(t, typed, text.Nearest(typed, []string{"ACME", "history"}), wanted)
	}
}

func TestMarkdown(t *testing.T) {
	testkit.Equal(t, "escaped", text.Markdown("tool_drift _a_ [b](c) <d>|\n"), `tool_drift \_a\_ \[b\](c) &lt;d&gt;\|\\n`)
}
