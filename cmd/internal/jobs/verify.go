package jobs

import (
	"context"
	"errors"
	"path/filepath"

	"almanac/analytics/reports/reproduce"
	"almanac/exports/backup"
	"almanac/ingest"
	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/schema"
)

// Verified is all that verify checked, and every fault.
type Verified struct {
	Indexes  int `json:"indexes"`
	Batches  int `json:"batches"`
	Capsules int `json:"capsules"`
	Missing  int `json:"missing_batches"`
	// LooseCapsules stand in no signed batch: only their ids were checked.
	LooseCapsules int                 `json:"loose_capsules"`
	Exports       []reproduce.Checked `json:"exports,omitzero"`
	// Backups counts what was read in each.
	Backups []backup.Checked `json:"backups,omitzero"`
	Faults  []*wire.Fault    `json:"faults"`
	// UnvouchedKeys come from an export itself, and show only that it is consistent.
	UnvouchedKeys []string `json:"keys_taken_from_the_export,omitzero"`
}

// Verify checks archives, capsules and exports, with no warehouse.
func (e Env) Verify(ctx context.Context, o ingest.Options) (v Verified, err error) {
	o.Remote, o.Progress = e.Remote, e.Progress
	var archives []string
	for _, source := range o.Sources {
		err := e.withExport(ctx, source, everything, func(dir string) error {
			if backup.IsIn(dir) {
				return e.verifyBackup(ctx, dir, o, &v)
			}
			return e.verifyExport(ctx, dir, o, &v)
		})
		if errors.Is(err, ErrNoManifest) {
			archives = append(archives, source)
		} else if err != nil {
			return v, err
		}
	}
	if o.Sources = archives; len(archives) > 0 {
		err = e.verifySigned(ctx, o, &v)
	}
	return v, err
}

func (e Env) verifySigned(ctx context.Context, o ingest.Options, v *Verified) error {
	report, loose, err := ingest.Verify(ctx, e.Warehouse.Bounded(), o)
	v.Indexes, v.Batches, v.Capsules = v.Indexes+report.Indexes, v.Batches+report.Batches, v.Capsules+report.Capsules
	v.Missing, v.LooseCapsules = v.Missing+report.Missing, v.LooseCapsules+loose
	for _, refusal := range report.Refusals {
		refusal.Retry = false // nothing is kept without a warehouse
		v.Faults = append(v.Faults, &refusal.Fault)
	}
	return err
}

func (e Env) verifyExport(ctx context.Context, dir string, o ingest.Options, v *Verified) error {
	checked, err := schema.With(ctx, schema.Scratch, e.Warehouse, func(db *schema.DB) (reproduce.Checked, error) {
		return reproduce.CheckExport(ctx, db, dir, e.deriveFigures)
	})
	if err != nil {
		return err
	}
	v.Faults, checked.Faults = append(v.Faults, checked.Faults...), nil
	v.Exports = append(v.Exports, checked)
	m, err := manifest.Read(dir)
	if err != nil {
		return err
	}
	return e.verifyArchive(ctx, dir, m, o, v)
}

// verifyBackup reads every file of every state, and checks the signatures of the latest.
func (e Env) verifyBackup(ctx context.Context, dir string, o ingest.Options, v *Verified) error {
	checked, faults, err := backup.Verify(ctx, e.Warehouse, dir)
	v.Backups, v.Faults = append(v.Backups, checked), append(v.Faults, faults...)
	if err != nil || len(faults) > 0 || checked.States == 0 {
		return err
	}
	tree, err := backup.Checkout(ctx, e.Warehouse, dir, "")
	if err != nil {
		return err
	}
	defer tree.Close()
	return e.verifyArchive(ctx, tree.Dir, tree.Manifest, o, v)
}

func (e Env) verifyArchive(ctx context.Context, dir string, m *manifest.Manifest, o ingest.Options, v *Verified) error {
	if !m.HasSignedFiles() {
		return nil
	}
	// Without --key, another publisher's files can only be held to the export's own keys, and the report says so.
	if len(o.Keys) == 0 && m.Publisher != wire.Publisher(wire.BoardKey.ID) {
		for _, file := range m.Under("archive/keys/") {
			key, err := ingest.ReadKey(filepath.Join(dir, file.Path))
			if err != nil {
				return wire.At("", 0, err)
			}
			o.Keys, v.UnvouchedKeys = append(o.Keys, key), append(v.UnvouchedKeys, key.ID)
		}
	}
	o.Sources = []string{filepath.Join(dir, "archive")}
	return e.verifySigned(ctx, o, v)
}
