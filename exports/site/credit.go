package site

import (
	"slices"
	"strings"

	"almanac/internal/manifest"
	"almanac/internal/wire"
)

// credit sets whose data this is. An observed history says only what its owner has said.
func (s *Summary) credit(m *manifest.Manifest) {
	s.IsObserved, s.Title, s.License, s.Credit = m.IsObserved, "", "cc-by-4.0", ""
	switch {
	case m.IsObserved:
		s.Title, s.License, s.Credit = m.Dataset.Title, m.Dataset.License, m.Dataset.Credit
	case m.Publisher == wire.Publisher(wire.BoardKey.ID):
		s.Credit = "The capsules are by Council of AI (CSOAI Ltd), https://councilof.ai"
	case m.Publisher != "":
		s.Credit = "The capsules are signed by " + m.Publisher + ", in the format of Council of AI (https://councilof.ai)"
	}
}

// Terms is a sentence on the licence.
func (s *Summary) Terms() string {
	if s.License == "" {
		return "No licence is stated for this data."
	}
	return "Data under the licence " + strings.ToUpper(s.License) + "."
}

// hubLicenses are the Hub's ids of the licences that data is commonly under.
var hubLicenses = strings.Fields(`
	cc0-1.0 cc-by-2.0 cc-by-3.0 cc-by-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nd-4.0
	cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0 odbl odc-by pddl c-uda etalab-2.0
	cdla-sharing-1.0 cdla-permissive-1.0 cdla-permissive-2.0 mit apache-2.0 bsd-2-clause bsd-3-clause isc
	mpl-2.0 gpl-2.0 gpl-3.0 lgpl-2.1 lgpl-3.0 agpl-3.0 unlicense`)

// hubLicense is a licence's id on the Hub, which refuses a card with one that it does not know.
func hubLicense(id string) string {
	// Some licences have one version, which the owner or the Hub's id leaves out.
	for _, spelling := range []string{id, id + "-1.0", strings.TrimSuffix(id, "-1.0")} {
		if slices.Contains(hubLicenses, spelling) {
			return spelling
		}
	}
	return "other"
}
