package table_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"testing"

	"almanac/ingest/table"
	"almanac/internal/hub"
	"almanac/internal/hub/hubtest"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

func TestImportFromTheHubRecordsCommitAndHash(t *testing.T) {
	server, db := hubtest.New(t, hubtest.Options{}), schematest.Warehouse(t, schema.Options{})
	const first = "id,n\na,1\n"
	commit := server.Seed("owner/census", hubtest.Files{"data/1.csv": []byte(first), "data/deep/2.csv": []byte("id,n\nb,2\n"), "README.md": []byte("# Census\n")})
	load := func(path, name string) (table.Imported, error) {
		connect := func() (*hub.Client, error) { return server.Client(""), nil }
		return table.WithSource(t.Context(), "hf://datasets/owner/census"+path, connect, func(source table.Source) (table.Imported, error) {
			return table.Import(t.Context(), db, source, table.Request{Table: name})
		})
	}
	for name, c := range map[string]struct {
		path string
		rows int
	}{"whole": {"", 2}, "folder": {"/data", 2}, "file": {"/data/1.csv", 1}, "glob": {"/data/*.csv", 1}, "deep": {"/**/?.csv", 2}} {
		imported, err := load(c.path, name)
		testkit.Check(t, err)
		testkit.Equal(t, name, imported.Rows, c.rows)
	}
	testkit.Equal(t, "the record", schematest.Value[string](t, db, "SELECT concat_ws(' ', commit, file, sha256) FROM store.imports WHERE name = 'glob'"),
		fmt.Sprintf("%s data/1.csv %x", commit, sha256.Sum256([]byte(first))))

	server.Seed("owner/census", hubtest.Files{"data/1.csv": []byte("id,n\na,9\n")})
	_, err := load("/data/1.csv", "file")
	testkit.Fails(t, err, "--replace")
	pinned, err := load("@"+commit+"/data/1.csv", "file")
	testkit.Check(t, err)
	testkit.Equal(t, "the first commit changes the table", pinned.HasChanged, false)
}

func TestANULInANameIsImported(t *testing.T) {
	db, path := schematest.Warehouse(t, schema.Options{}), filepath.Join(t.TempDir(), "file")
	for name, c := range map[string]struct{ file, content, wanted string }{
		"header": {"a.csv", "a_rather_long_name,b\x00c\nx,1\n", `{"a_rather_long_name":"x","b` + "\ufffd" + `c":1}`},
		"key":    {"a.jsonl", `{"b\u0000c":1}`, `{"b` + "\ufffd" + `c":1}`},
		"inner":  {"a.jsonl", `{"a":{"b\u0000c":1}}`, `{"a":"{\"b\\u0000c\":1}"}`},
		"folder": {"b%00=c%00/a.csv", "a\n1\n", `{"a":1,"b` + "\ufffd" + `":"c` + "\ufffd" + `"}`},
	} {
		testkit.WriteFile(t, path, []byte(c.content))
		_, err := table.Import(t.Context(), db, table.Source{Files: []table.File{{Name: c.file, Path: path}}}, table.Request{Table: "in_" + name})
		testkit.Check(t, err)
		testkit.Equal(t, name, schematest.Value[string](t, db, "SELECT to_json(r)::VARCHAR FROM imports.in_"+name+" AS r"), c.wanted)
	}
}
