package definitions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"almanac/schema"
	"almanac/sql"
)

// reference is the family that skill is measured against.
const reference = "kind-base-rate"

// Scheduled says what Publish or Retire did.
type Scheduled struct {
	Predictor string `json:"predictor"`
	// Schedule is the version of the schedule of publication that holds from the next run on.
	Schedule string `json:"schedule"`
	// IsNew is false if it was so already.
	IsNew bool `json:"is_new"`
}

// Publish makes reactions carry a predictor from the next run on, and its family's later versions after it.
// One that was retired runs again. Like Add, it makes its own transaction.
func Publish(ctx context.Context, db *schema.DB, name string) (Scheduled, error) {
	return reschedule(ctx, db, name, func(s *sql.Schedule, d sql.Definition) {
		s.Turns = []sql.Turn{{Family: d.Family()}}
		s.Retired = slices.DeleteFunc(s.Retired, func(retired string) bool { return retired == d.Name })
	})
}

// Retire stops computing a predictor from the next run on. What it froze is still scored.
func Retire(ctx context.Context, db *schema.DB, name string) (Scheduled, error) {
	last, err := schema.One[time.Time](ctx, db, "SELECT max(cutoff) FROM store.runs")
	if err != nil {
		return Scheduled{}, err
	}
	return reschedule(ctx, db, name, func(s *sql.Schedule, d sql.Definition) {
		if !slices.Contains(s.Retired, d.Name) {
			s.Retired, s.Turns = append(s.Retired, d.Name), s.From(last)
			s.Turns[0].Since = time.Time{}
		}
	})
}

// reschedule adds a version of the schedule. As a definition, it is recorded by runs, exported and replayed like any other.
func reschedule(ctx context.Context, db *schema.DB, name string, change func(*sql.Schedule, sql.Definition)) (Scheduled, error) {
	catalog, err := db.Definitions(ctx)
	if err != nil {
		return Scheduled{}, err
	}
	family, _, _ := strings.Cut(name, "/")
	d, latest, schedule := catalog.Latest(family), catalog.Latest(sql.ScheduleFamily), catalog.Schedule()
	switch {
	case d.Role != sql.Predictor:
		return Scheduled{}, &RefusedError{name, fmt.Errorf("wanted a predictor: one of %s", strings.Join(catalog.Of(sql.Predictor).Names(), ", "))}
	case name != family && name != d.Name:
		return Scheduled{}, &RefusedError{name, fmt.Errorf("runs use only the highest version of a family, which is %s", d.Name)}
	}
	change(&schedule, d)
	if sql.Logic(schedule.Text()) == sql.Logic(latest.Text) {
		return Scheduled{Predictor: d.Name, Schedule: latest.Name}, nil
	}
	if err := checkSchedule(catalog, schedule.Text()); err != nil {
		return Scheduled{}, &RefusedError{name, err}
	}
	version, _ := strconv.Atoi(strings.Split(strings.TrimPrefix(latest.Name, sql.ScheduleFamily+"/"), ".")[0]) // a version is digits
	added, err := Add(ctx, db, fmt.Sprint(sql.ScheduleFamily, "/", version+1), schedule.Text())
	return Scheduled{Predictor: d.Name, Schedule: added.Name, IsNew: true}, err
}

// checkSchedule requires that every run has the reference, and the predictor that it publishes.
func checkSchedule(catalog sql.Catalog, text string) error {
	schedule, isSound := sql.ScheduleOf(text)
	if !isSound {
		return errors.New("wanted a schedule as `almanac definitions publish` and `retire` write it")
	}
	if slices.Contains(schedule.Retired, catalog.Latest(reference).Name) {
		return errors.New("skill is measured against " + reference + ", so every run needs it")
	}
	for _, turn := range schedule.Turns {
		switch d := catalog.Latest(turn.Family); {
		case d.Role != sql.Predictor:
			return fmt.Errorf("found no predictor %s to publish", turn.Family)
		case slices.Contains(schedule.Retired, d.Name):
			return fmt.Errorf("%s is to be published; first choose another with `almanac definitions publish`", d.Name)
		}
	}
	return nil
}
