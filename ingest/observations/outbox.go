package observations

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"almanac/ingest"
	"almanac/internal/progress"
	"almanac/internal/wire"
	"almanac/schema"
)

// outbox is the folder beside the warehouse in which signed files wait until they are loaded. Signing
// the same rows again would give other ids, so a job that is killed must leave the next one these very files.
type outbox struct {
	db       *schema.DB
	progress progress.Display
}

func (o outbox) dir() string { return o.db.Options.Path + ".outbox" }

// fill has write put files in the outbox, which must be empty, with the public key that signs them.
func (o outbox) fill(key wire.Key, write func(dir string) error) error {
	draft := o.dir() + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := os.Mkdir(draft, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := os.WriteFile(filepath.Join(draft, "did.json"), wire.Indented(wire.DIDDocumentOf(key)), 0o600); err != nil {
		return err
	}
	if err := write(draft); err != nil {
		return err
	}
	return os.Rename(draft, o.dir())
}

// deliver loads what waits, by the ordinary ingest.
func (o outbox) deliver(ctx context.Context) error {
	keys, err := ingest.ReadKeys(filepath.Join(o.dir(), "did.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(o.dir())
	}
	if err != nil {
		return err
	}
	loaded, err := ingest.Ingest(ctx, o.db, ingest.Options{Sources: []string{o.dir()}, Keys: keys, Progress: o.progress})
	if err != nil {
		return err
	}
	if err := o.discard(); err != nil {
		return err
	}
	if len(loaded.Refusals) > 0 {
		return fmt.Errorf("signed rows were damaged before they were loaded, so run this again: %w", &loaded.Refusals[0].Fault)
	}
	return nil
}

// discard takes the key first, so that what a kill leaves of the rest is known to be spent.
func (o outbox) discard() error {
	if err := os.RemoveAll(filepath.Join(o.dir(), "did.json")); err != nil {
		return err
	}
	return os.RemoveAll(o.dir())
}
