package site

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"almanac/internal/manifest"
	"almanac/internal/release"
	"almanac/schema"
	"almanac/sql"
)

// MadeBy names this release in a manifest. It ends in a hash of the templates and queries, since builds between two releases share a version.
var MadeBy = sync.OnceValue(func() string {
	hash := sha256.New()
	fmt.Fprint(hash, sql.Digest(), sql.Query("site/summary"), sql.Query("site/volume"), sql.Query("site/volumes"), schema.ExportViews(&manifest.Manifest{}))
	names, _ := fs.Glob(files, "templates/*") // the pattern is valid
	for _, name := range names {
		template, _ := files.ReadFile(name) // it was just listed
		hash.Write(template)
	}
	return fmt.Sprintf("almanac %s (%.6x)", release.Version, hash.Sum(nil))
})

// countBatches takes the counts from the manifest's lists, so that a reader of the export can too.
func (c *Coverage) countBatches(m *manifest.Manifest) {
	c.MissingBatches, c.RefusedBatches, c.CarriedBatches = len(m.MissingBatches), len(m.RefusedBatches), len(m.CarriedBatches)
	c.WaitingBatches, c.WithheldBatches, c.VerifiedBatches = len(m.WaitingBatches), len(m.WithheldBatches), len(m.WaitingBatches)
	for _, run := range m.Runs {
		c.VerifiedBatches += len(run.Batches)
	}
}

// TakeWithheld copies from stated the figures that rest on the names and times of withheld subjects, and names them.
// hasScores says whether any such subject made or scored a prediction that was scored.
func (s *Summary) TakeWithheld(stated *Summary, hasScores bool) (names []string) {
	s.NewestObservation = stated.NewestObservation
	if names = []string{"newest_observation_at"}; !hasScores {
		return names
	}
	s.ByHindcast = slices.DeleteFunc(slices.Clone(stated.ByHindcast), func(p Part) bool { return p.IsHindcast == nil })
	s.Coverage.Hindcasts = stated.Coverage.Hindcasts
	for i := range min(len(s.Comparisons), len(stated.Comparisons)) {
		ours, theirs := &s.Comparisons[i], stated.Comparisons[i]
		ours.Low, ours.High, ours.Verdict = theirs.Low, theirs.High, theirs.Verdict
	}
	for i := range min(len(s.Scoreboard), len(stated.Scoreboard)) {
		s.Scoreboard[i].ShowsSkill = stated.Scoreboard[i].ShowsSkill
	}
	return append(names, "by_hindcast", "coverage.hindcasts", "comparisons[].ci_low", "comparisons[].ci_high", "comparisons[].verdict", "scoreboard[].shows_skill")
}
