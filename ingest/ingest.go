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
	"os"
	"slices"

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
	Progress     progress.Display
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
}

// Refusal is one fault in a source.
type Refusal struct {
	wire.Fault
	BatchRoot wire.Hash `json:"batch_root,omitzero"`
	// IsNew is false when an earlier ingest refused the same bytes for the same cause.
	IsNew bool `json:"is_new"`
	// IsKeptIndex marks a signed index that disagrees with its batches or neighbours. It is loaded all the same.
	IsKeptIndex bool `json:"index_is_kept,omitzero"`
}

// HasNewRefusals reports whether someone should look at the report.
func (r Report) HasNewRefusals() bool {
	return slices.ContainsFunc(r.Refusals, func(r Refusal) bool { return r.IsNew })
}

// HasChanged reports whether the ingest stored anything.
func (r Report) HasChanged() bool { return r.Indexes+r.Batches+r.Shown > 0 || r.HasNewRefusals() }

// After adds what an earlier attempt at the same sources had done before it stopped.
func (r Report) After(earlier Report) Report {
	r.Indexes, r.Batches, r.Capsules = r.Indexes+earlier.Indexes, r.Batches+earlier.Batches, r.Capsules+earlier.Capsules
	r.Held, r.Shown = max(0, r.Held-earlier.Batches), r.Shown+earlier.Shown
	repeated := func(again Refusal) bool {
		return slices.ContainsFunc(earlier.Refusals, func(first Refusal) bool { return first.Fault == again.Fault })
	}
	r.Refusals = slices.Insert(slices.DeleteFunc(r.Refusals, repeated), 0, earlier.Refusals...)
	return r
}

// Ingest verifies and stores what the sources hold. If a remote source fails,
// what the others gave is stored before the error is returned.
func Ingest(ctx context.Context, db *schema.DB, o Options) (Report, error) {
	l := &loader{db: db, Options: o, downloads: db.Options.Path + ".downloads"}
	err := l.run(ctx)
	if r := l.report; err != nil || r.HasChanged() {
		detail := fmt.Sprintf("%d indexes, %d batches, %d capsules, %d refusals", r.Indexes, r.Batches, r.Capsules, len(r.Refusals))
		err = errors.Join(err, db.Log(ctx, "ingest", detail, err))
	}
	return l.report, err
}

// Verify makes the same checks with no warehouse, and lists every fault.
// Capsules outside any batch have their ids checked.
func Verify(ctx context.Context, engine schema.Options, o Options) (report Report, looseCapsules int, err error) {
	db, err := schema.Ephemeral(ctx, engine)
	if err != nil {
		return report, 0, err
	}
	l := &loader{db: db, Options: o, checkOnly: true}
	err = errors.Join(l.run(ctx), db.Close())
	return l.report, l.looseCapsules, err
}

// loader is one ingest.
type loader struct {
	Options
	db *schema.DB
	// checkOnly stores no capsules and lists every fault of a batch.
	checkOnly bool
	// downloads outlives a failed ingest, so that the next can resume; scratch does not.
	downloads, scratch string

	trusted wire.Keys
	held    holdings
	chain   chain
	// isLoading mirrors the warehouse's flag.
	isLoading     bool
	report        Report
	looseCapsules int
}

func (l *loader) run(ctx context.Context) (err error) {
	l.report.Refusals = []Refusal{}
	if l.scratch, err = os.MkdirTemp("", "almanac-ingest-"); err != nil {
		return err
	}
	defer os.RemoveAll(l.scratch)
	l.downloads = cmp.Or(l.downloads, l.scratch)
	if l.held, err = readHoldings(ctx, l.db); err != nil {
		return err
	}
	if l.trusted, err = trustedKeys(ctx, l.db, l.Keys); err != nil {
		return err
	}
	found, unreachable, err := l.gather(ctx, source.Request{Wants: l.held, Downloads: l.downloads, Scratch: l.scratch, ShowSubjects: l.ShowSubjects, Progress: l.Progress})
	if err != nil {
		return err
	}
	if err := l.load(ctx, found); err != nil {
		return err
	}
	if unreachable != nil {
		return unreachable
	}
	return os.RemoveAll(l.downloads)
}

func (l *loader) load(ctx context.Context, found source.Found) error {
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
	return l.db.Exec(ctx, "UPDATE store.format SET is_loading = false WHERE is_loading")
}
