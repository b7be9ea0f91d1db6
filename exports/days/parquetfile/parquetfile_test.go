package parquetfile_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	"almanac/exports/days/parquetfile"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

// rows has every type, each with nulls and its edge values, and enough text for two row groups.
const rows = `
	CREATE TABLE given AS
	SELECT
		i AS place,
		CASE WHEN i % 7 > 0 THEN DATE '1969-12-25' + (i % 40)::INTEGER END AS day,
		CASE WHEN i % 5 > 0 THEN make_timestamptz(1234567891 * (i - 9)) END AS moment,
		[true, false, NULL][1 + i % 3] AS flag,
		[-128, 0, 127, NULL][1 + i % 4]::TINYINT AS tiny,
		[-2147483648, 0, 2147483647, NULL][1 + i // 3 % 4]::INTEGER AS whole,
		['0.0', '-0.0', 'inf', 'nan', '5e-324', '0.1', NULL][1 + i % 7]::DOUBLE AS figure,
		['', 'twelve bytes', 'thirteen byte', 'é' || chr(0) || i, NULL][1 + i % 5] AS word,
		CASE WHEN i % 11 > 0 THEN repeat(md5(i::VARCHAR), 70) END AS body,
		CASE WHEN i % 3 > 0 THEN {'z': nullif(i % 4, 0), 'a': [NULL, 'text'][1 + i % 2]} END AS nested,
		NULL::VARCHAR AS nothing
	FROM range(5000) AS numbers (i)`

func engine(t *testing.T) *schema.DB {
	db, err := schema.Scratch(t.Context(), schema.Options{Threads: 1})
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, db.Close()) })
	return db
}

// write makes one file of the queries' rows, with a writer that may have written others.
func write(t *testing.T, db *schema.DB, w **parquetfile.Writer, queries ...string) []byte {
	var file bytes.Buffer
	hasBegun := false
	for _, query := range queries {
		testkit.Check(t, db.EachChunk(t.Context(), query, func(chunk schema.Chunk) (err error) {
			if *w == nil {
				if *w, err = parquetfile.New(chunk); err != nil {
					return err
				}
			}
			if !hasBegun {
				(*w).Begin(&file)
			}
			hasBegun = true
			return (*w).Write(chunk, 0, chunk.Rows)
		}))
	}
	testkit.Check(t, (*w).End())
	return file.Bytes()
}

func TestAFileHasTheRowsAndTypesThatItWasGiven(t *testing.T) {
	db, path := engine(t), filepath.Join(t.TempDir(), "rows.parquet")
	testkit.Check(t, db.Exec(t.Context(), rows))
	testkit.WriteFile(t, path, write(t, db, new(*parquetfile.Writer), "FROM given"))
	differing := func() int64 {
		return schematest.Value[int64](t, db, `
			SELECT count(*) FROM (SELECT a FROM given AS a) POSITIONAL JOIN (SELECT b FROM read_parquet(?) AS b)
			WHERE a::VARCHAR IS DISTINCT FROM b::VARCHAR OR typeof(a) <> typeof(b)`, path)
	}
	testkit.Equal(t, "rows that differ", differing(), 0)
	testkit.Equal(t, "row groups", schematest.Value[int64](t, db, "SELECT num_row_groups FROM parquet_file_metadata(?)", path), 2)
	testkit.Equal(t, "rows that the statistics let a filter find", schematest.Value[int64](t, db,
		"SELECT count(*) FROM read_parquet(?) WHERE figure = 'inf' AND day < '1970-01-01' AND tiny = -128", path),
		schematest.Value[int64](t, db, "SELECT count(*) FROM given WHERE figure = 'inf' AND day < '1970-01-01' AND tiny = -128"))

	testkit.Equal(t, "zeros with a sign", schematest.Value[int64](t, db, "SELECT count_if(signbit(figure))::BIGINT FROM read_parquet(?)", path), 715)

	testkit.Check(t, db.Exec(t.Context(), "UPDATE given SET nested = {'z': NULL, 'a': NULL} WHERE place = 3"))
	testkit.Equal(t, "with a struct of nulls for a null", differing(), 1)
}

func TestTheBytesFollowFromTheRowsAlone(t *testing.T) {
	db := engine(t)
	testkit.Check(t, db.Exec(t.Context(), rows))
	wanted := write(t, db, new(*parquetfile.Writer), "FROM given")
	var used *parquetfile.Writer
	testkit.Equal(t, "other rows give the same bytes", bytes.Equal(write(t, db, &used, "FROM given WHERE place > 0"), wanted), false)
	for _, cut := range []int{1, 255, 256, 2049, 4999} {
		found := write(t, db, &used, fmt.Sprint("FROM given WHERE place < ", cut), fmt.Sprint("FROM given WHERE place >= ", cut))
		testkit.Equal(t, fmt.Sprint("the same bytes when cut at ", cut), bytes.Equal(found, wanted), true)
	}
}

func TestAnUnknownTypeIsRefused(t *testing.T) {
	testkit.Fails(t, engine(t).EachChunk(t.Context(), "SELECT 1 AS known, {'inner': [1]} AS nested", func(chunk schema.Chunk) error {
		_, err := parquetfile.New(chunk)
		return err
	}), "column inner")
}
