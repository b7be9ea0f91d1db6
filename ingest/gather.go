package ingest

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"almanac/ingest/source"
	"almanac/internal/wire"
)

// gather brings every source to disk. A mistake in a local source is an error; a remote one that fails must not cost us the others.
func (o Options) gather(ctx context.Context, r source.Request) (all source.Found, unreachable, err error) {
	for _, address := range slices.Compact(slices.Sorted(slices.Values(o.Sources))) {
		found, err := o.fetch(ctx, address, r)
		all.Add(found)
		switch {
		case ctx.Err() != nil:
			return all, nil, ctx.Err()
		case source.IsRemote(address):
			unreachable = errors.Join(unreachable, err)
		case err != nil:
			return all, nil, err
		}
	}
	return all, unreachable, nil
}

func (o Options) fetch(ctx context.Context, address string, r source.Request) (source.Found, error) {
	place, err := source.Open(address, o.Remote)
	if err != nil {
		return source.Found{}, err
	}
	r.Downloads = filepath.Join(r.Downloads, wire.Sum([]byte(address)).Short())
	found, err := place.Fetch(ctx, r)
	// Capsules alone are enough: they may belong to records from elsewhere.
	if err == nil && len(found.Documents)+found.Unwanted+len(found.Oversized) == 0 && !slices.ContainsFunc(found.Loose, holdsCapsules) {
		err = fmt.Errorf("found nothing to load in %s: looked for %s", address, source.LookedFor)
	}
	return found, err
}
