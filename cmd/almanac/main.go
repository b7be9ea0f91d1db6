// Command almanac keeps signed measurement capsules in one DuckDB file,
// freezes a prediction for each, scores it, and exports every day.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"almanac/internal/fetch"
	"almanac/internal/text"
	"almanac/schema"
)

// The exit statuses, besides 0 for done.
const (
	exitFailed = 1
	exitUsage  = 2
	exitFaults = 3
)

// errFaults ends a command whose report has already said what is wrong.
var errFaults = errors.New("an input was refused or a check found a fault")

// usageError is a mistake in the command line that only the command itself could find.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// heapFloor is never touched. Jobs keep little and discard much, so without it the collector would run every 4 MiB.
var heapFloor = make([]byte, 16<<20)

func main() { os.Exit(execute(time.Now, fetch.Options{})) }

func execute(now func() time.Time, http fetch.Options) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer runtime.KeepAlive(heapFloor)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv, http: http}
	a.options.Now = now
	command, err := rootCommand(a).ExecuteContextC(ctx)
	return a.exitStatus(command, err)
}

func (a *app) exitStatus(command *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	if errors.Is(err, errFaults) {
		return exitFaults
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted; nothing that was committed is lost, and running it again will finish the work")
	}
	fmt.Fprintln(a.stderr, "almanac:", text.CleanLines(err.Error()))
	if errors.Is(err, schema.ErrNoWarehouse) {
		a.pointToDemo()
	}
	if _, isUsage := errors.AsType[usageError](err); isUsage || !a.hasStarted {
		fmt.Fprintf(a.stderr, "See `%s --help`.\n", command.CommandPath())
		return exitUsage
	}
	if _, isFinding := errors.AsType[finding](err); isFinding {
		return exitFaults
	}
	return exitFailed
}

// finding is an error that a check raised about the data, not a failure to run.
type finding interface {
	error
	IsFinding()
}
