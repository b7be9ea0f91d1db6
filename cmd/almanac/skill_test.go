package main

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"almanac/internal/testkit"
	"almanac/internal/text"
)

var everyHistory = flag.Bool("every-history", false, "score context-mix on every real history, and not only the smallest")

// againstPeers gives the Brier scores on the pairs that the trained models answered.
const againstPeers = `
	WITH ours AS (
		PIVOT (SELECT kind, subject_id AS subject, observed_at, predictor, brier FROM scores JOIN prediction_inputs USING (capsule_id, kind))
		ON predictor IN ('climatology-hier/0.2' AS climatology, 'published' AS mix) USING first(brier)
	)
	SELECT count(*) AS pairs, count(mix) AS scored, avg(climatology) AS climatology, avg(mix) AS mix,
		avg((lightgbm - outcome) ** 2) AS lightgbm, avg((logistic - outcome) ** 2) AS logistic
	FROM read_csv('%s', types = {subject: 'VARCHAR', observed_at: 'TIMESTAMPTZ'}) LEFT JOIN ours USING (kind, subject, observed_at)`

// requireNoConstantShowsSkill tries the best constant in hindsight, and some others.
func (d *desk) requireNoConstantShowsSkill() {
	best, args := d.value("SELECT avg(outcome) FROM scores WHERE is_warm AND predictor = 'published'"), []string{"backtest", "--json"}
	for i, constant := range []string{best, "0.85", "0.99"} {
		file := fmt.Sprint(i, ".sql")
		testkit.WriteFile(d, filepath.Join(d.dir, file), []byte("SELECT capsule_id, "+constant+" AS probability FROM prediction_inputs"))
		args = append(args, file)
	}
	board := gjson.Get(d.must("almanac", args...), "scoreboard")
	testkit.Equal(d, "constants that show skill", board.Get(`#(predictor%"backtest:*")#.shows_skill`).Raw, "[false,false,false]")
	testkit.Equal(d, "context-mix shows skill", board.Get(`#(predictor="context-mix/1").shows_skill`).Raw, "true")
}

// requireExplained works the latest published probability out again from its counts.
func (d *desk) requireExplained() {
	reaction := gjson.Get(d.must("almanac", "explain", "--json", d.value("SELECT arg_max(capsule_id, cutoff) FROM reactions")), "capsule.reaction")
	testkit.Equal(d, "counts", reaction.Get("workings.0.counts.#").Int(), 7)
	testkit.Equal(d, "the last step", reaction.Get(`workings.0.values.#(name="probability").value`).Float(), reaction.Get("probability").Num)
}

func TestContextMixBeatsTrainedModelsOnRealHistories(t *testing.T) {
	t.Parallel()
	names, ratios := []string{"nitter-uptime"}, 0.0
	if *everyHistory {
		names = []string{"mcp-registry", "nitter-uptime", "ci-tests", "rain"}
	}
	for _, name := range names {
		d := newDesk(t)
		d.must("almanac", "observe", testkit.Data(t, "histories/"+name+"/observations.csv.gz"))
		found := gjson.Parse(d.must("almanac", "query", "--format", "jsonl", fmt.Sprintf(againstPeers, testkit.Data(t, "histories/"+name+"/peers.csv.gz"))))
		of := func(column string) float64 { return found.Get(column).Num }
		testkit.Equal(t, name+" pairs scored", of("scored"), of("pairs"))
		testkit.Equal(t, name+" is better than LightGBM and climatology", of("mix") < min(of("lightgbm"), of("climatology")), true)
		ratios += of("mix") / of("logistic")

		row := fmt.Sprintf("| %s | %.5f | %.5f | %.5f | %.5f | %.3f |",
			text.Number(int(of("pairs"))), of("climatology"), of("lightgbm"), of("logistic"), of("mix"), of("mix")/of("logistic"))
		t.Log(name, row)
		testkit.Equal(t, "the manual has "+row, strings.Contains(string(testkit.ReadFile(t, repository+"/docs/predicting.md")), row), true)
		d.requireNoConstantShowsSkill()
		d.requireExplained()
	}
	testkit.Equal(t, "the mean ratio to the logistic model is at most 1", ratios <= float64(len(names)), true)
}

func TestOnTheDemoContextMixIsNoWorseThanClimatologyAndNoConstantShowsSkill(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.must("almanac", "demo", "--dir", ".")
	testkit.Equal(t, "the better, in all and when warm", d.value(`
		SELECT arg_min(predictor, brier) || '+' || arg_min(predictor, warm_brier) FROM scoreboard WHERE predictor IN ('climatology-hier/0.2', 'context-mix/1')`),
		"context-mix/1+context-mix/1")
	d.requireNoConstantShowsSkill()
}
