package site

import (
	"strings"
	"testing"

	"almanac/internal/manifest"
	"almanac/internal/testkit"
)

func TestTheCardSpeaksOfItsOwnData(t *testing.T) {
	observed := func(d manifest.Dataset) manifest.Manifest { return manifest.Manifest{IsObserved: true, Dataset: d} }
	for name, c := range map[string]struct {
		manifest       manifest.Manifest
		metadata, text string
	}{
		"the publisher's": {
			manifest.Manifest{Publisher: "did:web:csoai.org"},
			"license: cc-by-4.0\npretty_name: Almanac", "Data under the licence CC-BY-4.0. The capsules are by Council of AI (CSOAI Ltd), https://councilof.ai.",
		},
		"nothing said": {observed(manifest.Dataset{}), "pretty_name: Almanac", "No licence is stated for this data."},
		"all said": {
			observed(manifest.Dataset{Title: "Up: \"time\"\nlicense: mit", License: "odbl-1.0", Credit: "<b>Us</b>."}),
			"license: odbl\n" + `pretty_name: "Up: \"time\"\nlicense: mit"`, "Data under the licence ODBL-1.0. &lt;b&gt;Us&lt;/b&gt;.",
		},
		"a licence that the Hub lacks": {observed(manifest.Dataset{License: "ogl-3.0"}), "license: other\npretty_name: Almanac", "Data under the licence OGL-3.0."},
	} {
		var s Summary
		s.Complete(&c.manifest)
		pages, err := Pages(&s, &c.manifest)
		testkit.Check(t, err)
		between := func(from, to string) string {
			_, rest, _ := strings.Cut(string(pages[manifest.CardPath]), from)
			found, _, _ := strings.Cut(rest, to)
			return found
		}
		testkit.Equal(t, name, between("---\n", "\ntags:"), c.metadata)
		testkit.Equal(t, name, between("## Licence and credit\n\n", " The predictions and scores"), c.text)
	}
}
