package schema

import (
	"context"
	"fmt"
)

// Bounded gives the options of a job that works in pieces, and so needs no
// more memory for a year than for a day. A limit that the user set stands.
func (o Options) Bounded() Options {
	if o.Memory == "" {
		o.boundMiB = 256 + 128*max(2, o.Cores())
		o.Memory = fmt.Sprint(o.boundMiB, "MiB")
	}
	return o
}

// FitMemory raises a Bounded limit where the held records tell of very large capsules.
// The engine cannot spill the 4,096 bodies of a Parquet row group, and holds several copies of them.
func (db *DB) FitMemory(ctx context.Context) error {
	if db.Options.boundMiB == 0 {
		return nil
	}
	neededMiB, err := One[int](ctx, db, "SELECT (8 * max(n_bytes / greatest(n_capsules, 4096) * 4096) / 2 ^ 20)::BIGINT FROM store.records")
	if err != nil || neededMiB <= db.Options.boundMiB {
		return err
	}
	return db.Exec(ctx, fmt.Sprintf("SET GLOBAL memory_limit = '%dMiB'", neededMiB))
}
