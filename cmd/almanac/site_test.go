package main

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"almanac/internal/synth"
	"almanac/internal/testkit"
)

// visit is a warehouse, and a browser at its site.
type visit struct {
	*browser
	desk *desk
	site string
}

// figures gives the one column of a query, a row a line.
func (v visit) figures(query string) string {
	_, rows, _ := strings.Cut(v.desk.must("almanac", "query", "--format", "csv", "--raw", query), "\n")
	return strings.TrimSpace(strings.ReplaceAll(rows, `"`, ""))
}

func TestTheSiteInABrowser(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	for name, look := range map[string]func(visit){
		"the demo":       lookAtTheDemo,
		"a real history": lookAtARealHistory,
		"withheld":       lookAtAWithheldExport,
		"nothing scored": lookAtTheRealFiles,
	} {
		t.Run(name, func(t *testing.T) {
			b.T = t
			b.forget()
			look(visit{browser: b, desk: newDesk(t)})
		})
	}
}

const markup = `<img src=//outside.example/x><script>console.log(1)</script>&"'../`

func lookAtTheDemo(v visit) {
	publisher, odd := synth.NewPublisher(""), v.TempDir()
	for n, state := range []string{markup, "other"} {
		at := testStart.AddDate(0, 0, 5+n).Add(7 * time.Hour)
		capsule := synth.Capsule{Kind: markup, Subject: markup, State: state, ObservedAt: at.Format(time.RFC3339)}
		testkit.Check(v, publisher.Batch("odd", at, []synth.Capsule{capsule}).Write(filepath.Join(odd, fmt.Sprint(n))))
	}
	v.desk.must("almanac", append(generate(v.T, 7, 60)(7), odd)...)
	v.site = v.desk.serve("export")
	testkit.Equal(v, "the menu", v.tour(v.site), "Scores\nChanges\nSubjects\nMethod\nFiles")
	v.requireFigures()
	v.requireChartsToBeRead()
	v.requireCommandsToWork()
	testkit.Equal(v, "a chart for each kind", v.all("#kind-charts h3", "1"), v.all("#kinds bdi", "1"))
	testkit.Equal(v, "markup in a kind", v.read("kinds.tBodies[0].rows[0].cells[0].innerText + document.querySelectorAll('img, script:not([src])').length"), markup+"0")
	v.requireSubject("tools-1.example")

	v.open(v.site+"subject.html?q=OUTSIDE.example", 375)
	v.open(v.all("#found a", "e.href"), 375)
	testkit.Equal(v, "markup in a subject", v.all("h1, #readings tr:last-child .state, img", "e.textContent"), markup+"\n"+markup+"\nother")
	v.open(v.site+"subject.html?id=none", 375)
	testkit.Equal(v, "an unknown subject", v.all("#progress", "e.textContent"), "No such subject is shown here.")

	v.open(v.site+"files.html", 375)
	names := strings.Split(v.all("a[download]", "e.download"), "\n")
	testkit.Equal(v, "a download's name", slices.Contains(names, "scores-2026-09-28.parquet"), true)
	testkit.Equal(v, "distinct names of downloads", len(slices.Compact(slices.Sorted(slices.Values(names)))), len(names))

	_, err := chromedp.Call(v.tab, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	testkit.Check(v, err)
	v.open(v.site, 375)
	testkit.Equal(v, "the check, without scripts", v.all("#check", "e.textContent"), "almanac reproduce --export .")
	v.requireFigures()
	_, err = chromedp.Call(v.tab, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{})
	testkit.Check(v, err)
	v.requireQuiet(v.site)

	v.open(v.site+"no/such/page.html", 375)
	testkit.Equal(v, "the way home", v.all("#home", "e.href"), v.site+"index.html")
	v.mutex.Lock()
	defer v.mutex.Unlock()
	testkit.Equal(v, "a page that fails is heard in the console", strings.Contains(fmt.Sprint(v.problems), "404"), true)
}

// lookAtARealHistory takes the first days of each of its first months, which make several volumes and a long span.
func lookAtARealHistory(v visit) {
	file, err := gzip.NewReader(bytes.NewReader(testkit.ReadFile(v, testkit.Data(v.T, "histories/nitter-uptime/observations.csv.gz"))))
	testkit.Check(v, err)
	rows, err := csv.NewReader(file).ReadAll()
	testkit.Check(v, err)
	const observedAt = 2
	first, err := time.Parse(time.RFC3339, slices.MinFunc(rows[1:], func(a, b []string) int { return strings.Compare(a[observedAt], b[observedAt]) })[observedAt])
	testkit.Check(v, err)
	table := "kind,subject,observed_at,state\n"
	for _, row := range rows[1:] {
		if row[observedAt] < first.AddDate(0, 4, 0).Format(time.DateOnly) && row[observedAt][8:10] <= "05" {
			table += strings.Join(row, ",") + "\n"
		}
	}
	testkit.WriteFile(v, filepath.Join(v.desk.dir, "uptime.csv"), []byte(table))
	v.desk.must("almanac", "observe", "uptime.csv", "--show-subjects", "--title", markup, "--credit", "By <us>, https://us.example/data.")
	v.desk.must("almanac", "export")
	v.site = v.desk.serve("export")
	v.tour(v.site)
	v.requireFigures()
	v.requireChartsToBeRead()
	testkit.Equal(v, "the title and a chart's", v.all(".name, #over-time h3", "e.textContent"), markup+"\nBrier score by week")
	testkit.Equal(v, "the credit", v.all("footer p:last-child, footer a", "e.href ?? e.textContent"),
		"By <us>, https://us.example/data. No licence is stated for this data.\nhttps://us.example/data")
	testkit.Equal(v, "what is empty", v.all("#batches, #kind-charts, [data-label='No check ran']", "e.outerHTML"), "")
	v.requireSubject(rows[1][1])
	v.open(v.site+"subject.html", 375)
	testkit.Equal(v, "a search reads the latest volumes", strings.HasPrefix(v.all("#progress", "e.textContent"), "Days before "), true)
	v.read("earlier.click(), ''")
	v.await("progress.textContent === ''")
	testkit.Equal(v, "and then all", v.all("#found > p", "e.textContent"), v.figures("SELECT count(*) || ' subjects' FROM subjects"))
	v.requireQuiet(v.site)

	others := regexp.MustCompile(`(?i)council ?of|sovspace|proofof|cc-by|license:`)
	for path, data := range testkit.Tree(v, filepath.Join(v.desk.dir, "export"), ".") {
		if !strings.HasPrefix(path, "archive/") && !strings.HasPrefix(path, "data/") {
			testkit.Equal(v, path+" speaks of others' data", string(others.Find(data)), "")
		}
	}
}

func lookAtAWithheldExport(v visit) {
	v.desk.must("almanac", slices.DeleteFunc(generate(v.T, 3, 30)(3), func(arg string) bool { return arg == "--show-subjects" })...)
	v.site = v.desk.serve("export")
	testkit.Equal(v, "the menu", v.tour(v.site), "Scores\nMethod\nFiles")
	v.requireFigures()
	testkit.Equal(v, "in place of an example", strings.HasPrefix(v.all("#example", "e.textContent"), "This export withholds its subjects"), true)
	testkit.Equal(v, "what would name a subject", v.all("form, .events, .state, link[rel=alternate]", "e.outerHTML"), "")
	v.requireQuiet(v.site)
}

func lookAtTheRealFiles(v visit) {
	v.desk.must("almanac", "daily", "--show-subjects", testkit.Data(v.T, "real/batches"), testkit.Data(v.T, "real/index"))
	v.site = v.desk.serve("export")
	v.tour(v.site)
	testkit.Equal(v, "scores and charts", v.all(".figure, .chart", "e.className"), "")
	testkit.Equal(v, "\"yet\", of windows that have closed", strings.Contains(v.all("main", "e.innerText"), " yet"), false)
	testkit.Equal(v, "coverage", v.all(".shares tr", "e.cells[0].firstChild.data.trim() + ' ' + e.cells[1].textContent"),
		"Predictions 56\nunscored 56\nBatches of observations 17\npredicted 1\nmissing 16")
	v.open(v.all("#example a", "e.href"), 375)
	testkit.Equal(v, "what happened to the example", v.all("#readings td:last-child", "e.textContent"), "unscored")
	v.requireQuiet(v.site)
}

// requireFigures compares the home page, which is open, with the views.
func (v visit) requireFigures() {
	v.Helper()
	shown := []string{
		v.read("[brier, reliability, resolution, uncertainty].map(e => e.innerText).join(' ')"),
		v.all("#scoreboard tbody tr", "[e.cells[0].firstChild.data.trim(), e.cells[1].textContent, e.cells[2].textContent].join(' ')"),
		v.all("#statuses tbody tr", "e.cells[0].firstChild.data + e.cells[1].textContent"),
		v.all("#calibration tbody:first-of-type tr", "e.cells[1].textContent + ' ' + e.cells[3].textContent"),
	}
	testkit.Equal(v, "the figures", strings.Join(shown, "\n"), v.figures(`SELECT concat_ws(chr(10),
		(SELECT printf('%.4f %.4f %.4f %.4f', brier, reliability, resolution, uncertainty) FROM scoreboard WHERE predictor = 'published'),
		(SELECT string_agg(printf('%s %,d %.4f', predictor, n, brier), chr(10) ORDER BY brier, predictor) FROM scoreboard),
		(SELECT string_agg(printf('%s %,d', status, n), chr(10) ORDER BY strpos('scored open unscored superseded ambiguous', status))
			FROM (SELECT status, count(*) AS n FROM outcomes GROUP BY status)),
		(SELECT string_agg(printf('%.3f %,d', mean_probability, n), chr(10) ORDER BY point) FROM calibration WHERE predictor = 'published' AND method = 'binned'))`))
}

// requireChartsToBeRead touches the first mark of the chart over time, and goes to the second by keyboard.
func (v visit) requireChartsToBeRead() {
	v.Helper()
	reading := func() string {
		return v.read(`[...document.querySelectorAll('#over-time li span')].filter(e => getComputedStyle(e).opacity > 0).map(e => e.querySelector('b').textContent).join()`)
	}
	marks := strings.Split(v.all("#over-time tbody tr", "e.cells[0].textContent"), "\n")
	testkit.Equal(v, "a reading before any is asked for", reading(), "")
	// Without a window, a page has no focus of its own.
	_, err := chromedp.Call(v.tab, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	testkit.Check(v, err)
	var x, y float64
	_, err = fmt.Sscan(v.all("#over-time li:first-child", "(e.scrollIntoView(), box = e.getBoundingClientRect(), `${box.x + box.width / 2} ${box.y + 50}`)"), &x, &y)
	testkit.Check(v, err)
	for _, touch := range []input.DispatchTouchEventParams{
		{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x, Y: y}}}, {Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
	} {
		_, err = chromedp.Call(v.tab, input.DispatchTouchEvent, touch)
		testkit.Check(v, err)
	}
	v.await("document.activeElement.matches('#over-time li')")
	testkit.Equal(v, "by touch", reading(), marks[0])
	testkit.Check(v, chromedp.Do(v.tab, chromedp.KeyEvent(kb.Tab)))
	testkit.Equal(v, "by keyboard", reading(), marks[1])
}

// requireCommandsToWork runs what the home page, which is open, gives to copy.
func (v visit) requireCommandsToWork() {
	v.Helper()
	export := *v.desk
	export.dir = filepath.Join(export.dir, "export")
	testkit.Equal(v, "the query", strings.Contains(export.must("sh", "-c", v.all("#query", "e.textContent")), "measurement.tool_drift"), true)
	testkit.Equal(v, "the SQL", strings.Contains(export.must("almanac", "query", "--export", ".", v.all("#sql", "e.textContent")), "2026-09-26"), true)
	check := v.all("#check", "e.textContent")
	testkit.Equal(v, "the check names the site", check, "almanac reproduce --export "+v.site)
	testkit.Equal(v, "the check", strings.Contains(v.desk.must("sh", "-c", check), "REPRODUCED"), true)
}

// requireSubject searches for a subject, and compares its page with the view history.
func (v visit) requireSubject(name string) {
	v.Helper()
	v.open(v.site+"subject.html?q="+name, 375)
	address := v.all("#found li:first-child a", "e.href")
	v.open(address, 375)
	v.read("for (let more; !(more = readings.nextElementSibling).hidden;) more.click(); ''")
	testkit.Equal(v, "the subject's predictions", v.all("#readings tbody tr", "[...e.cells].map(c => c.textContent).join(' ')"), v.figures(`
		SELECT printf('%s %s %.1f%% %s', strftime(observed_at, '%Y-%m-%d %H:%M'), state, 100 * probability,
			CASE outcome WHEN 1 THEN 'stayed' WHEN 0 THEN 'changed to ' || next_state ELSE status END)
		FROM history WHERE timeline_id = '`+address[len(address)-32:]+`' ORDER BY observed_at DESC`))
}
