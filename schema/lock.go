package schema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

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
		case !told:
			told = true
			o.notice(fmt.Sprintf("%s is in use by %s; waiting up to %s", o.Path, holder, o.Wait))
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

// hold takes the writer's lock, and gives the file's real path.
func (o Options) hold(ctx context.Context, mayCreate bool) (path string, unlock func() error, err error) {
	path, err = locate(o.Path)
	if mayCreate && errors.Is(err, ErrNoWarehouse) {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err == nil {
		unlock, err = o.Lock(ctx, path+".lock")
	}
	if info, statErr := os.Stat(path); err == nil && statErr == nil && info.Mode()&0o004 == 0 {
		// The engine's log and spill hold rows too, and it takes their mode from the process.
		earlier, release := syscall.Umask(0o077), unlock
		syscall.Umask(earlier | int(^info.Mode()&0o077))
		unlock = func() error {
			syscall.Umask(earlier)
			return release()
		}
	}
	return path, unlock, err
}
