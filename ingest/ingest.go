// Package ingest turns signed files into verified rows.
//
// gather.go has the sources bring their files to disk. documents.go verifies and stores
// the documents, batches.go the capsules, and chain.go checks the indexes against both.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"almanac/ingest/source"
	"almanac/internal/progress"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

// Remote says how to reach sources that are not on this machine.
type Remote = source.Remote

// Options say what to load and whom to trust.
type Options struct {
	Sources []string
	// Keys are trusted besides those that the warehouse remembers.
	Keys wire.Keys
	// ShowSubjects lets exports show these sources, wherever they come from.
	ShowSubjects bool
	Remote       Remote
	// SourceTimeout is how long each remote source may take. Zero means DefaultSourceTimeout.
	SourceTimeout time.Duration
	Progress      progress.Display
}

// Report says what one ingest did.
type Report struct {
	Indexes  int `json:"new_indexes"`
	Batches  int `json:"new_batches"`
	Capsules int `json:"new_capsules"`
	// Held counts the batches that were offered and verified already.
	Held int `json:"batches_already_held"`
	// Shown counts the held batches whose subjects are shown from now on.
	Shown int `json:"batches_newly_shown"`
	// Missing counts the batches of the whole warehouse that no source has had.
	Missing  int       `json:"missing_batches"`
	Refusals []Refusal `json:"refusals"`
	// Failures has a message for each source that failed.
	Failures []string `json:"failed_sources,omitzero"`
}

// Refusal is one fault in a source.
type Refusal struct {
	wire.Fault
	BatchRoot wire.Hash `json:"batch_root,omitzero"`
	// IsNew is false when an earlier ingest refused the same bytes for the same cause.
	IsNew bool `json:"is_new"`
	// IsKept is set if the warehouse holds the refused files.
	IsKept bool `json:"is_kept,omitzero"`
	// IsKeptIndex marks a signed index that disagrees with its batches or neighbours. It is loaded all the same.
	IsKeptIndex bool `json:"index_is_kept,omitzero"`
}

// HasNewRefusals reports whether someone should look at the report.
func (r Report) HasNewRefusals() bool {
	return slices.ContainsFunc(r.Refusals, func(r Refusal) bool { return r.IsNew })
}

// HasChanged reports whether the ingest stored anything.
func (r Report) HasChanged() bool { return r.Indexes+r.Batches+r.Shown > 0 || r.HasNewRefusals() }

// after adds what an earlier attempt at the same sources had done before it stopped.
func (r Report) after(earlier Report) Report {
	r.Indexes, r.Batches, r.Capsules = r.Indexes+earlier.Indexes, r.Batches+earlier.Batches, r.Capsules+earlier.Capsules
	r.Held, r.Shown = max(0, r.Held-earlier.Batches), r.Shown+earlier.Shown
	repeated := func(again Refusal) bool {
		return slices.ContainsFunc(earlier.Refusals, func(first Refusal) bool { return first.Fault == again.Fault })
	}
	r.Refusals = slices.Insert(slices.DeleteFunc(r.Refusals, repeated), 0, earlier.Refusals...)
	return r
}

// Into verifies and stores what the sources hold, in a warehouse that it makes if there is none and anything came.
// The warehouse is free while it waits for the network. If only sources failed, the error is a *SourcesError.
func Into(ctx context.Context, warehouse schema.Options, o Options) (report Report, err error) {
	var held holdings
	var downloads string
	if slices.ContainsFunc(o.Sources, source.IsRemote) {
		var release func() error
		if downloads, release, err = claimDownloads(ctx, warehouse); err != nil {
			return report, err
		}
		defer func() { err = errors.Join(err, release()) }()
		held, err = schema.With(ctx, schema.Write, warehouse, func(db *schema.DB) (holdings, error) { return readHoldings(ctx, db) })
		if err != nil && !errors.Is(err, schema.ErrNoWarehouse) {
			return report, err
		}
	}
	err = o.gather(ctx, held, downloads, func(d delivery) error {
		if _, err := os.Stat(warehouse.Path); errors.Is(err, fs.ErrNotExist) && d.isUnanswered && len(d.Documents) == 0 {
			return nil
		}
		_, err := schema.With(ctx, schema.Create, warehouse, func(db *schema.DB) (Report, error) {
			l := &loader{db: db, Options: o}
			err := l.loadAndLog(ctx, d)
			report = l.report.after(report)
			return report, err
		})
		return err
	})
	return report, err
}

