package sql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// ScheduleFamily is the definition that holds the Schedule.
const ScheduleFamily = "publication-schedule"

// Schedule says which predictors are published and which are retired.
type Schedule struct {
	// Turns are in order of time, and the first has the zero time.
	Turns []Turn
	// Retired are names with their versions, so that a later version runs again.
	Retired []string
}

// Turn is a family that is published from a cutoff on, in whichever version a run has.
type Turn struct {
	Family string
	Since  time.Time
}

// Text is the definition that holds the schedule.
func (s Schedule) Text() string {
	var rows []string
	for _, turn := range s.Turns {
		rows = append(rows, fmt.Sprintf("('%s', 'published', '%s')", turn.Family, turn.Since.Format(time.RFC3339)))
	}
	for _, name := range s.Retired {
		rows = append(rows, fmt.Sprintf("('%s', 'retired', NULL)", name))
	}
	return "-- Which predictor is published from which cutoff on, and which are retired.\n" +
		"SELECT predictor, status, since::TIMESTAMPTZ AS since FROM (VALUES\n    " + strings.Join(rows, ",\n    ") + "\n) AS schedule (predictor, status, since);\n"
}

var scheduleRow = regexp.MustCompile(`\('([a-z0-9_./-]+)', '(published|retired)', '?([\w:-]+)'?\)`)

// ScheduleOf reads a schedule. It is sound only if the text has the logic that Text gives it, so no other SQL can pass for one.
func ScheduleOf(text string) (s Schedule, isSound bool) {
	for _, row := range scheduleRow.FindAllStringSubmatch(Logic(text), -1) {
		if since, err := time.Parse(time.RFC3339, row[3]); err == nil {
			s.Turns = append(s.Turns, Turn{row[1], since})
		} else {
			s.Retired = append(s.Retired, row[1])
		}
	}
	isOrdered := len(s.Turns) > 0 && s.Turns[0].Since.IsZero()
	for i := 1; i < len(s.Turns); i++ {
		isOrdered = isOrdered && s.Turns[i].Since.After(s.Turns[i-1].Since)
	}
	return s, isOrdered && Logic(s.Text()) == Logic(text)
}

// From is the turns that a cutoff or a later one can fall in.
func (s Schedule) From(cutoff time.Time) []Turn {
	turns := slices.Clone(s.Turns)
	for len(turns) > 1 && !turns[1].Since.After(cutoff) {
		turns = turns[1:]
	}
	return turns
}

// Schedule is the latest schedule of the catalog.
func (c Catalog) Schedule() Schedule {
	schedule, _ := ScheduleOf(c.Latest(ScheduleFamily).Text) // it was checked when it was stored
	return schedule
}
