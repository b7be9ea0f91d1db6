// Package scorepage writes a report on scores as a document to pass on: Markdown, or one HTML page that needs no other file.
package scorepage

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	"almanac/exports/site/chart"
	"almanac/internal/text"
)

// Page is a report. Whatever is put in it stays text.
type Page struct {
	Title  string
	Blocks []Block
	// Figures are left out of Markdown.
	Figures []Figure
}

// Block is a heading, a paragraph or a table.
type Block struct {
	Heading, Paragraph string
	Table              *text.Table
}

// Figure is one predictor's charts.
type Figure struct {
	Predictor string
	Charts    []chart.Chart
}

// Markdown writes the text and the tables.
func (p Page) Markdown(w io.Writer) error {
	parts := []string{"# " + text.Markdown(p.Title) + "\n"}
	for _, block := range p.Blocks {
		switch {
		case block.Table != nil:
			parts = append(parts, block.Table.Markdown())
		case block.Heading != "":
			parts = append(parts, "## "+text.Markdown(block.Heading)+"\n")
		default:
			parts = append(parts, text.Markdown(block.Paragraph)+"\n")
		}
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

//go:embed page.html
var markup string

var page = template.Must(template.New("page").Funcs(template.FuncMap{"chartStyles": chart.CSS, "clean": text.Clean, "isFigure": isFigure}).Parse(markup))

// isFigure says whether a column is set to the right.
func isFigure(t *text.Table, column int) bool {
	for _, row := range t.Rows {
		if strings.Trim(strings.ReplaceAll(row[column], " to ", ""), "0123456789.,%-inf∞") != "" {
			return false
		}
	}
	return true
}

// HTML writes all of it.
func (p Page) HTML(w io.Writer) error { return page.Execute(w, p) }
