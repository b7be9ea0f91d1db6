package schema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// readerPatience is how long a writer gives a reader to finish before working around it.
const readerPatience = time.Second

// busyError is a lock that someone else holds.
type busyError struct{ holder string }

func (e busyError) Error() string { return e.holder }

var engineLock = regexp.MustCompile(`(?s)Could not set lock on file.*?(?:held in (.*?\(PID \d+\))|$)`)

// holderOf names who holds the lock that err ran into, and is empty for any other error.
func holderOf(err error) string {
	if busy, ok := errors.AsType[busyError](err); ok {
		return busy.holder
	}
	if err != nil {
		if match := engineLock.FindStringSubmatch(err.Error()); match != nil {
			return cmp.Or(match[1], "another process")
		}
	}
	return ""
}

func isBusy(err error) bool { return holderOf(err) != "" }

// whileBusy repeats attempt until it gets past other holders or the wait is over.
func (o Options) whileBusy(ctx context.Context, attempt func() error) error {
	started, told := time.Now(), false
	for {
		err := attempt()
		holder := holderOf(err)
		switch {
		case holder == "":
			return err
		case time.Since(started) >= o.Wait:
			return fmt.Errorf("%s is in use by %s, and still was after %s; close that, or allow longer with --wait", o.Path, holder, o.Wait)
		case !told && o.Notice != nil:
			told = true
			o.Notice(fmt.Sprintf("%s is in use by %s; waiting up to %s", o.Path, holder, o.Wait))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// Lock takes a folder, or a lock file of our own, which names its holder. The kernel releases it if we die.
func (o Options) Lock(ctx context.Context, path string) (unlock func() error, err error) {
	lock := flock.New(path, flock.SetPermissions(0o644))
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		lock = flock.New(path, flock.SetFlag(os.O_RDONLY))
	}
	err = o.whileBusy(ctx, func() error {
		locked, err := lock.TryLock()
		if err == nil && !locked {
			holder, _ := os.ReadFile(path) // unreadable only costs the name
			return busyError{cmp.Or(strings.TrimSpace(string(holder)), "another Almanac job")}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	_ = os.WriteFile(path, fmt.Appendf(nil, "another Almanac job (PID %d)\n", os.Getpid()), 0o644) // likewise
	return lock.Unlock, nil
}

// leaveReadersBehind replaces the file with a copy of itself. Its readers keep
// the old one, and the copy can be written in place like any other.
func leaveReadersBehind(path string) error {
	original, err := os.Open(path)
	if err != nil {
		return err
	}
	defer original.Close()
	// A read lock of the engine's own sort fails if there is a writer, and keeps one from starting.
	if syscall.FcntlFlock(original.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_RDLCK}) != nil {
		return busyError{"another writer"}
	}
	// Copies left by a kill are as large as the warehouse.
	drafts := path + ".copy"
	if err := cmp.Or(os.RemoveAll(drafts), os.Mkdir(drafts, 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(drafts)
	copied, err := renameio.NewPendingFile(path, renameio.WithTempDir(drafts), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	if _, err := io.Copy(copied.File, original); err != nil {
		return errors.Join(fmt.Errorf("copying %s, which a reader holds: %w", path, err), copied.Cleanup())
	}
	return copied.CloseAtomicallyReplace()
}
