// Package chart draws scores for a web page. A chart needs no script, its text keeps
// its size at any width, and its values can be read by pointer, touch, keyboard and screen reader.
package chart

import (
	_ "embed"
	"fmt"
	"html/template"
	"strings"
)

//go:embed chart.css
var styles string

// CSS styles the charts. The page defines the colours --accent, --soft and --rule.
func CSS() template.CSS { return template.CSS(styles) }

//go:embed chart.html
var markup string

var figure = template.Must(template.New("chart").Funcs(template.FuncMap{
	"percent": func(share float64) string { return fmt.Sprintf("%.1f", 100*share) },
}).Parse(markup))

// Chart is one figure. Every position is a share of its axis, from the left or from the bottom.
type Chart struct {
	Title, XLabel  string
	XTicks, YTicks []tick
	// Line is the series, and Reference what it is judged against.
	Line, Reference line
	// Columns name the cells of each mark.
	Columns []string
	Marks   []mark
	// LineCells are the values of a line that does not pass through the marks.
	LineCells [][]string
}

type tick struct {
	At    float64
	Label string
}

// Down is the tick's place from the top, which is how SVG measures.
func (t tick) Down() float64 { return 1 - t.At }

type line struct{ Name, Points string }

func (l *line) add(x, y float64) { l.Points += fmt.Sprintf("%.1f,%.1f ", 100*x, 100*(1-y)) }

// mark is a dot, and the strip of the chart that selects it.
type mark struct {
	X, Y, Left, Width float64
	// Size is the dot's diameter in pixels.
	Size  int
	Cells []string
}

// HTML is the chart, with its legend and a table of its values.
func (c Chart) HTML() (template.HTML, error) {
	// Each strip reaches half way to its neighbours, so that a touch anywhere finds the nearest mark.
	left := 0.0
	for i := range c.Marks {
		right := 1.0
		if i+1 < len(c.Marks) {
			right = (c.Marks[i].X + c.Marks[i+1].X) / 2
		}
		c.Marks[i].Left, c.Marks[i].Width = left, right-left
		left = right
	}
	var page strings.Builder
	err := figure.Execute(&page, c)
	return template.HTML(page.String()), err
}
