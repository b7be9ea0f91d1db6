package explain

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"almanac/analytics/reports/changes"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

// explainCapsule asks small queries, which are planned far sooner than one that joins them all.
func explainCapsule(ctx context.Context, db *schema.DB, key int64) (*Explained, error) {
	reactions, err := schema.Rows[Reaction](ctx, db, sql.Query("explain/reaction"), key)
	if err != nil {
		return nil, err
	}
	if len(reactions) == 0 {
		return readCapsule(ctx, db, key)
	}
	r := &reactions[0]
	if r.Predictions, err = schema.Rows[Prediction](ctx, db, sql.Query("explain/predictions"), key, r.Outcome); err != nil {
		return nil, err
	}
	// The arithmetic takes as long as all the rest, so it starts first, on a connection of its own.
	var working errgroup.Group
	working.Go(func() error {
		return db.Apart(ctx, func(db *schema.DB) error { return r.workOut(ctx, db, key) })
	})
	c, err := readCapsule(ctx, db, key)
	if err == nil {
		c.Reaction, err = r, r.addLaterEvidence(ctx, db, key, c.CapsuleID)
	}
	return c, errors.Join(err, working.Wait())
}

// readCapsule gives all but the reaction.
func readCapsule(ctx context.Context, db *schema.DB, key int64) (*Explained, error) {
	stored, err := schema.One[struct {
		Explained
		Text, KeyID string
	}](ctx, db, sql.Query("explain/capsule"), key)
	if err != nil {
		return nil, err
	}
	c := &stored.Explained
	c.Body = jsontext.Value(stored.Text)
	leaves, err := db.Leaves(ctx, c.BatchRoot)
	if err != nil {
		return nil, err
	}
	index, _ := slices.BinarySearchFunc(leaves, c.CapsuleID, wire.Hash.Compare)
	c.Proof = Proof{Index: index, Leaves: len(leaves), Path: wire.ProveInclusion(leaves, index), KeyID: stored.KeyID}
	// The proof starts from the body, so that it also shows the body to be the signed one.
	parsed, err := new(wire.Parser).Verify([]byte(stored.Text))
	c.Proof.Verifies = err == nil && wire.CheckInclusion(parsed.ID, index, len(leaves), c.Proof.Path, c.BatchRoot) == nil

	c.Change, err = changes.To(ctx, db, c.TimelineID, c.CapsuleID.String())
	return c, err
}

func (r *Reaction) addLaterEvidence(ctx context.Context, db *schema.DB, key int64, id wire.Hash) (err error) {
	if r.Refusals, err = schema.Rows[Refusal](ctx, db, sql.Query("explain/refusals"), key); err != nil {
		return err
	}
	r.Probes, err = schema.Rows[Probe](ctx, db, sql.Query("explain/probes"), id.String())
	return err
}
