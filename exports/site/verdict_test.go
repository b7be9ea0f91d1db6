package site

import (
	"testing"

	"almanac/internal/testkit"
	"almanac/schema"
)

func TestTheVerdictSaysWhatItRestsOn(t *testing.T) {
	verdict := func(showsSkill bool, liveAndWarm int) string {
		s := Summary{
			Headline:    &Score{Scores: schema.Scores{NWarm: 40, ShowsSkill: &showsSkill}},
			Comparisons: []Comparison{{Comparison: schema.Comparison{A: published, B: reference + "1", High: new(-0.1), Verdict: "better"}}},
			ByHindcast:  []Part{{IsHindcast: new(false), N: 9, NWarm: liveAndWarm}, {IsHindcast: new(true), NWarm: 40 - liveAndWarm}},
		}
		return s.verdict()
	}
	const beaten = ": they beat the base rate of their kind"
	testkit.Equal(t, "live", verdict(true, 1), "The published predictions show skill (40 warm predictions)"+beaten+" by more than chance would explain, and any constant too.")
	testkit.Equal(t, "a constant's, in hindsight", verdict(false, 0),
		"The published predictions have shown no skill (40 warm predictions, all hindcasts)"+beaten+", but a constant would have done as well.")
}
