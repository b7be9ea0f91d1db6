package site

import (
	"bytes"
	"slices"
	"strings"
	"text/template"

	"almanac/schema"
)

// card writes the dataset card.
func card(s *Summary, tables []schema.View) ([]byte, error) {
	// A config without files would break the loading of the others.
	configs := slices.DeleteFunc(slices.Clone(tables), func(table schema.View) bool {
		return !slices.ContainsFunc(s.Files, func(path string) bool { return strings.HasPrefix(path, "data/"+table.Name+"/") })
	})
	page, err := template.New("card.md").Funcs(formats).ParseFS(files, "templates/card.md")
	if err != nil {
		return nil, err
	}
	var card bytes.Buffer
	err = page.Execute(&card, struct {
		home
		Configs []schema.View
	}{home{s}, configs})
	return card.Bytes(), err
}