// claimDownloads gives the folder beside the warehouse in which downloads wait, to one job at a time.
func claimDownloads(ctx context.Context, warehouse schema.Options) (dir string, release func() error, err error) {
	dir = warehouse.Path + ".downloads"
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", nil, err
	}
	warehouse.Path = dir // for the message
	unlock, err := warehouse.Lock(ctx, dir+".lock")
	if err != nil {
		return "", nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", nil, errors.Join(err, unlock())
	}
	return dir, func() error {
		_ = os.Remove(dir) // it stays if anything waits in it
		return unlock()
	}, nil
}

// Ingest is Into for a warehouse that is open already. It resumes no download.
func Ingest(ctx context.Context, db *schema.DB, o Options) (Report, error) {
	held, err := readHoldings(ctx, db)
	if err != nil {
		return Report{}, err
	}
	l := &loader{db: db, Options: o}
	err = o.gather(ctx, held, "", func(d delivery) error { return l.loadAndLog(ctx, d) })
	return l.report, err
}

// Verify makes the same checks with no warehouse, and lists every fault.
// Capsules outside any batch have their ids checked.
func Verify(ctx context.Context, engine schema.Options, o Options) (report Report, looseCapsules int, err error) {
	db, err := schema.Ephemeral(ctx, engine)
	if err != nil {
		return report, 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	l := &loader{db: db, Options: o, checkOnly: true}
	err = o.gather(ctx, holdings{}, "", func(d delivery) error { return l.load(ctx, d) })
	return l.report, l.looseCapsules, err
}

// loader loads one delivery.
type loader struct {
	Options
	db *schema.DB
	// checkOnly stores no capsules and lists every fault of a batch.
	checkOnly bool
	scratch   string

	trusted wire.Keys
	held    holdings
	chain   chain
	// stored are the documents that this loader verified and stored.
	stored map[wire.Hash]*verdict
	// isLoading mirrors the warehouse's flag.
	isLoading bool
	// keptBytes counts the fleeting files that were refused and kept.
	keptBytes     int64
	report        Report
	looseCapsules int
}

func (l *loader) loadAndLog(ctx context.Context, d delivery) error {
	err := l.load(ctx, d)
	r, failure := l.report, cmp.Or(err, d.failure())
	if failure == nil && !r.HasChanged() {
		return nil
	}
	detail := fmt.Sprintf("%d indexes, %d batches, %d capsules, %d refusals", r.Indexes, r.Batches, r.Capsules, len(r.Refusals))
	return errors.Join(err, l.db.Log(ctx, "ingest", detail, failure))
}

func (l *loader) load(ctx context.Context, d delivery) (err error) {
	l.report, l.scratch = Report{Refusals: []Refusal{}, Failures: d.failures}, d.scratch
	if l.held, err = readHoldings(ctx, l.db); err != nil {
		return err
	}
	if l.trusted, err = trustedKeys(ctx, l.db, l.Keys); err != nil {
		return err
	}
	found := d.Found
	for _, c := range found.Commits {
		if err := l.db.Exec(ctx, sql.Query("ingest/note_commit"), c.Address, c.ID, c.IsPublic, l.db.Options.Clock()); err != nil {
			return err
		}
	}
	kept, err := l.keptDocuments(ctx)
	if err != nil {
		return err
	}
	found.Add(source.Found{Documents: kept})
	records, err := l.loadDocuments(ctx, found)
	if err != nil {
		return err
	}
	copies, err := l.copiesOf(ctx, records, found)
	if err != nil {
		return err
	}
	if err := l.chain.open(ctx, l, copies); err != nil {
		return err
	}
	if err := l.loadBatches(ctx, copies); err != nil {
		return err
	}
	if err := l.chain.close(ctx, l); err != nil {
		return err
	}
	slices.SortStableFunc(l.report.Refusals, func(a, b Refusal) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	l.report.Missing, err = schema.One[int](ctx, l.db, sql.Query("ingest/missing_batches"))
	if err != nil {
		return err
	}
	if err := l.db.Exec(ctx, sql.Query("ingest/note_trials"), l.conditions()); err != nil {
		return err
	}
	if d.isUnanswered && !l.isLoading {
		return nil // an ingest that was interrupted is no nearer its end
	}
	return l.db.Exec(ctx, "UPDATE store.format SET is_loading = false WHERE is_loading")
}
