package reproduce

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

func (e *export) checkChain(ctx context.Context) error {
	previous := ""
	for _, run := range e.manifest.Runs {
		digest, err := e.digestOf(ctx, run)
		if err != nil {
			return err
		}
		frozen := fmt.Sprintf("%s\n%d\n%s\n%s", previous, run.Cutoff.UnixMicro(), strings.Join(run.Predictors, " "), digest)
		if found := wire.Sum([]byte(frozen)).String(); found != run.Commitment {
			e.fault(predictionsOf(run), wire.Mismatch(fmt.Sprintf("the commitment of run %d does not recompute", run.ID), found, run.Commitment))
		}
		previous = run.Commitment
		e.Runs++
	}
	return nil
}

func predictionsOf(run manifest.Run) string { return manifest.TablePath("predictions", run.Day()) }

// digestOf hashes one run's predictions by the manual's recipe, which shares no SQL with the run itself.
func (e *export) digestOf(ctx context.Context, run manifest.Run) (string, error) {
	if _, found := e.manifest.Find(predictionsOf(run)); !found {
		return wire.Sum(nil).String(), nil
	}
	return schema.One[string](ctx, e.db, sql.Query("reproduce/chain"), schema.ExactPath(filepath.Join(e.dir, predictionsOf(run))), run.Cutoff)
}

// headline is a predictor's scores, as derived here or as a file states them.
type headline struct {
	Predictor string
	N         int
	Brier     float64
	LogLoss   float64
}

func (a headline) agrees(b headline) bool {
	near := func(x, y float64) bool { return x == y || math.Abs(x-y) < 1e-9 }
	return a.Predictor == b.Predictor && a.N == b.N && near(a.Brier, b.Brier) && near(a.LogLoss, b.LogLoss)
}

// checkScores derives the scores from predictions and outcomes, and compares all that states them.
func (e *export) checkScores(ctx context.Context) error {
	derived, err := schema.Rows[headline](ctx, e.db, sql.Query("reproduce/scores"))
	if err != nil {
		return err
	}
	for table, query := range map[string]string{
		"scores":     "SELECT predictor, count(*) AS n, avg(brier) AS brier, avg(log_loss) AS log_loss FROM scores GROUP BY predictor ORDER BY predictor",
		"scoreboard": "SELECT predictor, n, brier, log_loss FROM scoreboard ORDER BY predictor",
	} {
		stated, err := schema.Rows[headline](ctx, e.db, query)
		if err != nil {
			return err
		}
		e.compare("data/"+table, stated, derived)
	}
	latest, err := os.ReadFile(filepath.Join(e.dir, "api/latest.json"))
	var stated []headline
	for _, row := range gjson.GetBytes(latest, "scoreboard").Array() {
		h := headline{row.Get("predictor").Str, int(row.Get("n").Int()), row.Get("brier").Num, row.Get("log_loss").Num}
		if row.Get("certain_misses").Int() > 0 {
			h.LogLoss = math.Inf(1)
		}
		stated = append(stated, h)
	}
	slices.SortFunc(stated, func(a, b headline) int { return strings.Compare(a.Predictor, b.Predictor) })
	e.compare("api/latest.json", stated, derived)
	for _, h := range derived {
		e.Scores += h.N
	}
	return err
}

func (e *export) compare(file string, stated, derived []headline) {
	if len(stated) != len(derived) {
		e.fault(file, wire.Mismatch("number of scored predictors", len(stated), len(derived)))
		return
	}
	for i := range stated {
		if !stated[i].agrees(derived[i]) {
			e.fault(file, wire.Mismatch("scores are not what the predictions and outcomes give", fmt.Sprintf("%+v", stated[i]), fmt.Sprintf("%+v", derived[i])))
		}
	}
}
