package sql

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// CheckOriginals requires that definitions from format 1 still have the fingerprints that
// it gave them: of the whole text, comments included, and of each versioned name in it.
func CheckOriginals(originals Catalog) error {
	byIdentifier := namesOf(originals).versions
	for _, d := range originals {
		hashed := d.Text
		for _, word := range slices.Compact(slices.Sorted(slices.Values(Keywords(d.Text)))) {
			if isVersioned(word) && word != d.Identifier() {
				hashed += byIdentifier[word].Fingerprint + "\n"
			}
		}
		if found := fmt.Sprintf("%x", sha256.Sum256([]byte(hashed))); found != d.Fingerprint {
			return fmt.Errorf("the original definition %s was altered, or one that it needs is missing: found fingerprint %s, wanted %s", d.Name, found, d.Fingerprint)
		}
	}
	return nil
}

// rewritten are the rules from which format 2 derives all that format 1 did, for a run and for a trust cycle.
var rewritten = map[string][]string{
	"commitments/1":  {"commitments/2", "outcomes/2", "refusals/2", "next_runs/2", "publication-schedule/1"},
	"trust_market/1": {"trust_market/2"},
}

// Rebound gives the definitions that take the place of a set from format 1: its own predictors
// and kinds, and the earliest version of all else. An upgrade checks that they give the same rows.
func (c Catalog) Rebound(original Catalog) (Catalog, error) {
	var earliest, roots []string
	for _, d := range original {
		if roots = append(roots, rewritten[d.Name]...); d.Role == Predictor || d.Role == Kinds {
			roots = append(roots, d.Name)
		}
	}
	for _, d := range c {
		isEarlier := func(other Definition) bool { return other.Family() == d.Family() && CompareVersions(other, d) < 0 }
		if slices.Contains(roots, d.Name) || (d.Role == Rule || d.Role == Macro) && !slices.ContainsFunc(c, isEarlier) {
			earliest = append(earliest, d.Name)
		}
	}
	linked, err := c.Bind(append(earliest, roots...))
	return linked.WithNeeds(roots...), err
}
