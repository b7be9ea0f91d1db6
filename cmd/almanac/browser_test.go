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
			b.problems = append(b.problems, "a script threw or logged")
		}
	}))
	return b
}

// cutOff lists the cells and lines of text that are hidden, or reach past the window's edge.
const cutOff = `[...document.querySelectorAll('td, tbody th, li, dd, p, pre, .chart text')]
	.filter(e => !e.closest('[hidden]') && e.textContent)
	.filter(e => { const box = e.getBoundingClientRect(); return !box.width || box.left < 0 || box.right > document.documentElement.clientWidth })
	.map(e => e.textContent).join('|')`

// open loads a page, waits for any lookup, and requires that all of it fits the width, folded parts too.
func (b *browser) open(address string, width int64) {
	b.Helper()
	testkit.Check(b, chromedp.Do(b.tab, chromedp.EmulateViewport(width, 1290), chromedp.Navigate(address)))
	b.await("document.getElementById('progress')?.textContent !== 'Reading…'")
	testkit.Equal(b, address+" is cut off", b.read(`{
		const folded = document.querySelectorAll('details:not([open])');
		folded.forEach(e => e.open = true);
		const found = `+cutOff+` + (document.documentElement.scrollWidth > innerWidth ? 'the page' : '');
		folded.forEach(e => e.open = false);
		found }`), "")
}

// await waits until a condition holds in the page.
func (b *browser) await(condition string) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); b.read("String("+condition+")") != "true"; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("%s never came to hold", condition)
		}
	}
}

// tour opens every page of the menu, narrow and wide, and gives their names. It ends on the home page.
func (b *browser) tour(site string) string {
	b.Helper()
	b.open(site, 375)
	for _, page := range strings.Fields(b.all("nav a", "e.href"))[1:] {
		b.open(page, 375)
		b.open(page, 1200)
	}
	b.open(site, 1200)
	return b.all("nav a", "e.textContent")
}

// all gives an expression of each element e that a selector finds, one a line.
func (b *browser) all(selector, expression string) string {
	b.Helper()
	return b.read(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => %s).join('\n')`, selector, expression))
}

// requireQuiet requires that the console is empty, and that nothing was asked of anyone but the site.
func (b *browser) requireQuiet(site string) {
	b.Helper()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	testkit.Equal(b, "requests were seen", len(b.requests) >= 5, true)
	for _, request := range b.requests {
		testkit.Equal(b, request+" is our own", strings.HasPrefix(request, site) || strings.HasPrefix(request, "data:"), true)
	}
	testkit.Equal(b, "problems in the console", fmt.Sprint(b.problems), "[]")
}

// forget starts the record of problems and requests afresh.
func (b *browser) forget() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.problems, b.requests = nil, nil
}

func (b *browser) read(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[string](expression))
	testkit.Check(b, err)
	return value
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
