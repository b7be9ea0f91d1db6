package folder

import (
	"fmt"

	"almanac/internal/manifest"
)

// ErrNoExport is the error for a folder that holds none.
func ErrNoExport(dir string) error {
	return fmt.Errorf("there is no export in %s: run `almanac export` first, or name its folder with --out", dir)
}

// ReadExport is for what lets files out, and so refuses a backup.
func ReadExport(dir string) (*manifest.Manifest, error) {
	m, err := manifest.Read(dir)
	if err == nil && m.Format != manifest.Export {
		return nil, fmt.Errorf("%s is a backup, which withholds nothing; wanted an export", dir)
	}
	return m, err
}
