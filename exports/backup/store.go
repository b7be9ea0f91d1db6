package backup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"almanac/exports/folder"
	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/schema"
)

// A backup withholds nothing, so it is its owner's alone. Copying the warehouse's
// mode would not do: its group, and the folders that shield it, are not the backup's.
const (
	privateFile   = 0o600
	privateFolder = 0o700
)

const (
	objects = "objects/"
	states  = "states/"
	// spare holds a twin of each state and small object. The warehouse cannot give
	// those of earlier states again, and one of them can be all that leads to the rest.
	spare     = "spare/"
	twinBytes = 64 << 10
	staging   = ".staging"
)

// ourPath matches objects and states. Whatever else lies in the folder is left alone.
var ourPath = regexp.MustCompile(`^(spare/)?(objects/[0-9a-f]{2}/[0-9a-f]{64}|states/\d{6,}-[0-9a-f]{8}\.json)$`)

func objectPath(hash wire.Hash) string { return objects + hash.String()[:2] + "/" + hash.String() }

func twinOf(name string) string {
	if original, isSpare := strings.CutPrefix(name, spare); isSpare {
		return original
	}
	return spare + name
}

// store is a backup's folder, locked. It is a folder.Store.
type store struct {
	dir    string
	unlock func() error
	// isMarked says that the marker was sound, and isDirty that there is a staging folder of ours.
	isMarked, isDirty bool

	mutex sync.Mutex
	// held are the files that are there and not known to be damaged, by their paths from dir.
	held map[string]bool
	// checked are the files that were read again, written those that are new, and damaged those that were found altered or missing.
	checked, written map[string]bool
	damaged          map[string]*wire.Fault
	bytesWritten     int64
	// writing waits for the disk while the writers go on, and folders are those with new names.
	writing errgroup.Group
	folders map[string]bool
}

func open(ctx context.Context, waiting schema.Options, dir string) (*store, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	unlock, err := folder.Lock(ctx, waiting, dir)
	if err != nil {
		return nil, err
	}
	s := &store{
		dir: dir, unlock: unlock, damaged: map[string]*wire.Fault{},
		held: map[string]bool{}, checked: map[string]bool{}, written: map[string]bool{}, folders: map[string]bool{},
	}
	s.writing.SetLimit(folder.SyncsAtOnce)
	for _, top := range []string{"objects", "states", "spare"} {
		err := fs.WalkDir(os.DirFS(dir), top, func(name string, _ fs.DirEntry, err error) error {
			if ourPath.MatchString(name) {
				s.held[name] = true
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, errors.Join(err, unlock())
		}
	}
	return s, nil
}

func (s *store) close() error {
	_ = s.writing.Wait() // flush has reported any error, or another came first
	if s.isDirty {
		_ = os.RemoveAll(s.path(staging)) // the next backup clears it otherwise
	}
	return s.unlock()
}

// prepare makes an empty staging folder, whatever a kill left in it.
func (s *store) prepare() error {
	s.isDirty = true
	if err := os.RemoveAll(s.path(staging)); err != nil {
		return err
	}
	return os.Mkdir(s.path(staging), privateFolder)
}

func (s *store) path(name string) string { return filepath.Join(s.dir, name) }

func (s *store) StagingPath(name string) string {
	return filepath.Join(s.dir, staging, wire.Sum([]byte(name)).String())
}

func (s *store) Holds(file manifest.File) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	name := objectPath(file.SHA256)
	return s.held[name] && (file.Size > twinBytes || s.held[twinOf(name)])
}

// Put reads an object that is there already, since the bytes to mend it are at hand.
func (s *store) Put(file manifest.File) error {
	name, staged := objectPath(file.SHA256), s.StagingPath(file.Path)
	isSmall := file.Size <= twinBytes
	if s.isSound(name) && (!isSmall || s.isSound(twinOf(name))) {
		return nil
	}
	if isSmall {
		data, err := os.ReadFile(staged)
		if err != nil {
			return err
		}
		s.putTwins(name, data)
	} else if s.reserve(name, file.Size) {
		s.writing.Go(func() error { return s.install(staged, name) })
	}
	return nil
}

// putTwins writes whichever of a file and its twin is not held. They are on the disk after flush.
func (s *store) putTwins(name string, data []byte) {
	for _, name := range []string{name, twinOf(name)} {
		if s.reserve(name, int64(len(data))) {
			s.writing.Go(func() error { return s.write(name, data) })
		}
	}
}

// reserve reports whether the caller is the one to write a file.
func (s *store) reserve(name string, size int64) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.held[name] {
		return false
	}
	s.held[name], s.written[name] = true, true
	s.bytesWritten += size
	return true
}

func (s *store) write(name string, data []byte) error {
	if err := os.WriteFile(s.StagingPath(name), data, privateFile); err != nil {
		return err
	}
	return s.install(s.StagingPath(name), name)
}

// install gives a file its name only once its bytes are on the disk.
func (s *store) install(staged, name string) error {
	_ = os.Chmod(staged, privateFile) // not every file system has modes
	if err := folder.Sync(staged); err != nil {
		return err
	}
	if err := os.MkdirAll(s.path(path.Dir(name)), privateFolder); err != nil {
		return err
	}
	s.mutex.Lock()
	for dir := name; dir != "."; s.folders[dir] = true {
		dir = path.Dir(dir)
	}
	s.mutex.Unlock()
	return os.Rename(staged, s.path(name))
}

// flush returns once all that was put is on the disk, under its name.
func (s *store) flush() error {
	if err := s.writing.Wait(); err != nil {
		return err
	}
	for dir := range s.folders {
		s.writing.Go(func() error { return folder.Sync(s.path(dir)) })
	}
	clear(s.folders)
	return s.writing.Wait()
}
