package backup

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"math"
	"os"
	"path"
	"slices"
	"strings"

	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/schema"
)

const (
	// DailyCheck is how much one backup reads again, and FullCheck has it read all.
	DailyCheck = 64 << 20
	FullCheck  = math.MaxInt64
	// openingBytes is the cost of a file, however small.
	openingBytes = 32 << 10
	// nextName holds the path at which the next check starts.
	nextName = "next-check"
	// damagedName holds the objects that could not be mended, since most of their bytes may still be right.
	damagedName = "damaged/"
	// altered is the fault of an object that was read to its end. One that could not be may be sound.
	altered = "it is damaged: its name is not its hash"
	missing = "it is missing"
)

// check requires that a file is what its name says.
func (s *store) check(name string) error {
	if strings.HasSuffix(name, ".json") {
		data, err := os.ReadFile(s.path(name))
		if err != nil {
			return err
		}
		return manifest.CheckSeal(name, data)
	}
	found, err := manifest.HashFile(s.path(name))
	if err == nil && found.String() != path.Base(name) {
		return &wire.Fault{Cause: altered}
	}
	return err
}

// isSound reads a held file, once, and gives it up if it is damaged or cannot be read.
func (s *store) isSound(name string) bool {
	s.mutex.Lock()
	isHeld := s.held[name]
	isKnown := s.checked[name] || s.written[name]
	s.mutex.Unlock()
	if !isHeld || isKnown {
		return isHeld
	}
	err := s.check(name)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.checked[name] = true; err != nil {
		s.damaged[name] = wire.At(name, 0, err)
		delete(s.held, name)
	}
	return err == nil
}

// expect notes a file that should be there, if it is not.
func (s *store) expect(name string) {
	if !s.held[name] && s.damaged[name] == nil {
		s.damaged[name] = &wire.Fault{File: name, Cause: missing}
	}
}

// soundCopy gives the path of a file, or else of its twin. It is empty if neither is sound.
func (s *store) soundCopy(name string) string {
	s.expect(name)
	for _, name := range []string{name, twinOf(name)} {
		if s.isSound(name) {
			return s.path(name)
		}
	}
	return ""
}

func (s *store) read(name string) ([]byte, error) {
	if found := s.soundCopy(name); found != "" {
		return os.ReadFile(found)
	}
	return nil, s.damaged[name]
}

// checkShare reads files in the order of their paths, from where the last check
// stopped, so that each has its turn. It gives the first that it left.
func (s *store) checkShare(ctx context.Context, budget int64) (next string, err error) {
	names := slices.Sorted(maps.Keys(s.held))
	last, _ := os.ReadFile(s.path(nextName)) // without it, any start will do
	start, _ := slices.BinarySearch(names, string(last))
	budget = cmp.Or(budget, DailyCheck)
	for _, name := range slices.Concat(names[start:], names[:start]) {
		if budget <= 0 || ctx.Err() != nil {
			return name, ctx.Err()
		}
		budget -= openingBytes
		info, err := os.Stat(s.path(name))
		if s.isSound(name) && err == nil {
			if budget -= info.Size(); info.Size() <= twinBytes {
				s.expect(twinOf(name))
			}
		}
	}
	return "", nil
}

func (s *store) endShare(next string) error {
	if next == "" {
		return os.RemoveAll(s.path(nextName))
	}
	return s.write(nextName, []byte(next))
}

func (s *store) mendFromTwins() error {
	for _, name := range slices.Sorted(maps.Keys(s.damaged)) {
		if s.isSound(twinOf(name)) {
			data, err := os.ReadFile(s.path(twinOf(name)))
			if err != nil {
				return err
			}
			s.putTwins(name, data)
		}
	}
	return s.flush()
}

// settleDamage sorts the damaged files by whether they were written again. It moves
// the altered objects that were not aside, so that each raises the alarm once.
func (s *store) settleDamage() (mended, lost []string, err error) {
	if err := s.flush(); err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(s.damaged)) {
		if s.written[name] {
			mended = append(mended, name)
			continue
		}
		if lost = append(lost, name); s.damaged[name].Cause == altered {
			if err := s.moveAside(name); err != nil {
				return nil, nil, err
			}
		}
	}
	return mended, lost, nil
}

func (s *store) moveAside(name string) error {
	if _, err := os.Lstat(s.path(name)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := os.MkdirAll(s.path(damagedName), privateFolder); err != nil {
		return err
	}
	_ = os.Chmod(s.path(name), privateFile) // not every file system has modes
	return os.Rename(s.path(name), s.path(damagedName+strings.ReplaceAll(name, "/", "-")))
}

func (s *store) faults() []*wire.Fault {
	return slices.SortedFunc(maps.Values(s.damaged), func(a, b *wire.Fault) int { return strings.Compare(a.File, b.File) })
}

// Checked counts what Verify read.
type Checked struct {
	States int `json:"states"`
	Files  int `json:"files"`
}

// Verify reads every file, and requires all that any state needs. It changes nothing.
func Verify(ctx context.Context, waiting schema.Options, dir string) (checked Checked, faults []*wire.Fault, err error) {
	s, err := openExisting(ctx, waiting, dir)
	if err != nil {
		return checked, nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if _, err := s.checkShare(ctx, FullCheck); err != nil {
		return checked, nil, err
	}
	names, needed := s.stateNames(), map[string]bool{}
	for _, name := range names {
		if err := s.mark(name, needed); err != nil && len(s.damaged) == 0 {
			return checked, nil, err
		}
	}
	for name := range needed {
		s.expect(name)
	}
	// A kill can come between twins, which is no fault unless a state was finished that needs them.
	latest := statePath(s.latestName())
	maps.DeleteFunc(s.damaged, func(name string, fault *wire.Fault) bool {
		original := strings.TrimPrefix(name, spare)
		return fault.Cause == missing && (strings.HasPrefix(original, objects) && !needed[original] || name == spare+latest)
	})
	return Checked{States: len(names), Files: len(s.checked)}, s.faults(), nil
}
