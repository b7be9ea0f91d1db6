package folder_test

import (
	"fmt"
	"testing"
	"time"

	"almanac/exports/folder"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
)

func TestManyRowsGivesWhatRowsDoes(t *testing.T) {
	db, err := schema.Scratch(t.Context(), schema.Options{})
	testkit.Check(t, err)
	defer db.Close()
	type row struct {
		FirstKey int64
		Moment   time.Time `json:"made_at"`
		SHA256   wire.Hash
		Names    []string
		IsNew    bool
	}
	const query = `
		SELECT (1::BIGINT << 62) + i AS first_key, make_timestamptz([-1, 0, 1500000, 1790000000999999][i + 1]) AS made_at,
			CASE WHEN i > 0 THEN sha256(i::VARCHAR) END AS sha256, CASE WHEN i > 1 THEN [$1::VARCHAR] END AS names, nullif(i, 0) > 1 AS is_new
		FROM (VALUES (2), (0), (3), (1)) AS numbers (i)`
	wanted, err := schema.Rows[row](t.Context(), db, query+" ORDER BY i", `é"\`)
	testkit.Check(t, err)
	found, err := folder.ManyRows[row](t.Context(), db, query, "first_key", `é"\`)
	testkit.Check(t, err)
	testkit.Equal(t, "rows", fmt.Sprintf("%#v", found), fmt.Sprintf("%#v", wanted))

	_, err = folder.ManyRows[row](t.Context(), db, "SELECT 1 AS last_key", "last_key")
	testkit.Fails(t, err, `unknown object member name "last_key"`)
}
