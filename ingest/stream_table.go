package ingest

import (
	"cmp"
	"encoding/binary"
	"errors"

	"github.com/duckdb/duckdb-go/v2"

	"almanac/internal/wire"
	"almanac/schema"
)

// capsuleTable shows a stream to the engine as a table in the shape of
// store.capsules. Each of the engine's threads then verifies a block and
// compresses it, with no queue between the two and all in one transaction.
type capsuleTable struct {
	*stream
	threads int
}

// asTable registers the stream and gives the call that reads it, once, with all its columns.
func (s *stream) asTable(db *schema.DB) (string, error) {
	name := schema.FunctionName("verified_capsules")
	table := &capsuleTable{stream: s, threads: db.Options.Cores()}
	// The engine holds its functions until it stops, and need not hold the stream.
	s.detach = func() { table.stream = nil }
	return name + "()", duckdb.RegisterTableUDF(db.Conn, name, duckdb.ParallelChunkTableFunction{
		BindArguments: func(map[string]any, ...any) (duckdb.ParallelChunkTableSource, error) { return table, nil },
	})
}

func (t *capsuleTable) ColumnInfos() []duckdb.ColumnInfo {
	text := schema.TypeOf(duckdb.TYPE_VARCHAR)
	return []duckdb.ColumnInfo{
		{Name: "capsule_key", T: schema.TypeOf(duckdb.TYPE_BIGINT)},
		{Name: "batch_key", T: schema.TypeOf(duckdb.TYPE_INTEGER)},
		{Name: "id_prefix", T: schema.TypeOf(duckdb.TYPE_UINTEGER)},
		{Name: "capsule_id", T: text},
		{Name: "kind", T: text},
		{Name: "subject_id", T: text},
		{Name: "state", T: text},
		{Name: "observed_at", T: schema.TypeOf(duckdb.TYPE_TIMESTAMP_TZ)},
		{Name: "claim", T: text},
		{Name: "body", T: text},
	}
}

func (t *capsuleTable) Cardinality() *duckdb.CardinalityInfo { return nil }

func (t *capsuleTable) Init() duckdb.ParallelTableSourceInfo {
	return duckdb.ParallelTableSourceInfo{MaxThreads: t.threads}
}

func (t *capsuleTable) NewLocalState() any { return new(worker) }

func (t *capsuleTable) FillChunk(state any, chunk duckdb.DataChunk) error {
	emit := func(row int, batch *batchCheck, key int64, c *wire.Capsule) error {
		var err error
		if observedAt, ok := c.ObservedAt(); ok {
			err = duckdb.SetChunkValue(chunk, 7, row, observedAt)
		} else {
			err = chunk.SetValue(7, row, nil)
		}
		return errors.Join(err,
			duckdb.SetChunkValue(chunk, 0, row, key),
			duckdb.SetChunkValue(chunk, 1, row, batch.batchKey),
			duckdb.SetChunkValue(chunk, 2, row, binary.BigEndian.Uint32(c.ID[:])),
			duckdb.SetChunkValue(chunk, 3, row, c.StatedID),
			duckdb.SetChunkValue(chunk, 4, row, c.Kind),
			duckdb.SetChunkValue(chunk, 5, row, c.Subject),
			duckdb.SetChunkValue(chunk, 6, row, c.State),
			duckdb.SetChunkValue(chunk, 8, row, cmp.Or(c.Claim.Raw(), "null")),
			duckdb.SetChunkValue(chunk, 9, row, c.Body))
	}
	for { // an empty chunk would end this thread's scan
		rows, done, err := t.next(state.(*worker), emit)
		if err != nil {
			return err
		}
		if rows > 0 || done {
			return chunk.SetSize(rows)
		}
	}
}
