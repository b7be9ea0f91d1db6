package main

import (
	"path/filepath"
	"strings"
	"testing"

	"almanac/internal/testkit"
)

func TestABackupCanBeReadWithoutAlmanac(t *testing.T) {
	t.Parallel()
	d, daily := newDesk(t), generate(t, 1, 12)(1)
	d.must("almanac", daily...)
	d.must("almanac", "backup", "saved")
	var recipe string
	for _, block := range codeBlock.FindAllStringSubmatch(string(testkit.ReadFile(t, filepath.Join(repository, "docs/backups.md"))), -1) {
		if block[1] == "bash" {
			recipe = block[2]
		}
	}
	d.must("bash", "-eo", "pipefail", "-c", recipe)
	testkit.SameFiles(t, "signed files", testkit.Tree(t, d.dir+"/plain", "archive/batches"), testkit.Tree(t, d.dir+"/export", "archive/batches"))
	requireWhole(t, "plain", testkit.Tree(t, d.dir+"/plain", "."))

	d.must("bash", "-c", "rm -r plain; set -- saved/objects/*/*; echo >> $1")
	testkit.Fails(t, d.command("bash", "-eo", "pipefail", "-c", recipe).Run(), "exit status 1")
}

func TestTheFirstStateOfAnOldBackupIsSalvagedWithoutADefinitionsText(t *testing.T) {
	t.Parallel()
	d := withFormat1(t)
	const runs = "SELECT md5(string_agg(commitment || recorded_at, '' ORDER BY run_id)) FROM runs"
	testkit.WriteFile(t, d.dir+"/backup/archive/definitions/outcomes_v1.sql", nil)
	d.must("almanac", "upgrade")
	wanted := d.value(runs)
	restore := func(name string, args ...string) []string {
		return append([]string{"restore", "backup", "--key", "archive/did.json", "--db", name}, args...)
	}
	d.fails("the record of the definitions of format 1", restore("salvaged.duckdb", "--salvage")...)

	// The warehouse has that text, so the state that the old backup becomes is whole.
	d.must("almanac", "backup", "backup")
	first, _ := filepath.Glob(d.dir + "/backup/states/000001-*")
	d.must("almanac", restore("first.duckdb", "--state", strings.TrimSuffix(filepath.Base(first[0]), ".json"))...)
	for _, name := range []string{"salvaged.duckdb", "first.duckdb"} {
		d.env = append(d.env, "ALMANAC_DB="+name)
		testkit.Equal(t, "the runs of "+name, d.value(runs), wanted)
	}
}
