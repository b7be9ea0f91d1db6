package jobs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"almanac/analytics/reproduce"
	"almanac/ingest"
	"almanac/internal/claims"
	"almanac/internal/hub"
	"almanac/internal/manifest"
	"almanac/internal/text"
	"almanac/internal/wire"
	"almanac/schema"
)

// ErrNoManifest is a source that is neither an export nor a backup.
var ErrNoManifest = errors.New("found no manifest.json of an export or a backup")

// withExport gives use a folder that holds an export or backup. One on the Hub
// is downloaded for the while, as far as wanted says.
func (e Env) withExport(ctx context.Context, source string, wanted func(m *manifest.Manifest, path string) bool, use func(dir string) error) error {
	if !strings.HasPrefix(source, "hf://") {
		if !manifest.IsIn(source) {
			return fmt.Errorf("%w in %s", ErrNoManifest, source)
		}
		return use(source)
	}
	at, err := hub.ParseAddress(source)
	if err != nil {
		return err
	}
	client, err := e.Remote.Hub()
	if err != nil {
		return err
	}
	revision, err := client.Revision(ctx, at.Repo, at.Revision)
	if err != nil {
		return err
	}
	at.Revision = revision.Commit
	m, err := manifest.Fetch(ctx, client, at)
	if m == nil && (err == nil || errors.Is(err, manifest.ErrForeign)) {
		err = fmt.Errorf("%w in %s", ErrNoManifest, source)
	}
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "almanac-export-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := m.Download(ctx, client, at, dir, func(path string) bool { return wanted(m, path) }, e.Progress); err != nil {
		return err
	}
	return use(dir)
}

func everything(*manifest.Manifest, string) bool { return true }

// Verified is all that verify checked, and every fault.
type Verified struct {
	Indexes  int `json:"indexes"`
	Batches  int `json:"batches"`
	Capsules int `json:"capsules"`
	Missing  int `json:"missing_batches"`
	// LooseCapsules stand in no signed batch: only their ids were checked.
	LooseCapsules int                 `json:"loose_capsules"`
	Exports       []reproduce.Checked `json:"exports,omitzero"`
	Faults        []*wire.Fault       `json:"faults"`
	// UnvouchedKeys come from an export itself, and show only that it is consistent.
	UnvouchedKeys []string `json:"keys_taken_from_the_export,omitzero"`
}

// Verify checks archives, capsules and exports, with no warehouse.
func (e Env) Verify(ctx context.Context, o ingest.Options) (v Verified, err error) {
	o.Remote, o.Progress = e.Remote, e.Progress
	var archives []string
	for _, source := range o.Sources {
		err := e.withExport(ctx, source, everything, func(dir string) error { return e.verifyExport(ctx, dir, o, &v) })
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
		return reproduce.CheckExport(ctx, db, dir)
	})
	if err != nil {
		return err
	}
	v.Faults, checked.Faults = append(v.Faults, checked.Faults...), nil
	v.Exports = append(v.Exports, checked)
	m, err := manifest.Read(dir)
	if err != nil || !m.HasSignedFiles() {
		return err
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

// Reproduce checks a claims file against an export if one is named, and against
// the warehouse otherwise. With an export and no file, it takes the export's own claims.
func (e Env) Reproduce(ctx context.Context, file, export string) (report reproduce.Report, err error) {
	read := func(path string) ([]claims.Claim, error) {
		content, err := text.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return claims.Parse(path, content)
	}
	var stated []claims.Claim
	if file != "" {
		if stated, err = read(file); err != nil {
			return report, err
		}
	}
	if export == "" {
		return schema.With(ctx, schema.Read, e.Warehouse, func(db *schema.DB) (reproduce.Report, error) {
			return reproduce.InWarehouse(ctx, db, file, stated)
		})
	}
	err = e.withExport(ctx, export, everything, func(dir string) (err error) {
		if file == "" {
			file = filepath.Join(dir, "claims.toml")
			if stated, err = read(file); err != nil {
				return err
			}
		}
		report, err = schema.With(ctx, schema.Scratch, e.Warehouse, func(db *schema.DB) (reproduce.Report, error) {
			return reproduce.InExport(ctx, db, dir, export, file, stated)
		})
		return err
	})
	return report, err
}
