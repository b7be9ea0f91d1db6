package site

import "slices"

// whole is a count, and the shares that add up to it.
type whole struct {
	Name   string
	Total  int
	Shares []share
}

type share struct {
	Name, Meaning string
	N             int
}

// Statuses says what became of the predictions.
func (h home) Statuses() []share {
	c := h.Coverage
	return []share{
		{"scored", "a later observation came in time", c.Scored},
		{"open", "the window has not closed", c.Open},
		{"unscored", "no observation came in time; never counted as right", c.Unscored},
		{"superseded", "a better word on the subject came first", c.Superseded},
		{"ambiguous", "the same moment had two states", c.Ambiguous},
	}
}

// Predictions is all that were frozen, by status.
func (h home) Predictions() whole { return whole{"Predictions", h.Coverage.Predictions, h.Statuses()} }

// Batches is all that were listed or offered. It is nil where there are none, or the owner made them and all is well.
func (h home) Batches() *whole {
	c := h.Coverage
	total, predicted := c.VerifiedBatches+c.MissingBatches+c.RefusedBatches, c.VerifiedBatches-c.WaitingBatches
	if total == 0 || h.IsObserved && predicted == total {
		return nil
	}
	return &whole{"Batches of observations", total, []share{
		{"predicted", "verified, and taken by a run", predicted},
		{"waiting", "verified, and not yet in a run", c.WaitingBatches},
		{"missing", "listed, but no source had them", c.MissingBatches},
		{"refused", "failed verification", c.RefusedBatches},
	}}
}

// controlResult is a result of either control, in a visitor's words.
type controlResult struct{ Key, Name, Meaning string }

var controlResults = []controlResult{
	{"rejected", "Tampering caught", "One digit was changed in a copy, and verification refused the copy. This is the good result."},
	{"not_rejected", "Tampering missed", "Verification accepted the changed copy. This is a fault in Almanac."},
	{"can_fail", "Could have differed", "The state follows from the observation’s own evidence, and altered evidence gives another. This is the good result."},
	{"scheduled", "Needs more evidence", "The state rests on something that the observation does not hold, such as a key or a live reading."},
	{"mirror_gap", "Not derived", "Almanac has no rule that gives this state from the evidence. That is Almanac’s gap."},
	{"not_applicable", "No check ran", "The state itself says that nothing could be checked."},
}

// controlTable is the control tally, with a row for each kind and a column for each result that occurs.
type controlTable struct {
	Results []controlResult
	Rows    []controlRow
}

type controlRow struct {
	Kind   string
	Counts map[string]int
}

// ControlTable is nil if no control applies.
func (h home) ControlTable() *controlTable {
	var table controlTable
	occurs := map[string]bool{}
	for _, tally := range h.Controls {
		// Only a publisher's state can say that no check ran. Elsewhere the result means that there is no such control.
		if tally.Result == "not_applicable" && (h.IsObserved || tally.Control != "negative_control") {
			continue
		}
		if len(table.Rows) == 0 || table.Rows[len(table.Rows)-1].Kind != tally.Kind {
			table.Rows = append(table.Rows, controlRow{tally.Kind, map[string]int{}})
		}
		table.Rows[len(table.Rows)-1].Counts[tally.Result] += tally.N
		occurs[tally.Result] = true
	}
	if len(table.Rows) == 0 {
		return nil
	}
	table.Results = slices.DeleteFunc(slices.Clone(controlResults), func(r controlResult) bool { return !occurs[r.Key] })
	return &table
}
