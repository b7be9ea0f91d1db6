package manifest_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"almanac/internal/manifest"
	"almanac/internal/testkit"
	"almanac/internal/wire"
)

func TestEveryFlippedBitIsRefused(t *testing.T) {
	m := manifest.Manifest{
		Format: manifest.Export, FormatVersion: manifest.FormatVersion,
		Runs:  []manifest.Run{{ID: 1, RecordedAt: time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)}},
		Files: []manifest.File{{Path: "a", Size: 1, SHA256: wire.Sum([]byte("a"))}},
	}
	sound, err := m.Bytes()
	testkit.Check(t, err)
	_, err = manifest.Parse(manifest.Name, sound)
	testkit.Check(t, err)
	for bit := range 8 * len(sound) {
		flipped := slices.Clone(sound)
		flipped[bit/8] ^= 1 << (bit % 8)
		if _, err := manifest.Parse(manifest.Name, flipped); err == nil {
			t.Fatalf("bit %d passes:\n%s", bit, flipped)
		}
	}

	lines := slices.Collect(bytes.Lines(sound))
	others := bytes.Join(slices.Delete(slices.Clone(lines), 1, 2), nil)
	testkit.Equal(t, "the second line", string(lines[1]), `  "self_sha256": "`+wire.Sum(others).String()+"\",\n")
	_, err = manifest.Parse(manifest.Name, others)
	testkit.Fails(t, err, "damaged or was edited")
}
