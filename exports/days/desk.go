package days

import (
	"context"
	"errors"
	"fmt"
	"time"

	"almanac/schema"
	"almanac/sql"
)

// The views that are made again: the first list over the bounds, and the second over a day's tables.
var (
	boundedViews = []string{"known_outcomes", "known_forecasts", "known_statuses", "known_controls"}
	dayViews     = []string{"reactions", "prediction_inputs", "predictions", "outcomes", "scores"}
)

func creating(names []string) (statements string) {
	for _, view := range sql.Views().Named(names...) {
		statements += view.SQL
	}
	return statements
}

// open makes the bounded views, which all desks share.
func (w *Writer) open(ctx context.Context) (err error) {
	if w.bounded, err = w.DB.WithScratch(ctx, false); err != nil {
		return err
	}
	return w.bounded.Exec(ctx, day{}.choosing(0, 1)+sql.Query("days/bounds")+creating(boundedViews)+"CREATE VIEW bounded_statuses AS FROM store.known_statuses")
}

// atDesk gives work a desk: a connection in which the warehouse's public views give one day's rows. They
// are the same statements, made again over tables that are cut down to that day. Desks are used again, since making one takes longer than a small day.
func (w *Writer) atDesk(ctx context.Context, d day, work func(*schema.DB) error) (err error) {
	var at *schema.DB
	select {
	case at = <-w.idle:
	default:
		if at, err = w.bounded.WithScratch(ctx, false); err != nil {
			return err
		}
		err = at.Exec(ctx, day{}.choosing(0, 1)+sql.Query("days/desk")+creating(dayViews))
	}
	defer func() { w.idle <- at }()
	if err != nil {
		return err
	}
	if err := at.Exec(ctx, d.choosing(0, 1)); err != nil {
		return err
	}
	return work(at)
}

// choosing sets a desk to the day, and to one of so many ranges of its capsules' ids.
func (d day) choosing(piece, pieces int64) string {
	return fmt.Sprintf(`
		SET VARIABLE as_of = make_timestamptz(%d);
		SET VARIABLE this_day = {
			day: DATE '%s', previous_cutoff: make_timestamptz(%d), recent_run: %d, first_run: %d, last_run: %d,
			first_key: %d, first_new_key: %d, last_key: %d, first_prefix: %d::UINTEGER, last_prefix: %d::UINTEGER};`,
		d.LastCutoff.UnixMicro(), d.LastCutoff.Format(time.DateOnly), d.PreviousCutoff.UnixMicro(), d.RecentRun, d.FirstRun, d.LastRun,
		d.FirstKey, d.FirstNewKey, d.LastKey, piece<<32/pieces, (piece+1)<<32/pieces-1)
}

// Close ends the desks.
func (w *Writer) Close() (err error) {
	for range len(w.idle) {
		err = errors.Join(err, (<-w.idle).Close())
	}
	if w.bounded != nil {
		err = errors.Join(err, w.bounded.Close())
	}
	return err
}
