package site

import (
	"slices"
	"strings"

	"almanac/internal/text"
)

// Against is the published series compared with the latest version of the reference, on the warm predictions; nil if there are none.
func (s *Summary) Against() *Comparison {
	for _, c := range slices.Backward(s.Comparisons) {
		if c.A == published && strings.HasPrefix(c.B, reference) {
			return &c
		}
	}
	return nil
}

// verdict is one sentence on the skill of the published series, with what it rests on.
func (s *Summary) verdict() string {
	c := s.Against()
	switch {
	case s.Headline == nil && s.Coverage.Open == 0 && s.Coverage.Predictions > 0:
		return "Nothing was scored, so there is no figure for skill."
	case s.Headline == nil:
		return "Nothing has been scored yet, so there is no figure for skill."
	case c == nil:
		return "Too little has been scored to tell whether the published predictions have skill: none was made after its kind had 30 outcomes."
	}
	evidence := " (" + text.Count(s.Headline.NWarm, "warm prediction")
	if !slices.ContainsFunc(s.ByHindcast, func(part Part) bool { return !*part.IsHindcast && part.NWarm > 0 }) {
		evidence += ", all hindcasts"
	}
	evidence += ")"
	switch {
	case c.High == nil:
		return "Too little has been scored to tell whether the published predictions have skill" + evidence + "."
	case s.Headline.HasShownSkill():
		return "The published predictions show skill" + evidence + ": they beat the base rate of their kind by more than chance would explain, and any constant too."
	case c.Verdict == "better":
		return "The published predictions have shown no skill" + evidence + ": they beat the base rate of their kind, but a constant would have done as well."
	case c.Verdict == "worse":
		return "The published predictions show no skill" + evidence + ": they do worse than the base rate of their kind."
	}
	return "The published predictions have shown no skill beyond the base rate of their kind" + evidence + ": the difference is within chance."
}
