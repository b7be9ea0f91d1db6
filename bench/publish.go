package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"

	"almanac/internal/hub/hubtest"
)

const hubFlag = "-hub"

// outsideTests is the little that the test Hub asks of a test.
type outsideTests struct{ testing.TB }

func (outsideTests) Cleanup(func())                    {}
func (outsideTests) Errorf(format string, args ...any) { log.Fatalf(format, args...) }

// serveHub prints the variables that lead to a Hub on loopback, and serves until its input ends.
func serveHub() {
	hub := hubtest.New(outsideTests{}, hubtest.Options{PageSize: 1000, LFSThreshold: 10 << 20, PartSize: 1 << 30})
	fmt.Println(strings.Join(hub.Env(), " "))
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// publish times sending the whole export, and then one more day of it. The Hub is a process of
// its own, since it holds all that is published, and a child's peak memory is counted from its parent's.
func (b *bench) publish(ctx context.Context, day string) {
	hub := exec.CommandContext(ctx, b.self, hubFlag)
	hub.Stderr = os.Stderr
	input, inputErr := hub.StdinPipe()
	output, outputErr := hub.StdoutPipe()
	if b.failed(errors.Join(inputErr, outputErr)) || b.failed(hub.Start()) {
		return
	}
	variables, err := bufio.NewReader(output).ReadString('\n')
	b.failed(err)
	b.env = strings.Fields(variables)
	b.time(ctx, "publish, on loopback", "publish", "bench/almanac")
	b.execute(ctx, b.program, "daily", day, "--show-subjects")
	b.time(ctx, "publish, one more day", "publish", "bench/almanac")
	b.env = nil
	b.failed(errors.Join(input.Close(), hub.Wait()))
}
