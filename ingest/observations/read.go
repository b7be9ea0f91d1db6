package observations

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"almanac/ingest/table"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

// DefaultKind is the kind of rows that are given none.
const DefaultKind = "observation"

// maxRowBytes keeps a capsule, with its text escaped, within the limit for capsules.
const maxRowBytes = 512 << 10

// Understood says where a source's fields were found.
type Understood struct {
	Subject []string `json:"subject"`
	State   []string `json:"state"`
	Time    string   `json:"time"`
	Kind    string   `json:"kind"`
	Kept    []string `json:"kept"`
	LeftOut []string `json:"left_out"`
}

// reader brings a source's files into the temporary table incoming.
type reader struct {
	db     *schema.DB
	source Source
	now    time.Time
	report *Report
	// isSnapshot is set once a file has taken its time from when it was written.
	isSnapshot bool
}

// read passes over each file that is as it was when it was last read whole.
func (r *reader) read(ctx context.Context, files []table.File) error {
	if err := r.db.Exec(ctx, sql.Query("observations/incoming")); err != nil {
		return err
	}
	if zone := r.source.Layout.Timezone; zone != "" && r.db.Exec(ctx, "SET SESSION TimeZone = "+schema.Literal(zone)) != nil {
		return fmt.Errorf("found the time zone %q, wanted one such as Europe/Berlin", zone)
	}
	last, err := schema.Set(ctx, r.db, "SELECT file_key || reading FROM observed.files WHERE adapter = ?", r.source.Adapter)
	if err != nil {
		return err
	}
	var offered []schema.Row
	for _, file := range files {
		hashed, err := schema.HashFile(file.Path)
		if err != nil {
			return err
		}
		name := wire.Sum([]byte(r.source.Adapter + file.Name))
		key, reading := binary.BigEndian.Uint64(name[:])>>1, wire.Sum([]byte(hashed.SHA256.String()+r.source.Layout.String())).String()
		// A snapshot that is written again is a new reading, even with the same bytes.
		dated := fmt.Sprint(reading, " ", file.Time.UnixMicro())
		if last[fmt.Sprint(key, reading)] || last[fmt.Sprint(key, dated)] {
			offered = append(offered, schema.Row{key, nil})
			continue
		}
		isSnapshot, err := r.readFile(ctx, file, key)
		if err != nil {
			return err
		}
		if isSnapshot {
			reading, r.isSnapshot = dated, true
		}
		offered = append(offered, schema.Row{key, reading})
	}
	if err := r.db.Append("temp.offered_files", offered); err != nil {
		return err
	}
	return r.db.Exec(ctx, "SET SESSION TimeZone = 'UTC'")
}

func (r *reader) readFile(ctx context.Context, file table.File, key uint64) (isSnapshot bool, err error) {
	t, err := r.source.Layout.Open(ctx, r.db, file.Path, file.Name)
	if err != nil {
		return false, err
	}
	defer t.Close()
	if t.IsText() {
		r.report.Readings = append(r.report.Readings, t.Reading)
	}
	f, err := r.findFields(ctx, t, file)
	if err != nil {
		return false, err
	}
	if err := r.db.Exec(ctx, fmt.Sprintf(sql.Query("observations/stage"), key, f.kind, f.subject, f.time, f.state, f.claim, t.Relation)); err != nil {
		return false, t.Explain(err)
	}
	return f.isSnapshot, r.check(ctx, t, f, key)
}

// fields are the expressions for a row's fields, and the columns to blame for each.
type fields struct {
	kind, subject, time, state, claim     string
	kindColumn, subjectColumn, timeColumn table.Column
	hasTimeColumn, isSnapshot             bool
}

func (r *reader) findFields(ctx context.Context, t *table.Table, file table.File) (f fields, err error) {
	layout, c := r.source.Layout, &columns{Table: t}
	subject, state, kept := c.all("--subject", layout.Subject, "subject"), c.all("--state", layout.State, "state"), c.all("--keep", layout.Keep)
	hasKindColumn := false
	if f.timeColumn, f.hasTimeColumn = c.optional("--time", layout.Time, "observed_at"); layout.Kind == "" {
		f.kindColumn, hasKindColumn = c.optional("--kind-column", layout.KindColumn, "kind")
	}
	if c.err != nil {
		advice := strings.Join(slices.Compact(c.flags), " and ")
		if !f.hasTimeColumn {
			advice += ", and any column of times with --time"
		}
		return f, fmt.Errorf("%w; name yours with %s", c.err, advice)
	}
	u := Understood{Subject: names(subject), State: names(state), Kept: names(kept), LeftOut: c.unused(), Kind: cmp.Or(layout.Kind, DefaultKind)}
	f.subject, f.subjectColumn, f.state, f.claim, f.kind = table.Joined(subject, table.Column.Text), subject[0], table.Joined(state, table.Column.Text), claimOf(kept), schema.Literal(u.Kind)
	if hasKindColumn {
		f.kind, u.Kind = f.kindColumn.Text(), "from the column "+f.kindColumn.Name
	}
	switch stated := dateInName(file.Name); {
	case f.hasTimeColumn:
		f.time, err = t.Time(ctx, f.timeColumn)
		u.Time = f.timeColumn.Name
	case stated != "":
		f.time, u.Time = schema.Literal(stated)+"::TIMESTAMPTZ", "the date in the file's or folder's name"
	case file.Time.IsZero():
		err = fmt.Errorf("%s: found no time: no column observed_at, no date in its name, and none from the Hub; name a column with --time", t.Name)
	default:
		f.time, f.isSnapshot = fmt.Sprintf("make_timestamptz(%d)", file.Time.UnixMicro()), true
		u.Time = "when the snapshot was written"
	}
	r.report.Understood = &u
	return f, err
}

// columns finds a table's columns, and keeps the first failure.
type columns struct {
	*table.Table
	used []table.Column
	err  error
	// flags are those of all the columns that were not found.
	flags []string
}

func (c *columns) all(flag string, given []string, usual ...string) (found []table.Column) {
	if len(given) == 0 {
		given = usual
	}
	for _, name := range given {
		column, err := c.Require(name)
		if err != nil {
			c.err, c.flags = cmp.Or(c.err, err), append(c.flags, flag)
		}
		found = append(found, column)
	}
	c.used = append(c.used, found...)
	return found
}

func (c *columns) optional(flag, given, usual string) (table.Column, bool) {
	if _, isThere, err := c.Find(usual); given == "" && !isThere && err == nil {
		return table.Column{}, false
	}
	return c.all(flag, nil, cmp.Or(given, usual))[0], true
}

func (c *columns) unused() []string {
	return names(slices.DeleteFunc(slices.Clone(c.Columns), func(column table.Column) bool {
		return column.Name == "" || slices.ContainsFunc(c.used, func(used table.Column) bool { return used.SQL == column.SQL })
	}))
}

func names(columns []table.Column) []string {
	all := make([]string, len(columns))
	for i, column := range columns {
		all[i] = column.Name
	}
	return all
}

// claimOf is a JSON object of the kept cells, by the names of their columns.
func claimOf(kept []table.Column) string {
	if len(kept) == 0 {
		return "NULL::VARCHAR"
	}
	var members []string
	for _, column := range slices.Compact(slices.SortedFunc(slices.Values(kept), func(a, b table.Column) int { return cmp.Compare(a.Name, b.Name) })) {
		members = append(members, schema.Literal(column.Name), column.Text())
	}
	return "json_object(" + strings.Join(members, ", ") + ")::VARCHAR"
}
