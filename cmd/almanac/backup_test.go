package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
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

// clone is a new desk with the same files, and their times.
func (d *desk) clone() *desk {
	other := newDesk(d.T)
	d.must("cp", "-Rp", d.dir+"/.", other.dir)
	other.env = d.env
	return other
}

// Under a fixed clock a backup's bytes are settled, so the rerun must give the very files of one that was left alone.
func TestAKilledBackupLosesNoState(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*testing.T) *desk{
		"a later state": func(t *testing.T) *desk {
			d, daily := newDesk(t), generate(t, 6, 300)
			d.env = append(d.env, "TEST_NOW=2027-02-01T00:00:00Z")
			d.must("almanac", append([]string{"ingest"}, daily(1)[1:]...)...)
			d.must("almanac", "backup", "backup")
			d.must("almanac", append([]string{"ingest"}, daily(6)[1:]...)...)
			return d
		},
		"over one of format 1": func(t *testing.T) *desk {
			testkit.Long(t)
			d := withFormat1(t)
			d.must("almanac", "upgrade")
			return d
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			before, args := prepare(t), []string{"backup", "backup"}
			saved := func(d *desk) map[string][]byte { return testkit.Tree(t, d.dir+"/backup", ".") }
			undisturbed := before.clone()
			k, whileWriting := undisturbed.newKiller(4, args...), 0
			for k.hasMore() {
				d := before.clone()
				// The second kill stops the backup that is mending the first.
				for range 2 {
					if k.stop(d, syscall.SIGKILL, args...) && exists(d.dir+"/backup/.staging") {
						whileWriting++
					}
					d.must("almanac", "verify", "backup")
				}
				d.must("almanac", args...)
				testkit.SameFiles(t, "after the kills", saved(d), saved(undisturbed))
				testkit.Equal(t, "the warehouse is unchanged", bytes.Equal(d.warehouse(), before.warehouse()), true)
				testkit.Check(t, os.RemoveAll(d.dir))
			}
			t.Log(whileWriting, "of", k.count, "kills left staged files")
		})
	}
}

// The backup has runs, definitions, imported tables and a trust index.
func TestAKilledRestoreLeavesNoWarehouseOrAllOfIt(t *testing.T) {
	t.Parallel()
	d, digest := withFormat1(t), digestQuery(t, format1Views)
	if testkit.IsLong() { // so that it is a backup with states
		d.must("almanac", "upgrade")
		d.must("almanac", "backup", "backup")
	}
	d.env = append(d.env, "ALMANAC_DB=restored.duckdb")
	args, restored := []string{"restore", "backup", "--key", "archive/did.json"}, filepath.Join(d.dir, "restored.duckdb")
	saved, wanted := testkit.Tree(t, d.dir, "backup"), oldAnswer(t, digest)
	k := d.newKiller(5, args...)
	testkit.Check(t, os.Remove(restored))
	for k.hasMore() {
		k.stop(d, syscall.SIGKILL, args...)
		if exists(restored) {
			testkit.Equal(t, "rows of a warehouse that a kill left", d.value(digest), wanted)
			testkit.Check(t, os.Remove(restored))
		}
	}
	d.must("almanac", args...)
	testkit.Equal(t, "rows after the kills", d.value(digest), wanted)
	testkit.Equal(t, "a draft is left", exists(restored+".draft"), false)
	testkit.SameFiles(t, "the backup", testkit.Tree(t, d.dir, "backup"), saved)
}
