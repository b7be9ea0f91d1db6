package ingest

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

// chain makes the checks that an index cannot have alone, each once, as soon as
// what it needs is held. An index that fails one was still signed, and may have
// been loaded days before: it stays, flagged, and the fault is reported.
type chain struct {
	// waiting are the indexes whose batches this ingest could complete.
	waiting []*verdict
	// leaves are the ids of batches just verified, for as long as an index waits for them.
	leaves map[wire.Hash][]wire.Hash
}

func (c *chain) open(ctx context.Context, l *loader, copies []*batchCopy) (err error) {
	offered := make([]string, len(copies))
	for i, batch := range copies {
		offered[i] = batch.record.Root.String()
	}
	c.leaves = map[wire.Hash][]wire.Hash{}
	c.waiting, err = l.verifiedDocuments(ctx, sql.Query("ingest/checkable_roots"), offered)
	return err
}

// checkRoots checks index_root for the indexes whose batches are all held now.
func (c *chain) checkRoots(ctx context.Context, l *loader) error {
	var complete []*verdict
	c.waiting = slices.DeleteFunc(c.waiting, func(v *verdict) bool {
		isComplete := !slices.ContainsFunc(v.index.Batches, func(b wire.IndexEntry) bool { return !l.held.batches[b.Root.String()] })
		if isComplete {
			complete = append(complete, v)
		}
		return isComplete
	})
	results := make([]error, len(complete))
	var checkers errgroup.Group
	checkers.SetLimit(l.db.Options.Cores())
	for i, v := range complete {
		ids, err := c.idsOf(ctx, l.db, &v.index)
		if err != nil {
			return err
		}
		checkers.Go(func() error {
			results[i] = v.index.CheckLeaves(ids)
			return nil
		})
	}
	_ = checkers.Wait() // the results are collected above
	var rows changes
	for i, v := range complete {
		l.recordCheck(&rows, v, "root", results[i])
	}
	c.forgetLeaves()
	return l.commit(ctx, rows)
}

func (c *chain) idsOf(ctx context.Context, db *schema.DB, index *wire.Index) ([]wire.Hash, error) {
	var ids []wire.Hash
	for _, batch := range index.Batches {
		if c.leaves[batch.Root] == nil {
			stored, err := db.Leaves(ctx, batch.Root)
			if err != nil {
				return nil, err
			}
			c.leaves[batch.Root] = stored
		}
		ids = append(ids, c.leaves[batch.Root]...)
	}
	return ids, nil
}

func (c *chain) forgetLeaves() {
	needed := map[wire.Hash][]wire.Hash{}
	for _, v := range c.waiting {
		for _, batch := range v.index.Batches {
			needed[batch.Root] = c.leaves[batch.Root]
		}
	}
	c.leaves = needed
}

// close makes the remaining checks.
func (c *chain) close(ctx context.Context, l *loader) error {
	if err := c.checkRoots(ctx, l); err != nil {
		return err
	}
	uncheckedLinks := sql.Query("ingest/unchecked_links")
	links, err := schema.Rows[struct {
		IndexSHA256, Target wire.Hash
		CheckName           string
	}](ctx, l.db, uncheckedLinks)
	if err != nil || len(links) == 0 {
		return err
	}
	ends, err := l.verifiedDocuments(ctx, "SELECT unnest([index_sha256, target]) FROM ("+uncheckedLinks+")")
	if err != nil {
		return err
	}
	byHash := map[wire.Hash]*verdict{}
	for _, v := range ends {
		byHash[v.hash] = v
	}
	var rows changes
	for _, link := range links {
		v := byHash[link.IndexSHA256]
		check := v.index.CheckLink
		if link.CheckName == "reissue" {
			check = v.index.CheckReissue
		}
		l.recordCheck(&rows, v, link.CheckName, check(&byHash[link.Target].index))
	}
	return l.commit(ctx, rows)
}

func (l *loader) recordCheck(rows *changes, v *verdict, name string, failure error) {
	rows.add("index_checks", v.hash.String(), name, failure == nil)
	if failure != nil {
		l.refuse(rows, Refusal{Fault: *wire.At(v.Name, 0, failure), IsKeptIndex: true}, v.evidence(wire.Hash{}), wire.Summary{})
	}
}
