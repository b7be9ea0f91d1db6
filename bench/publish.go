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

// timePublishing times sending the whole export, and then one more day of it. The Hub holds all that it is sent in memory.
func (t *trial) timePublishing(ctx context.Context, addDay func()) {
	hub := exec.CommandContext(ctx, t.self, "-child", hubChild)
	hub.Stderr = os.Stderr
	input, inputErr := hub.StdinPipe()
	output, outputErr := hub.StdoutPipe()
	if t.failed(errors.Join(inputErr, outputErr)) || t.failed(hub.Start()) {
		return
	}
	variables, err := bufio.NewReader(output).ReadString('\n')
	t.failed(err)
	t.env = strings.Fields(variables)
	t.time(ctx, "publish, on loopback", "publish", "bench/almanac")
	addDay()
	t.time(ctx, "publish, one more day", "publish", "bench/almanac")
	t.env = nil
	t.failed(errors.Join(input.Close(), hub.Wait()))
}
