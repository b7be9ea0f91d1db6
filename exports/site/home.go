package site

import (
	"cmp"
	"slices"

	"almanac/exports/site/lookup"
	"almanac/internal/manifest"
)

// home arranges a Summary for the pages.
type home struct {
	*Summary
	manifest *manifest.Manifest
}

// rival is a row of the headline comparison.
type rival struct {
	Score
	About string
	// Width is the bar's, in percent of the longest.
	Width float64
}

// Rivals are the published series and the baselines.
func (h home) Rivals() []rival {
	var rivals []rival
	longest := 0.0
	for _, row := range h.Scoreboard {
		if about := baselines[family(row.Predictor)]; about != "" || row.Predictor == published {
			rivals, longest = append(rivals, rival{Score: row, About: cmp.Or(about, "the predictions on this site")}), max(longest, row.Brier)
		}
	}
	for i := range rivals {
		rivals[i].Width = 100 * rivals[i].Brier / cmp.Or(longest, 1)
	}
	return rivals
}

// Timing is the scores of live predictions, or of hindcasts; nil if there are none.
func (h home) Timing(hindcast bool) *Part {
	for _, part := range h.ByHindcast {
		if part.IsHindcast != nil && *part.IsHindcast == hindcast {
			return &part
		}
	}
	return nil
}

// Name is what the site is called.
func (h home) Name() string { return cmp.Or(h.Title, "Almanac") }

// Volumes are where the subject page reads.
func (h home) Volumes() []lookup.Volume { return lookup.Volumes(h.manifest) }

// HasSubjects reports whether any subject is shown.
func (h home) HasSubjects() bool { return len(h.Volumes()) > 0 }

// HasSignedFiles reports whether the archive holds any.
func (h home) HasSignedFiles() bool { return h.manifest.HasSignedFiles() }

// FewChanges are those that the home page has room for.
func (h home) FewChanges() []Change { return h.LatestChanges[:min(3, len(h.LatestChanges))] }

// FewLikeliest are the open predictions that the home page has room for.
func (h home) FewLikeliest() []Prediction {
	return h.LikeliestChanges[:min(3, len(h.LikeliestChanges))]
}

// ExampleChange is the latest change whose subject has the shortest name; it is nil if there is none.
func (h home) ExampleChange() *Change {
	if len(h.LatestChanges) == 0 {
		return nil
	}
	shortest := slices.MinFunc(h.LatestChanges, func(a, b Change) int { return len(a.ID) - len(b.ID) })
	return &shortest
}

// LargestKind counts the capsules of the kind that has most; it is nil if there are none.
func (h home) LargestKind() (largest *Tally) {
	counts := map[string]int{}
	for _, tally := range h.Controls {
		// This control is counted for withheld capsules too.
		if tally.Control != "integrity_control" {
			continue
		}
		if counts[tally.Kind] += tally.N; largest == nil || counts[tally.Kind] > largest.N {
			largest = &Tally{Kind: tally.Kind, N: counts[tally.Kind]}
		}
	}
	return largest
}

// questions say what the publisher's kinds measure.
var questions = map[string]string{
	"measurement.contract_parity":            "whether an MCP server says the same of itself everywhere, and behaves so",
	"measurement.tool_drift":                 "whether an MCP server’s tools differ between two readings",
	"measurement.a2a_card_signature":         "whether the signature on an agent’s card verifies",
	"measurement.cross_runtime_reproduction": "whether a model’s results come out the same on another runtime",
	"measurement.cross_ledger_supply":        "what evidence there is for a token’s supply on a ledger",
	"measurement.self_parity":                "whether others’ listings of the publisher’s offerings agree with its own",
	"measurement.public_signal":              "whether a statistic could be read",
}

// Question is what observations of a kind ask, if that is known. An owner's kind may mean anything.
func (h home) Question(kind string) string {
	if h.IsObserved {
		return ""
	}
	return questions[kind]
}
