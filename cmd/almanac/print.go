package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	pretty "github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"

	"almanac/exports/scorepage"
	"almanac/internal/progress"
	"almanac/internal/text"
)

// page collects a report for a person. Whatever is put on it stays text.
type page struct {
	strings.Builder
	// width is the terminal's, or 0 for a pipe.
	width int
	// blocks has its lines, paragraphs and tables again, for a document.
	blocks []scorepage.Block
}

// linef adds a line.
func (p *page) linef(format string, args ...any) {
	line := text.Clean(fmt.Sprintf(format, args...))
	p.blocks = append(p.blocks, scorepage.Block{Paragraph: line})
	p.WriteString(line + "\n")
}

// prose adds a paragraph, folded to fit the terminal.
func (p *page) prose(paragraph string) {
	paragraph = text.Clean(paragraph)
	p.blocks = append(p.blocks, scorepage.Block{Paragraph: paragraph})
	if p.width == 0 {
		p.WriteString(paragraph + "\n")
		return
	}
	for line := range strings.SplitSeq(pretty.WrapSoft(paragraph, min(p.width, 100)), "\n") {
		p.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}

// field adds a labelled line.
func (p *page) field(label, format string, args ...any) {
	p.linef("%-14s %s", label, fmt.Sprintf(format, args...))
}

func (p *page) blank() { p.WriteString("\n") }

func (p *page) table(t text.Table) {
	p.blocks = append(p.blocks, scorepage.Block{Table: &t})
	p.WriteString(t.Render(p.width))
}

// reportOr is report for the result of a call that may have failed.
func reportOr[T any](a *app, err error, result T, describe func(*page, T)) error {
	if err != nil {
		return err
	}
	return report(a, result, describe)
}

// report prints one result: as JSON with --json, and otherwise as describe words it.
func report[T any](a *app, result T, describe func(*page, T)) error {
	if a.json {
		return text.JSON(a.stdout, result)
	}
	p := page{width: terminalWidth(a.stdout)}
	describe(&p, result)
	_, err := io.WriteString(a.stdout, p.String())
	return err
}

// faultsIf gives the exit status of a finished check.
func faultsIf(found bool, err error) error {
	if err == nil && found {
		return errFaults
	}
	return err
}

// terminalWidth is 0 for anything but a terminal.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return cmp.Or(width, 80)
}

// notice tells the user something that is not part of the result.
func (a *app) notice(message string) {
	if !a.quiet {
		fmt.Fprintln(a.stderr, text.Clean(message))
	}
}

func (a *app) progress() progress.Display {
	if a.quiet || terminalWidth(a.stderr) == 0 {
		return progress.Display{}
	}
	return progress.Display{Terminal: a.stderr}
}
