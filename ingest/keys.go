package ingest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"almanac/ingest/source"
	"almanac/internal/wire"
	"almanac/schema"
)

// ReadKey is ReadKeys for a document of one key.
func ReadKey(argument string) (wire.Key, error) {
	keys, err := ReadKeys(argument)
	return append(keys, wire.Key{})[0], err
}

// ReadKeys reads FILE or FILE#FRAGMENT, where FILE is a DID document.
func ReadKeys(argument string) (wire.Keys, error) {
	path, fragment := argument, ""
	if _, err := os.Stat(argument); err != nil {
		if i := strings.LastIndexByte(argument, '#'); i >= 0 {
			path, fragment = argument[:i], argument[i+1:]
		}
	}
	data, err := source.ReadDocument(path)
	if err != nil {
		return nil, err
	}
	keys, err := wire.ParseKeys(data, fragment)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return keys, nil
}

// trustedKeys gives the keys of the one publisher that the warehouse follows:
// the one whose documents it holds, or else the one whose keys are given.
func trustedKeys(ctx context.Context, db *schema.DB, given wire.Keys) (wire.Keys, error) {
	remembered, err := schema.Rows[wire.Key](ctx, db, "SELECT id, x FROM store.keys ORDER BY id, x")
	if err != nil {
		return nil, err
	}
	keys := append(wire.Keys(remembered), given...)
	if len(keys) == 0 || wire.Publisher(keys[0].ID) == wire.Publisher(wire.BoardKey.ID) {
		keys = append(wire.Keys{wire.BoardKey}, keys...)
	}
	var trusted wire.Keys
	for _, key := range keys {
		if follows := wire.Publisher(keys[0].ID); wire.Publisher(key.ID) != follows {
			return nil, fmt.Errorf("a warehouse follows one publisher: found a key of %s, wanted %s; use another --db for it", wire.Publisher(key.ID), follows)
		}
		if !slices.Contains(trusted, key) {
			trusted = append(trusted, key)
		}
	}
	return trusted, nil
}

// rememberKeys stores the trusted keys once they have signed something held,
// so that a mistaken --key does not tie an empty warehouse to the wrong publisher.
func (l *loader) rememberKeys(ctx context.Context, c *changes) error {
	remembered, err := schema.Set(ctx, l.db, "SELECT id || x FROM store.keys")
	for _, key := range l.trusted {
		if len(l.held.documents) > 0 && !remembered[key.ID+key.X] {
			c.add("keys", key.ID, key.X)
		}
	}
	return err
}
