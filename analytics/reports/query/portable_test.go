package query_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"testing"

	"almanac/analytics/reports/query"
	"almanac/internal/testkit"
	"almanac/schema"
)

const awkwardTypes = `
	SELECT
		INTERVAL '1 day 1 hour' AS lead, 'ab12cd34-1111-4222-8333-444455556666'::UUID AS id, '{"a": 1}'::JSON AS doc,
		[sum(9007199254740993)] AS sums, MAP {'k': INTERVAL 2 SECONDS} AS waits, {'n': sum(1), 'id': NULL::UUID} AS pair`

const readers = `
import sys, datetime, datasets, pandas, polars, pyarrow
parquet, arrow, cache = sys.argv[1:]
wanted = {
    "lead": datetime.timedelta(hours=25), "id": "ab12cd34-1111-4222-8333-444455556666", "doc": '{"a": 1}',
    "sums": [9007199254740993], "waits": [{"key": "k", "value": datetime.timedelta(seconds=2)}], "pair": {"n": 1, "id": None},
}
for found in [
    pandas.read_parquet(parquet).iloc[0], pyarrow.ipc.open_stream(arrow).read_pandas().iloc[0],
    polars.read_parquet(parquet).row(0, named=True), polars.read_ipc_stream(arrow).row(0, named=True),
    datasets.Dataset.from_parquet(parquet, cache_dir=cache)[0], datasets.Dataset.from_file(arrow)[0],
]:
    found = {name: list(value) if isinstance(wanted[name], list) else value for name, value in found.items()}
    assert found == wanted, found
`

func TestPandasPolarsAndDatasetsReadTheSameValues(t *testing.T) {
	t.Parallel()
	python, dir := testkit.Env(t, "ALMANAC_TEST_PYTHON", "a Python that has pandas, polars and datasets"), t.TempDir()
	for _, format := range []string{"parquet", "arrow"} {
		db, err := schema.Scratch(t.Context(), schema.Options{})
		testkit.Check(t, err)
		var written bytes.Buffer
		testkit.Check(t, query.Run(t.Context(), db, awkwardTypes, &written, query.Options{Format: format}))
		testkit.Check(t, db.Close())
		testkit.WriteFile(t, filepath.Join(dir, format), written.Bytes())
	}
	command := exec.CommandContext(t.Context(), python, "-c", readers, filepath.Join(dir, "parquet"), filepath.Join(dir, "arrow"), t.TempDir())
	command.Env = append(command.Environ(), "HF_HUB_OFFLINE=1", "HF_HOME="+dir)
	said, err := command.CombinedOutput()
	testkit.Equal(t, string(said), err, nil)
}
