package hub_test

import (
	"testing"

	"almanac/internal/hub/hubtest"
)

func TestReadsWhatTheOfficialClientUploads(t *testing.T) {
	t.Parallel()
	h, client := newHub(t)
	dir, _ := onDisk(t, sample())
	h.OfficialUpload(id, dir)
	equal(t, "objects and parts stored", h.Count(hubtest.Put), 1+12)
	equal(t, "multipart uploads", h.Count(hubtest.Complete), 1)

	files, err := mirror(t, h, client)
	must(t, err)
	sameFiles(t, files, sample())
}

func TestTheOfficialClientReadsWhatIsCommitted(t *testing.T) {
	t.Parallel()
	h, client := newHub(t)
	head, err := client.Commit(t.Context(), repo, change(t, h, sample()))
	must(t, err)

	files := h.ReadDir(h.SnapshotDownload(id))
	delete(files, ".gitattributes")
	sameFiles(t, files, sample())

	// The official client skips a file whose hash, computed its own way, is the Hub's.
	dir, _ := onDisk(t, sample())
	equal(t, "head after it sends the same files", h.OfficialUpload(id, dir), head)
}
