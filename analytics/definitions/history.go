package definitions

import (
	"context"
	"slices"
	"strings"
	"time"

	"almanac/schema"
)

// Period is consecutive runs that used the same versions.
type Period struct {
	FirstRunID  int       `json:"first_run_id"`
	LastRunID   int       `json:"last_run_id"`
	FirstCutoff time.Time `json:"first_cutoff"`
	LastCutoff  time.Time `json:"last_cutoff"`
	Uses        []string  `json:"uses"`
	Change
}

// Change is how the versions in use differ from those before.
type Change struct {
	Added   []string `json:"added"`
	Dropped []string `json:"dropped"`
}

// History is the periods so far, and what the next run will change in the SQL.
type History struct {
	Periods []Period `json:"periods"`
	Next    Change   `json:"next_run"`
}

// History gives the boundaries between the versions of one family, or of all if family is empty.
func (l Library) History(family string) (h History) {
	inFamily := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return family != "" && !strings.HasPrefix(name, family+"/") })
	}
	var before []string
	for _, period := range l.periods {
		period.Uses = inFamily(period.Uses)
		if last := len(h.Periods) - 1; last >= 0 && slices.Equal(period.Uses, before) {
			h.Periods[last].LastRunID, h.Periods[last].LastCutoff = period.LastRunID, period.LastCutoff
			continue
		}
		period.Change = change(before, period.Uses)
		h.Periods, before = append(h.Periods, period), period.Uses
	}
	controls := slices.DeleteFunc(slices.Clone(before), func(name string) bool {
		e, _ := l.Find(name)
		return e.Role != Control
	})
	h.Next = change(without(before, controls), inFamily(l.catalog.Current().Names()))
	return h
}

func change(before, after []string) Change {
	return Change{Added: without(after, before), Dropped: without(before, after)}
}

func without(names, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}

// readPeriods gives each run as a period of its own, after verifying the set that it recorded.
func readPeriods(ctx context.Context, db *schema.DB) ([]Period, error) {
	runs, err := db.Runs(ctx)
	if err != nil {
		return nil, err
	}
	periods, sets := make([]Period, len(runs)), map[string][]string{}
	for i, run := range runs {
		if sets[run.DefinitionSet] == nil {
			set, err := db.DefinitionSet(ctx, run.DefinitionSet)
			if err != nil {
				return nil, err
			}
			sets[run.DefinitionSet] = set.Recorded.Names()
		}
		periods[i] = Period{
			FirstRunID: run.ID, LastRunID: run.ID, FirstCutoff: run.Cutoff, LastCutoff: run.Cutoff,
			Uses: slices.Concat(sets[run.DefinitionSet], run.Controls),
		}
	}
	return periods, nil
}
