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
	"regexp"
	"strings"
	"testing"
	"time"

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
	t.withServer(t.command(ctx, t.self, "-child", hubChild), func(variables string) {
		t.env = strings.Fields(variables)
		t.time(ctx, "publish, on loopback", "publish", "bench/almanac")
		addDay()
		t.time(ctx, "publish, one more day", "publish", "bench/almanac")
		t.env = nil
	})
}

// timeServing times the export's server from its start to its end, with one client between.
func (t *trial) timeServing(ctx context.Context) {
	served := t.withServer(t.command(ctx, t.program, "serve", "--port", "0"), func(greeting string) {
		t.time(ctx, "query --export: scoreboard, served", "query", "FROM scoreboard", "--export", loopbackURL.FindString(greeting))
	})
	if t.err == nil {
		t.add("serve, for that query", served)
	}
}

var loopbackURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+/`)

// withServer starts a server, gives work the first line that it prints, and then stops it.
func (t *trial) withServer(server *exec.Cmd, work func(greeting string)) cost {
	server.Stderr = os.Stderr
	input, inputErr := server.StdinPipe()
	output, outputErr := server.StdoutPipe()
	started := time.Now()
	if t.failed(errors.Join(inputErr, outputErr)) || t.failed(server.Start()) {
		return cost{}
	}
	greeting, err := bufio.NewReader(output).ReadString('\n')
	t.failed(err)
	work(greeting)
	if t.failed(errors.Join(server.Process.Signal(os.Interrupt), input.Close(), server.Wait())) {
		return cost{}
	}
	return costOf(server, started)
}
