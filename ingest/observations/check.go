package observations

import (
	"context"
	"fmt"
	"time"

	"almanac/ingest/table"
	"almanac/schema"
	"almanac/sql"
)

// check refuses a file for its first bad row. Finding that row's line is slow, so the staged rows are asked first.
func (r *reader) check(ctx context.Context, t *table.Table, f fields, key uint64) error {
	latest := r.now.Add(24 * time.Hour)
	found, err := schema.One[struct {
		LacksSubject, LacksKind, LacksTime, IsAhead, IsLarge bool
		NRows, NSubjects                                     int
	}](ctx, r.db, sql.Query("observations/mistakes"), key, latest, maxRowBytes)
	const aTime = "a time such as 2026-10-01T08:00:00Z or a date such as 2026-10-01"
	switch {
	case err != nil:
		return err
	case found.LacksSubject:
		return t.Refuse(ctx, f.subjectColumn, f.subject+" IS NULL", "a subject")
	case found.LacksKind:
		return t.Refuse(ctx, f.kindColumn, f.kind+" IS NULL", "a kind")
	case found.LacksTime:
		return t.Refuse(ctx, f.timeColumn, fmt.Sprintf("(%s >= '1000-01-01') IS NOT TRUE", f.time), aTime)
	case !f.hasTimeColumn && found.NRows >= 2*found.NSubjects && found.NRows > 2:
		return fmt.Errorf("%s: found %d rows for %d subjects and no column observed_at, wanted a snapshot with a row a subject; name the column of times with --time",
			t.Name, found.NRows, found.NSubjects)
	case found.IsAhead && !f.hasTimeColumn:
		return fmt.Errorf("%s: found a time over a day ahead (%s), wanted one that has come", t.Name, r.report.Understood.Time)
	case found.IsAhead:
		return t.Refuse(ctx, f.timeColumn, fmt.Sprintf("epoch_us(%s) > %d", f.time, latest.UnixMicro()), "a time that is not over a day ahead")
	case found.IsLarge:
		return t.Refuse(ctx, f.subjectColumn, fmt.Sprintf("strlen(concat(%s, %s, %s, %s)) > %d", f.kind, f.subject, f.state, f.claim, maxRowBytes),
			fmt.Sprintf("a row of at most %d KiB", maxRowBytes>>10))
	}
	return nil
}

// enough is the number of rows, states or steps from which a column can show itself a measurement.
const enough = 20

// checkStates refuses a first reading whose states are a measurement: nothing could be predicted of them.
func (r *reader) checkStates(ctx context.Context) error {
	found, err := schema.One[struct{ NRows, NStates int }](ctx, r.db, `
		SELECT count(state) AS n_rows, count(DISTINCT state) AS n_states FROM incoming WHERE NOT EXISTS (FROM store.records WHERE adapter = ?)`, r.source.Adapter)
	isMeasurement := found.NRows >= enough && found.NStates*10 > found.NRows*9
	if !isMeasurement && found.NStates >= enough {
		isMeasurement, err = r.hasRestlessFigures(ctx)
	}
	if isMeasurement {
		return fmt.Errorf("%s: found %d different states in %d rows, which looks like a measurement; wanted a few states, such as UP and DOWN. "+
			"Name another column with --state, or sort the values into bands such as FAST and SLOW, and keep the figure with --keep", r.source.Address, found.NStates, found.NRows)
	}
	return err
}

// hasRestlessFigures finds a measurement that is rounded, and so repeats: its figure moves at nearly every reading, and
// both ways. A status code mostly stays as it was, and a version only rises.
func (r *reader) hasRestlessFigures(ctx context.Context) (bool, error) {
	found, err := schema.One[struct{ NFigures, NSteps, NChanges, NFalls int }](ctx, r.db, sql.Query("observations/steps"))
	return found.NFigures >= enough && found.NSteps >= enough && found.NChanges*10 > found.NSteps*9 && found.NFalls*4 > found.NSteps, err
}

// checkLayout refuses other columns, or another zone, under which a source's whole past would be signed a second time.
func (r *reader) checkLayout(ctx context.Context) error {
	if c := r.report.Counts; c.Unchanged > 0 || c.Disappeared < 2 || c.Late == 0 {
		return nil
	}
	last, err := Source{Address: r.source.Address}.recall(ctx, r.db)
	if err != nil || last.Layout.String() == r.source.Layout.String() {
		return err
	}
	return fmt.Errorf("%s: found that these flags make its %d earlier rows into other rows, and signed rows cannot be removed. "+
		"Start again with another --db; or, to keep both readings, first run `almanac observe --forget %[1]s`", r.source.Address, r.report.Disappeared)
}
