// Package site writes and serves the files that describe a whole export.
package site

import (
	"bytes"
	"embed"
	html "html/template"
	"slices"
	plain "text/template"

	"almanac/exports/folder"
	"almanac/internal/claims"
	"almanac/internal/manifest"
	"almanac/internal/text"
	"almanac/schema"
)

//go:embed templates
var files embed.FS

// Write writes latest.json, the claims, the card and the site.
func Write(w *folder.Writer, s *Summary, tables []schema.View) error {
	w.Manifest.Files, w.Manifest.MadeBy = w.Listed(), MadeBy()
	s.Complete(w.Manifest)
	var latest bytes.Buffer
	if err := text.JSON(&latest, s); err != nil {
		return err
	}
	// The pages get what a reader of the export gets, so that they cannot show anything else.
	s, err := Read(latest.Bytes())
	if err != nil {
		return err
	}
	pages, err := Files(s, w.Manifest)
	if err != nil {
		return err
	}
	pages[manifest.LatestPath] = latest.Bytes()
	pages[manifest.CardPath] = append(pages[manifest.CardPath], describeTables(home{s, w.Manifest}, tables)...)
	for path, data := range pages {
		if err := w.Write(path, data); err != nil {
			return err
		}
	}
	return nil
}

// Files is Pages, with the other files at the top of an export: the claims, the views and the headers.
func Files(s *Summary, m *manifest.Manifest) (map[string][]byte, error) {
	pages, err := Pages(s, m)
	if err != nil {
		return nil, err
	}
	pages["_headers"], pages[schema.ViewsPath] = headersFile(), []byte(schema.ExportViews(m))
	pages["claims.toml"], err = claims.Format(s.claims())
	return pages, err
}

// page is an HTML page, which its template is named for. Menu is its name in the header, if it has one.
type page struct{ Path, Title, Menu string }

// view is what a page's template is given.
type view struct {
	home
	Page page
}

func (h home) pages() []page {
	pages := []page{{"index.html", "", "Scores"}}
	if h.HasSubjects() {
		pages = append(pages, page{"changes.html", "Changes", "Changes"}, page{"subject.html", "Subjects", "Subjects"})
	}
	return append(pages, page{"method.html", "Method", "Method"}, page{"files.html", "Files", "Files"}, page{"404.html", "No such page", ""})
}

// Menu is the pages that the header names.
func (h home) Menu() []page {
	return slices.DeleteFunc(h.pages(), func(p page) bool { return p.Menu == "" })
}

// Pages gives the bytes of each page, its scripts, the feed and the card by path, as a pure function
// of latest.json and the manifest. An export's files equal them, except that the card
// goes on to describe the tables' columns.
func Pages(s *Summary, m *manifest.Manifest) (map[string][]byte, error) {
	h := home{s, m}
	site, err := html.New("").Funcs(formats).ParseFS(files, "templates/*.html", "templates/*.css")
	if err != nil {
		return nil, err
	}
	pages := map[string][]byte{}
	for _, p := range h.pages() {
		var markup bytes.Buffer
		if err := site.ExecuteTemplate(&markup, p.Path, view{h, p}); err != nil {
			return nil, err
		}
		pages[p.Path] = markup.Bytes()
	}
	scripts := []string{"address.js"}
	if h.HasSubjects() {
		scripts = append(scripts, "subject.js")
		if pages["feed.xml"], err = h.feed(); err != nil {
			return nil, err
		}
	}
	for _, name := range scripts {
		if pages[name], err = files.ReadFile("templates/" + name); err != nil {
			return nil, err
		}
	}
	card, err := plain.New("card.md").Funcs(formats).ParseFS(files, "templates/card.md")
	if err != nil {
		return nil, err
	}
	var markdown bytes.Buffer
	err = card.Execute(&markdown, h)
	pages[manifest.CardPath] = markdown.Bytes()
	return pages, err
}
