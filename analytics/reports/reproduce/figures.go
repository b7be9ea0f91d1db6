package reproduce

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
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

// checkScores derives the scores from predictions and outcomes, and compares all that states them.
func (e *export) checkScores(ctx context.Context) error {
	latest, err := os.ReadFile(filepath.Join(e.dir, manifest.LatestPath))
	if err != nil {
		return err
	}
	type comparison struct {
		File, Stated, Derived string
		N                     int
		Agrees                bool
	}
	return schema.Each(ctx, e.db, sql.Query("reproduce/scores"), []any{cmp.Or(gjson.GetBytes(latest, "scoreboard").Raw, "[]")}, func(c comparison) error {
		if !c.Agrees {
			e.fault(c.File, wire.Mismatch("scores are not what the predictions and outcomes give", c.Stated, c.Derived))
		}
		if c.File == manifest.LatestPath {
			e.Scores += c.N
		}
		return nil
	})
}
