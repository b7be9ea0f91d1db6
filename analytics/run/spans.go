package run

import (
	"strconv"

	"almanac/internal/manifest"
	"almanac/sql"
)

// A span is consecutive runs that are derived together. Planning its queries takes as long as deriving some 10,000 capsules, so it is as long as these bounds allow.
const (
	// spanCapsules keeps its memory small.
	spanCapsules = 250_000
	// spanMeetings bounds its capsules times its runs, since each prediction is tried against its subject's later capsules.
	spanMeetings = 10_000_000
	// A decayed sum doubles with each half-life of a span, and must stay within 128 bits. The shortest half-life of a track allows spanRuns.
	spanHalfLives = 64
	spanRuns      = 256
)

// firstSpan cuts a span from the front of runs, whose definitions must be bound.
func (p *Pass) firstSpan(runs []manifest.Run) []manifest.Run {
	most, capsules := spanRuns, 0
	if p.panel != nil {
		most = p.panel.mostRuns
	}
	for i, run := range runs {
		capsules += run.Capsules()
		isFull := i == most || capsules > spanCapsules || capsules*(i+1) > spanMeetings
		if i > 0 && (isFull || run.DefinitionSet != runs[0].DefinitionSet || run.ID == p.startsSpan) {
			return runs[:i]
		}
	}
	return runs
}

// mostRuns is the longest span over which a predictor's counts stay exact.
func mostRuns(calls []sql.Call) int {
	most := spanRuns
	for _, call := range calls {
		if halfLife, err := strconv.Atoi(call.HalfLife); err == nil { // NULL does not decay
			most = min(most, spanHalfLives*halfLife)
		}
	}
	return most
}
