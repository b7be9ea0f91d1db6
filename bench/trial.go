package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// A child's peak memory is counted from its parent's. So the benchmark stays small, and
// starts itself again for what needs much memory.
const (
	inputChild = "input"
	hubChild   = "hub"
)

const warehouseFile = "almanac.duckdb"

// trial times one input at one size, in a folder of its own. After its first error it runs nothing more.
type trial struct {
	options
	sheet
	self, dir string
	env       []string
	err       error
}

// try prints what it has timed, even if a command then failed.
func (o options) try(ctx context.Context, s shape, scale float64, dir string) (sheet, error) {
	self, err := os.Executable()
	t := &trial{options: o, self: self, dir: dir, err: err}
	t.failed(os.Mkdir(dir, 0o755))
	_, description := t.execute(ctx, self, "-child", inputChild, "-shapes", s.name,
		fmt.Sprint("-seed=", o.seed), fmt.Sprint("-scale=", scale), fmt.Sprint("-main=", o.isMainOnly))
	if t.err != nil {
		return t.sheet, t.err
	}
	fmt.Printf("%s: %s.\n", s.name, description)
	for range o.repeat {
		t.remove(warehouseFile, "export")
		s.timeMainJob(ctx, t)
	}
	if !o.isMainOnly {
		s.timeTheRest(ctx, t)
	}
	fmt.Printf("%s\n%s\n", t.sizes(), t.table().Render(0))
	if o.keep == "" {
		t.remove(".")
	}
	return t.sheet, t.err
}

// failed keeps err if it is the first, and reports whether there has been any.
func (t *trial) failed(err error) bool {
	if t.err == nil {
		t.err = err
	}
	return t.err != nil
}

func (t *trial) path(name string) string { return filepath.Join(t.dir, name) }

func (t *trial) remove(names ...string) {
	for _, name := range names {
		t.failed(os.RemoveAll(t.path(name)))
	}
}

func (t *trial) writeFile(name, content string) {
	t.failed(os.WriteFile(t.path(name), []byte(content), 0o644))
}

func (t *trial) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env = t.dir, append(append(os.Environ(), "ALMANAC_DB=", "ALMANAC_KEY="), t.env...)
	return command
}

func (t *trial) execute(ctx context.Context, program string, args ...string) (c cost, output string) {
	if t.err != nil {
		return c, ""
	}
	syscall.Sync() // the last command's writes are not this one's cost
	command := t.command(ctx, program, args...)
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	started := time.Now()
	if err := command.Run(); err != nil {
		t.err = fmt.Errorf("%s %.200s: %w\n%.2000s%s", filepath.Base(program), strings.Join(args, " "), err, &stdout, &stderr)
		return c, ""
	}
	return costOf(command, started), stdout.String()
}

// costOf is for a command that has just ended.
func costOf(command *exec.Cmd, started time.Time) cost {
	state := command.ProcessState
	c := cost{wall: time.Since(started), cpu: state.UserTime() + state.SystemTime(), peakMiB: state.SysUsage().(*syscall.Rusage).Maxrss >> 10}
	if runtime.GOOS == "darwin" { // which counts bytes, not KiB
		c.peakMiB >>= 10
	}
	return c
}

// ask runs almanac untimed.
func (t *trial) ask(ctx context.Context, args ...string) (output string) {
	_, output = t.execute(ctx, t.program, args...)
	return output
}

// timeProgram records one run of a program as work.
func (t *trial) timeProgram(ctx context.Context, work, program string, args ...string) (output string) {
	c, output := t.execute(ctx, program, args...)
	if t.err == nil {
		t.add(work, c)
	}
	return output
}

// time records one run of almanac as work.
func (t *trial) time(ctx context.Context, work string, args ...string) (output string) {
	return t.timeProgram(ctx, work, t.program, args...)
}

// timeRead takes the median of three if a read is quick enough for noise to matter.
func (t *trial) timeRead(ctx context.Context, work string, args ...string) {
	t.time(ctx, work, args...)
	if t.cost(work).wall < time.Second {
		t.time(ctx, work, args...)
		t.time(ctx, work, args...)
	}
}

// timeLines times command lines that need no quoting, each once and under its own text.
func (t *trial) timeLines(ctx context.Context, lines ...string) {
	for _, line := range lines {
		t.time(ctx, line, strings.Fields(line)...)
	}
}
