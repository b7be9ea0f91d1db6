package days

import (
	"context"
	"errors"
	"fmt"

	"almanac/schema"
	"almanac/sql"
)

// The views that are made again: the first list over the bounds, and the second over a stretch's tables.
var (
	boundedViews = []string{"known_outcomes", "known_forecasts", "known_statuses", "known_results", "known_controls"}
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
	return w.bounded.Exec(ctx, stretch{{}}.choosing(0, 1)+sql.Query("days/bounds")+creating(boundedViews)+`
		CREATE VIEW bounded_forecasts AS FROM store.known_forecasts;
		CREATE VIEW bounded_statuses AS FROM store.known_statuses;
		CREATE VIEW bounded_results AS FROM store.known_results`)
}

// atDesk gives work a desk: a connection in which the warehouse's public views give one stretch's rows. They
// are the same statements, made again over tables that are cut down to it. Desks are used again, since making one is slow.
func (w *Writer) atDesk(ctx context.Context, s stretch, work func(*schema.DB) error) (err error) {
	var at *schema.DB
	statements := s.choosing(0, 1) + sql.Query("days/gather")
	select {
	case at = <-w.idle:
	default:
		if at, err = w.bounded.WithScratch(ctx, false); err != nil {
			return err
		}
		statements += creating(dayViews)
	}
	if err := at.Exec(ctx, statements+sql.Query("days/reactions")); err != nil {
		return errors.Join(fmt.Errorf("%s: %w", s, err), at.Close())
	}
	if s.isLarge() { // its tables would fill the memory that the next task needs
		return errors.Join(work(at), at.Close())
	}
	defer func() { w.idle <- at }()
	return work(at)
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
