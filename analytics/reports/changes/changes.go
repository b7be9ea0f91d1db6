// Package changes lists which subjects changed state and in which fields, and which are likeliest to change next.
package changes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"almanac/schema"
	"almanac/sql"
)

// Selection narrows a list. Its zero value takes every subject.
type Selection struct {
	Kind string
	// Glob is a subject's id, or a pattern with *, ? and [...].
	Glob string
	// Limit is the most to list; 0 lists all.
	Limit int
}

// Subject is what a timeline is about.
type Subject struct {
	TimelineID string  `json:"timeline_id"`
	Kind       string  `json:"kind"`
	SubjectID  string  `json:"subject_id"`
	Facet      *string `json:"facet"`
}

// Change is a row of state_changes.
type Change struct {
	Subject
	FromState          string    `json:"from_state"`
	ToState            string    `json:"to_state"`
	PreviousObservedAt time.Time `json:"previous_observed_at"`
	ObservedAt         time.Time `json:"observed_at"`
	// Cutoff is when it arrived, and zero while it waits for a run.
	Cutoff time.Time `json:"cutoff,omitzero"`
	// Probability is what had been published for FromState's staying.
	Probability       *float64 `json:"probability"`
	PreviousCapsuleID string   `json:"previous_capsule_id"`
	CapsuleID         string   `json:"capsule_id"`
	// Fields leave out the id, the time and the state, which are above.
	Fields []Field `json:"fields"`
}

// Field is a row of capsule_diff: two values as JSON text, nil where the field is absent.
type Field struct {
	Path     string  `json:"path"`
	OldValue *string `json:"old_value"`
	NewValue *string `json:"new_value"`
}

// Report is the changes that arrived from one time on, the most surprising first.
type Report struct {
	Since time.Time `json:"since,omitzero"`
	// NextSince is the Since that lists just the changes which arrive after these.
	NextSince time.Time `json:"next_since,omitzero"`
	// Total counts those past the limit too.
	Total   int      `json:"n_changes"`
	Changes []Change `json:"changes"`
	// WaitingBatches are those whose changes no run has brought yet.
	WaitingBatches int `json:"waiting_batches"`
}

// Since lists the changes that arrived at or after a time. The zero time means the start of the latest run's day.
func Since(ctx context.Context, db *schema.DB, since time.Time, of Selection) (Report, error) {
	if err := of.check(ctx, db); err != nil {
		return Report{}, err
	}
	r, err := schema.One[Report](ctx, db, sql.Query("changes/period"), schema.Null(since))
	if err != nil {
		return r, err
	}
	type counted struct {
		Change
		Total int
	}
	rows, err := schema.Rows[counted](ctx, db, sql.Query("changes/arrived"), of.Kind, of.Glob, schema.Null(int64(of.Limit)), r.Since)
	if err != nil {
		return r, err
	}
	for _, row := range rows {
		r.Changes, r.Total = append(r.Changes, row.Change), row.Total
	}
	return r, addFields(ctx, db, r.Changes)
}

// To gives the change that a capsule shows, or nil if it shows none.
func To(ctx context.Context, db *schema.DB, timelineID, capsuleID string) (*Change, error) {
	found, err := schema.Rows[Change](ctx, db, "SELECT * EXCLUDE (day) FROM state_changes WHERE timeline_id = ? AND capsule_id = ?", timelineID, capsuleID)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	if err := addFields(ctx, db, found); err != nil {
		return nil, err
	}
	return &found[0], nil
}

// diffsAtOnce bounds the bodies that the engine holds.
const diffsAtOnce = 2000

func addFields(ctx context.Context, db *schema.DB, changes []Change) error {
	type placed struct {
		Field
		Place int
	}
	for some := range slices.Chunk(changes, diffsAtOnce) {
		var oldIDs, newIDs []string
		for _, c := range some {
			oldIDs, newIDs = append(oldIDs, c.PreviousCapsuleID), append(newIDs, c.CapsuleID)
		}
		err := schema.Each(ctx, db, sql.Query("changes/fields"), []any{oldIDs, newIDs}, func(f placed) error {
			some[f.Place].Fields = append(some[f.Place].Fields, f.Field)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Outlook is the open predictions, the likeliest to change first.
type Outlook struct {
	// Total counts those past the limit too.
	Total    int        `json:"n_open"`
	Subjects []Prospect `json:"subjects"`
}

// Prospect is a row of subjects with an open prediction.
type Prospect struct {
	Subject
	State    string    `json:"state"`
	Since    time.Time `json:"since"`
	NChanges int       `json:"n_changes"`
	// Probability is that of State's staying.
	Probability float64   `json:"probability"`
	ClosesAt    time.Time `json:"closes_at"`
}

// Next lists the subjects that are likeliest to change.
func Next(ctx context.Context, db *schema.DB, of Selection) (o Outlook, err error) {
	if err := of.check(ctx, db); err != nil {
		return o, err
	}
	type counted struct {
		Prospect
		Total int
	}
	rows, err := schema.Rows[counted](ctx, db, sql.Query("changes/next"), of.Kind, of.Glob, schema.Null(int64(of.Limit)))
	for _, row := range rows {
		o.Subjects, o.Total = append(o.Subjects, row.Prospect), row.Total
	}
	return o, err
}

// check refuses a selection of nothing, since a misspelt alert would stay silent for ever.
func (s Selection) check(ctx context.Context, db *schema.DB) error {
	if s.Kind == "" && s.Glob == "" {
		return nil
	}
	known, err := schema.One[struct {
		Kinds    []string
		HasMatch bool
	}](ctx, db, sql.Query("changes/selection"), s.Kind, s.Glob)
	switch {
	case err != nil || known.HasMatch:
		return err
	case len(known.Kinds) == 0:
		return errors.New("no run has seen a subject yet; `almanac run` makes the runs that are due")
	case s.Kind != "" && !slices.Contains(known.Kinds, s.Kind):
		return fmt.Errorf("found the kind %q, wanted one of %s", s.Kind, strings.Join(known.Kinds, ", "))
	}
	return fmt.Errorf("no subject matches %q; the pattern must match a whole id, so put * around a part of one", s.Glob)
}
