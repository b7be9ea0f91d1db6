package manifest_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	"almanac/internal/manifest"
	"almanac/internal/testkit"
	"almanac/internal/wire"
)

// sealed makes a manifest of any members, to reach the checks behind the seal.
func sealed(members string) []byte {
	rest := members + "\n}\n"
	return fmt.Appendf(nil, "{\n  \"self_sha256\": \"%s\",\n%s", wire.Sum([]byte("{\n"+rest)), rest)
}

func TestAPathThatIsListedTwiceIsRefused(t *testing.T) {
	_, err := manifest.Parse(manifest.Name, sealed(`"format":"almanac-export","format_version":2,"files":[{"path":"a"},{"path":"b"},{"path":"a","size":1}]`))
	testkit.Fails(t, err, `found the path "a" twice`)
}

// FuzzParse requires that a manifest which is taken names each file once and inside its folder, and means the same when written again.
func FuzzParse(f *testing.F) {
	file := func(path string) string {
		return fmt.Sprintf(`{"path":%q,"size":1,"sha256":"%s"}`, path, wire.Sum([]byte(path)))
	}
	f.Add(`"format":"almanac-export","format_version":2,"files":[`+file("b/c")+","+file("a")+"]", uint16(0))
	f.Add(`"format":"almanac-backup","format_version":1,"files":[{"path":"b","size":1},{"path":"c","size":2}]`, uint16(0))
	f.Add(`"format":"almanac-backup","format_version":2,"dataset":{"period":60},"runs":[{"run_id":1,"cutoff":"2026-10-01T23:59:59.999999Z"}]`, uint16(120))
	f.Fuzz(func(t *testing.T, members string, place uint16) {
		m, err := manifest.Parse(manifest.Name, sealed(members))
		if err != nil {
			testkit.Fails(t, err, manifest.Name)
			return
		}
		for i, file := range m.Files {
			_, isFound := m.Find(file.Path)
			testkit.Equal(t, file.Path+" is inside the folder, and is found", filepath.IsLocal(file.Path) && isFound, true)
			testkit.Equal(t, file.Path+" is listed twice", i > 0 && m.Files[i-1].Path == file.Path, false)
		}
		written, err := m.Bytes()
		testkit.Check(t, err)
		again, err := manifest.Parse(manifest.Name, written)
		testkit.Check(t, err)
		rewritten, err := again.Bytes()
		testkit.Check(t, err)
		testkit.Equal(t, "written again", string(rewritten), string(written))

		damaged := bytes.Clone(written)
		damaged[int(place)%len(damaged)] ^= 1
		// Format 1 had no seal, so its manifests are taken without one.
		if _, err := manifest.Parse(manifest.Name, damaged); err == nil && m.FormatVersion != 1 {
			t.Errorf("a changed manifest is taken:\n%s", damaged)
		}
	})
}
