package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"almanac/internal/synth"
	"almanac/internal/testkit"
)

// serve starts `almanac serve`, and gives its address.
func (d *desk) serve(dir string) string {
	server := d.command("almanac", "serve", "--port", "0", "--out", dir)
	output, err := server.StdoutPipe()
	testkit.Check(d, cmp.Or(err, server.Start()))
	d.Cleanup(func() { _ = server.Wait() }) // the test's end kills it
	line, err := bufio.NewReader(output).ReadString('\n')
	testkit.Check(d, err)
	return regexp.MustCompile(`http://\S+`).FindString(line)
}

func TestServeGivesOutOnlyWhatTheManifestLists(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.must("almanac", generate(t, 1, 10)(1)...)
	testkit.WriteFile(t, filepath.Join(d.dir, "export/notes.txt"), []byte("mine"))
	site := d.serve("export")
	for path, wanted := range map[string]string{"api/latest.json": "200 *", "data/reactions/2026/09/2026-09-26.parquet": "200 *", "notes.txt": "404 *", "data/": "404 *", "../almanac.duckdb": "404 *"} {
		response, err := http.Get(site + path)
		testkit.Check(t, err)
		testkit.Check(t, response.Body.Close())
		testkit.Equal(t, path, fmt.Sprint(response.StatusCode, " ", response.Header.Get("Access-Control-Allow-Origin")), wanted)
	}
}

// browser is a tab, with all that went wrong in it and all that it asked for.
type browser struct {
	*testing.T
	tab                context.Context
	mutex              sync.Mutex
	problems, requests []string
}

func newBrowser(t *testing.T) *browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium on PATH; .ci/run installs it")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(time.Minute))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	b := &browser{T: t}
	b.tab, stop = chromedp.NewContext(allocator)
	t.Cleanup(stop)
	testkit.Check(t, chromedp.Listen(b.tab, func(event any) {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			b.requests = append(b.requests, event.Request.URL)
		case *log.EventEntryAdded:
			b.problems = append(b.problems, event.Entry.Text)
		case *runtime.EventExceptionThrown, *runtime.EventConsoleAPICalled:
			b.problems = append(b.problems, "a script ran")
		}
	}))
	return b
}

func (b *browser) open(address string, width int64) {
	b.Helper()
	testkit.Check(b, chromedp.Do(b.tab, chromedp.EmulateViewport(width, 1290), chromedp.Navigate(address)))
	testkit.Equal(b, address+" scrolls sideways", b.read("String(document.documentElement.scrollWidth > innerWidth)"), "false")
}

func (b *browser) read(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[string](expression))
	testkit.Check(b, err)
	return value
}

func TestTheSiteInABrowser(t *testing.T) {
	t.Parallel()
	b, d := newBrowser(t), newDesk(t)
	const markup = `<img src=//outside.example/x><script>console.log(1)</script>&"'../`
	publisher, odd := synth.NewPublisher(""), t.TempDir()
	for n := range 2 {
		at := testStart.AddDate(0, 0, n).Add(7 * time.Hour)
		capsule := synth.Capsule{Kind: markup, Subject: markup, State: markup, ObservedAt: at.Format(time.RFC3339)}
		testkit.Check(t, publisher.Batch("odd", at, []synth.Capsule{capsule}).Write(filepath.Join(odd, fmt.Sprint(n))))
	}
	daily := generate(t, 5, 60)
	d.must("almanac", daily(1)...)
	site := d.serve("export")
	b.open(site, 360)
	testkit.Equal(t, "with nothing scored", b.read("verdict.innerText + ' ' + document.querySelectorAll('.figure, .chart').length"),
		"Nothing has been scored yet, so there is no figure for skill. 0")

	d = newDesk(t)
	d.must("almanac", append(daily(5), odd)...)
	other := d.serve("export")
	for _, width := range []int64{360, 1200} {
		b.open(other+"method.html", width)
		b.open(other, width)
	}
	figures := func(query string) string {
		_, rows, _ := strings.Cut(d.must("almanac", "query", "--format", "csv", "--raw", query), "\n")
		return strings.TrimSpace(rows)
	}
	testkit.Equal(t, "the headline", b.read("[brier, reliability, resolution, uncertainty].map(e => e.innerText).join(' ')"),
		figures("SELECT printf('%.4f %.4f %.4f %.4f', brier, reliability, resolution, uncertainty) FROM scoreboard WHERE predictor = 'published'"))
	testkit.Equal(t, "the scoreboard", b.read(`[...scoreboard.tBodies[0].rows].map(r => [...r.cells].slice(0, 4).map(c => c.innerText).join(' ')).join('\n')`),
		figures("SELECT printf('%s %d %.4f %.4f', predictor, n, brier, skill) FROM scoreboard ORDER BY brier, predictor"))
	testkit.Equal(t, "the statuses", b.read(`[...statuses.tBodies[0].rows].map(r => r.cells[1].innerText).slice(0, 2).join(' ')`),
		figures("SELECT count(*) FILTER (status = 'scored') || ' ' || count(*) FILTER (status = 'open') FROM outcomes"))
	testkit.Equal(t, "markup in a kind", b.read("kinds.tBodies[0].rows[0].cells[0].innerText + document.querySelectorAll('img, script').length"), markup+"0")

	b.mutex.Lock()
	testkit.Equal(t, "requests were seen", len(b.requests) >= 5, true)
	for _, request := range b.requests {
		testkit.Equal(t, request+" is our own", strings.HasPrefix(request, site) || strings.HasPrefix(request, other) || strings.HasPrefix(request, "data:"), true)
	}
	testkit.Equal(t, "problems in the console", fmt.Sprint(b.problems), "[]")
	b.mutex.Unlock()

	// A subject is only ever in the data, which the browser shows as text too.
	b.open(b.read("document.querySelector('a[href*=img]').href"), 1200)
	testkit.Equal(t, "markup in a subject", b.read("JSON.parse(document.querySelector('pre').textContent).predictions[0].subject_id"), markup)

	b.open(other+"no-such-page.html", 1200)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	testkit.Equal(t, "a page that fails is heard in the console", len(b.problems) > 0, true)
}

func TestBrowserPictureForTheReadme(t *testing.T) {
	if !*update {
		t.Skip("writes docs/home.png with -update")
	}
	b, d := newBrowser(t), newDesk(t)
	d.must("almanac", "demo")
	b.open(d.serve("almanac-demo/export"), 1060)
	picture, err := chromedp.Run(b.tab, chromedp.CaptureScreenshot())
	testkit.Check(t, err)
	testkit.WriteFile(t, repository+"/docs/home.png", picture)
}
