package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
)

// Entry is a file in a listing.
type Entry struct {
	Path string // from the repository's root, with slashes; safe to join to a folder
	Size int64
	// Hash is the SHA-256 of a file kept in LFS (64 hex digits), or else its Git
	// blob id (40). Equal hashes mean equal bytes.
	Hash string
}

var (
	commitPattern = regexp.MustCompile(`^[0-9a-f]{40}$`)
	hashPattern   = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

// Matches reports whether the file at diskPath has the entry's bytes. A missing file does not.
func (e Entry) Matches(diskPath string) (bool, error) {
	info, err := os.Stat(diskPath)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil || info.Size() != e.Size {
		return false, err
	}
	found, err := digestFile(diskPath)
	return err == nil && found.check(e.Hash) == nil, err
}

// digest holds both of the names that the Hub may give to some bytes.
type digest struct {
	size           int64
	sha256, blobID string
}

func (d digest) check(wanted string) error {
	found := d.sha256
	if len(wanted) == len(d.blobID) {
		found = d.blobID
	}
	if found != wanted {
		return fmt.Errorf("found %d bytes with hash %s, wanted %s", d.size, found, wanted)
	}
	return nil
}

// hasher computes the digest of the size bytes written to it.
func hasher(size int64) (io.Writer, func() digest) {
	plain, blob := sha256.New(), sha1.New()
	fmt.Fprintf(blob, "blob %d\x00", size)
	return io.MultiWriter(plain, blob), func() digest {
		return digest{size, hex.EncodeToString(plain.Sum(nil)), hex.EncodeToString(blob.Sum(nil))}
	}
}

func digestBytes(content []byte) digest {
	hashes, sum := hasher(int64(len(content)))
	_, _ = hashes.Write(content) // hashes never fail
	return sum()
}

// checkFile requires that a file has a hash of either kind.
func checkFile(path, wanted string) error {
	found, err := digestFile(path)
	if err != nil {
		return err
	}
	return found.check(wanted)
}

func digestFile(path string) (digest, error) {
	file, err := os.Open(path)
	if err != nil {
		return digest{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return digest{}, err
	}
	hashes, sum := hasher(info.Size())
	_, err = io.Copy(hashes, file)
	return sum(), err
}
