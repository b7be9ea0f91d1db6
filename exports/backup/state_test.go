package backup

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"almanac/internal/manifest"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
)

// FuzzPaginate requires that pages make up the text, end with lines, and hold enough for each level to have fewer.
func FuzzPaginate(f *testing.F) {
	f.Add([]byte(`    "sha256": "`), uint16(3000), []byte("}"))
	f.Add([]byte{}, uint16(0), []byte("\n\n"))
	f.Fuzz(func(t *testing.T, start []byte, lines uint16, end []byte) {
		var text []byte
		for n := range lines % 4096 {
			text = fmt.Appendf(text, "%.200s%s\n", start, wire.Sum(fmt.Append(nil, n)))
		}
		text = append(text, end...)
		pages := paginate(text)
		testkit.Equal(t, "the pages are the text", bytes.Equal(slices.Concat(pages...), text), true)
		for _, page := range pages[:max(0, len(pages)-1)] {
			testkit.Equal(t, "a page ends a line, and has 1 KiB", bytes.HasSuffix(page, []byte("\n")) && len(page) >= 1<<10, true)
		}
	})
}

// FuzzState puts other text in a state's file. As damage, it is named and the twin serves. Sealed anew
// in both files, it gives the manifest that was saved or an error, and never another manifest.
func FuzzState(f *testing.F) {
	m := &manifest.Manifest{Format: manifest.Backup, FormatVersion: manifest.FormatVersion}
	for n := range 40 {
		m.Files = append(m.Files, manifest.File{Path: fmt.Sprintf("kept/%02d", n), SHA256: wire.Sum(fmt.Append(nil, n))})
	}
	document, err := m.Bytes()
	testkit.Check(f, err)
	dir := f.TempDir()
	s, err := open(f.Context(), schema.Options{}, dir)
	testkit.Check(f, err)
	testkit.Check(f, s.prepare())
	state, err := s.putManifest(m, document, privateFile)
	testkit.Check(f, err)
	testkit.Equal(f, "levels of pages", state.Depth, 2)
	name, err := s.putState(state, time.Unix(0, 0))
	testkit.Check(f, err)
	testkit.Check(f, s.close())
	sound := testkit.ReadFile(f, filepath.Join(dir, statePath(name)))
	members := bytes.SplitAfterN(sound, []byte("\n"), 3)[2]
	f.Add(sound[:len(sound)/2], false)
	f.Add(members, true)
	f.Add(bytes.Replace(members, []byte(`"depth": 2`), []byte(`"depth": 3`), 1), true)

	f.Fuzz(func(t *testing.T, text []byte, isSealed bool) {
		twin := sound
		if isSealed {
			text = fmt.Appendf(nil, "{\n  \"self_sha256\": \"%s\",\n%s", wire.Sum(append([]byte("{\n"), text...)), text)
			twin = text
		}
		testkit.Check(t, os.WriteFile(filepath.Join(dir, statePath(name)), text, privateFile))
		testkit.Check(t, os.WriteFile(filepath.Join(dir, twinOf(statePath(name))), twin, privateFile))
		s, err := open(t.Context(), schema.Options{}, dir)
		testkit.Check(t, err)
		defer func() { testkit.Check(t, s.close()) }()

		_, loaded, err := s.load(name)
		if !isSealed {
			testkit.Equal(t, "the damage is named", s.damaged[statePath(name)] != nil, !bytes.Equal(text, sound))
		} else if err != nil && !bytes.Equal(text, sound) {
			return
		}
		testkit.Check(t, err)
		found, err := loaded.Bytes()
		testkit.Check(t, err)
		testkit.Equal(t, "the manifest", string(found), string(document))

		// What mark misses, Remove would delete.
		needed := map[string]bool{}
		testkit.Check(t, s.mark(name, needed))
		for _, file := range m.Files {
			testkit.Equal(t, file.Path+" is needed", needed[objectPath(file.SHA256)], true)
		}
	})
}
