package site

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"
)

// The parts of RFC 4287 that the feed uses. Its links are relative, since an export does not know its address.
type (
	atomFeed struct {
		XMLName  xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
		ID       string      `xml:"id"`
		Title    string      `xml:"title"`
		Subtitle string      `xml:"subtitle"`
		Updated  time.Time   `xml:"updated"`
		Author   string      `xml:"author>name"`
		Rights   string      `xml:"rights"`
		Links    []atomLink  `xml:"link"`
		Entries  []atomEntry `xml:"entry"`
	}
	atomEntry struct {
		ID      string    `xml:"id"`
		Title   string    `xml:"title"`
		Updated time.Time `xml:"updated"`
		Link    atomLink  `xml:"link"`
		Summary string    `xml:"summary"`
	}
	atomLink struct {
		Rel  string `xml:"rel,attr"`
		Href string `xml:"href,attr"`
	}
)

// feed is the latest changes, as Atom.
func (h home) feed() ([]byte, error) {
	feed := atomFeed{
		Title: "Changes · " + h.Name(), Subtitle: h.Notice, Updated: h.Cutoff.UTC(), Author: h.Name(),
		Rights: strings.TrimSpace(h.Terms() + " " + h.Credit),
		Links:  []atomLink{{"self", "feed.xml"}, {"alternate", "changes.html"}},
	}
	// The first commitment stays as a history grows, and no other history has it.
	if runs := h.manifest.Runs; len(runs) > 0 {
		feed.ID = "urn:almanac:history:" + runs[0].Commitment
	}
	if h.IsSynthetic {
		feed.Title += " (synthetic data)"
	}
	for _, c := range h.LatestChanges {
		name := brief(c.ID)
		if c.Facet != nil {
			name += " (" + brief(*c.Facet) + ")"
		}
		feed.Entries = append(feed.Entries, atomEntry{
			ID:      "urn:almanac:capsule:" + c.CapsuleID,
			Title:   fmt.Sprintf("%s: %s to %s", name, brief(c.From), brief(c.To)),
			Updated: c.ScoredAt.UTC(),
			Link:    atomLink{"alternate", "subject.html?id=" + c.TimelineID},
			Summary: fmt.Sprintf("%s, of the kind %s, was %s at %s and %s at %s. A change had been predicted at %s.",
				name, kindName(c.Kind), brief(c.From), moment(c.PreviousObservedAt), brief(c.To), moment(c.ObservedAt), chance(1-c.Probability)),
		})
	}
	document, err := xml.MarshalIndent(feed, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, document), err
}
