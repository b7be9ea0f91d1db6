package ingest

import "testing"

// SetKeepLimit is for a test that is not parallel.
func SetKeepLimit(t *testing.T, bytes int64) {
	usual := keepLimit
	keepLimit = bytes
	t.Cleanup(func() { keepLimit = usual })
}
