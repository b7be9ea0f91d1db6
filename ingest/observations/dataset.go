package observations

import (
	"context"
	"fmt"

	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/schema"
)

// Dataset gives what is remembered of the whole history, and whether the warehouse is one that `observe` made.
func Dataset(ctx context.Context, db *schema.DB) (dataset manifest.Dataset, isObserved bool, err error) {
	rows, err := schema.Rows[manifest.Dataset](ctx, db, "FROM observed.dataset")
	if err != nil || len(rows) > 0 {
		return append(rows, dataset)[0], err == nil, err
	}
	publisher, err := db.Publisher(ctx)
	return dataset, wire.IsObserver(publisher), err
}

// SaveDataset replaces what Dataset gives. Call it inside Transact.
func SaveDataset(ctx context.Context, db *schema.DB, dataset manifest.Dataset) error {
	if err := db.Exec(ctx, "DELETE FROM observed.dataset"); err != nil {
		return err
	}
	return db.Append("observed.dataset", []schema.Row{dataset.Row()})
}

// RequireNoPublisher refuses a warehouse that holds another's signed files.
func RequireNoPublisher(ctx context.Context, db *schema.DB) error {
	publisher, err := db.Publisher(ctx)
	if publisher != "" && !wire.IsObserver(publisher) {
		return fmt.Errorf("%s follows the publisher %s, and a warehouse has one history; use another --db for your own", db.Options.Path, publisher)
	}
	return err
}
