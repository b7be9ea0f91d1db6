package site

import (
	"fmt"
	"slices"
	"strings"

	"almanac/internal/text"
	"almanac/schema"
)

// describeTables ends the card with the columns of each table that has files.
func describeTables(h home, tables []schema.View) (markdown []byte) {
	for _, table := range tables {
		if slices.ContainsFunc(h.Files, func(path string) bool { return strings.HasPrefix(path, "data/"+table.Name+"/") }) {
			markdown = fmt.Appendf(markdown, "\n### %s\n\n%s\n\n%s", table.Name, text.Markdown(table.Comment), table.Table().Markdown())
		}
	}
	return markdown
}
