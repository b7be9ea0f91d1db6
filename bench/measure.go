package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"

	"almanac/internal/text"
	"almanac/internal/wire"
)

// bench runs programs in one folder, and keeps the first error.
type bench struct {
	self, program, baseline, python string
	quick                           bool

	dir   string
	env   []string
	table text.Table
	err   error
}

// cost is what one process took.
type cost struct {
	time    time.Duration
	peakMiB int64
}

// failed keeps err if it is the first, and reports whether there has been any.
func (b *bench) failed(err error) bool {
	if b.err == nil {
		b.err = err
	}
	return b.err != nil
}

func (b *bench) execute(ctx context.Context, program string, args ...string) (c cost, output string) {
	if b.err != nil {
		return c, ""
	}
	syscall.Sync() // the last command's writes are not this one's cost
	command := exec.CommandContext(ctx, program, args...)
	var stdout, stderr bytes.Buffer
	command.Dir, command.Stdout, command.Stderr = b.dir, &stdout, &stderr
	command.Env = append(append(os.Environ(), "ALMANAC_DB="), b.env...)
	started := time.Now()
	if err := command.Run(); err != nil {
		b.err = fmt.Errorf("%s %.200s: %w\n%s", program, fmt.Sprint(args), err, &stderr)
		return c, ""
	}
	c = cost{time.Since(started), command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10}
	if runtime.GOOS == "darwin" { // which counts bytes, not KiB
		c.peakMiB >>= 10
	}
	return c, stdout.String()
}

func (b *bench) add(what string, c cost, against string) {
	memory := ""
	if c.peakMiB > 0 {
		memory = text.Number(c.peakMiB)
	}
	b.table.Add(what, fmt.Sprintf("%.2f", c.time.Seconds()), memory, against)
}

// time runs almanac once.
func (b *bench) time(ctx context.Context, what string, args ...string) cost {
	c, _ := b.execute(ctx, b.program, args...)
	b.add(what, c, "")
	return c
}

// timeAgainst is time, with the ratio to the ingest.
func (b *bench) timeAgainst(ctx context.Context, ingest cost, args ...string) cost {
	c, _ := b.execute(ctx, b.program, args...)
	b.add(args[0], c, fmt.Sprintf("%.2f x ingest", c.time.Seconds()/ingest.time.Seconds()))
	return c
}

// timeRead takes the median of three if a read is quick enough for noise to matter.
func (b *bench) timeRead(ctx context.Context, what string, args ...string) {
	first, _ := b.execute(ctx, b.program, args...)
	if first.time < time.Second {
		second, _ := b.execute(ctx, b.program, args...)
		third, _ := b.execute(ctx, b.program, args...)
		first.time = max(min(first.time, second.time), min(max(first.time, second.time), third.time))
	}
	b.add(what, first, "")
}

// capsulesFiles lists the gzipped capsules under a folder, with their total size.
func capsulesFiles(dir string) (paths []string, size int64, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".gz" {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			paths, size = append(paths, path), size+info.Size()
		}
		return err
	})
	return paths, size, err
}

// floor is the least that any verifier must do: gunzip, and hash each line.
func floor(paths []string) (cost, error) {
	started := time.Now()
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, path := range paths {
		workers.Go(func() error {
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			var unzipped io.Reader
			if unzipped, err = gzip.NewReader(bufio.NewReader(file)); err != nil {
				return err
			}
			lines := bufio.NewScanner(unzipped)
			for lines.Scan() {
				wire.Sum(lines.Bytes())
			}
			return lines.Err()
		})
	}
	err := workers.Wait()
	return cost{time: time.Since(started)}, err
}
