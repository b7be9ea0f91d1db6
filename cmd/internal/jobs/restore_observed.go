package jobs

import (
	"errors"
	"io/fs"
	"path/filepath"

	"almanac/ingest"
	"almanac/internal/manifest"
	"almanac/internal/wire"
)

// ownKeys gives the keys that an observed history is trusted under without being told. The owner's private key vouches for itself. A
// backup is the owner's too, and may be all that is left, so if no key is named its own are taken.
func (r *restorer) ownKeys() (keys wire.Keys, err error) {
	if !wire.IsObserver(r.manifest.Publisher) {
		return nil, nil
	}
	if signer, err := r.Key().Read(r.manifest.Publisher); err == nil {
		keys = append(keys, signer.Key)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if r.manifest.Format != manifest.Backup || len(r.keys) > 0 {
		return keys, nil
	}
	for _, file := range r.manifest.Under("archive/keys/") {
		listed, err := ingest.ReadKeys(filepath.Join(r.dir, file.Path))
		if err != nil {
			return nil, err
		}
		keys = append(keys, listed...)
	}
	return keys, nil
}
