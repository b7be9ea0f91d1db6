package controls

import (
	"context"
	"database/sql/driver"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"almanac/analytics/controls/agentcard"
	"almanac/internal/progress"
	"almanac/internal/text"
	"almanac/schema"
	"almanac/sql"
)

// ProbeResult is what a probe showed of one capsule's card.
type ProbeResult struct {
	CapsuleID string    `json:"capsule_id"`
	SubjectID string    `json:"subject_id,omitzero"`
	ProbedAt  time.Time `json:"probed_at"`
	Result    string    `json:"result"`
	Reason    string    `json:"reason,omitzero"`
}

// Card is a signed agent card whose control is still scheduled.
type Card struct {
	CapsuleID, BatchRoot string
	agentcard.Subject
	// LastFinding is what the latest probe said, so that saying it again adds no row.
	LastFinding string

	finding agentcard.Finding
}

// ScheduledCards lists the cards that no probe has settled.
func ScheduledCards(ctx context.Context, db *schema.DB) ([]*Card, error) {
	cards, err := schema.Rows[Card](ctx, db, sql.Query("controls/scheduled_cards"))
	pointers := make([]*Card, len(cards))
	for i := range cards {
		pointers[i] = &cards[i]
	}
	return pointers, err
}

// probesAtOnce is about slow hosts, not cores.
const probesAtOnce = 8

// ProbeCards verifies the cards. It needs no warehouse, which a slow host must not keep busy.
func ProbeCards(ctx context.Context, cards []*Card, source agentcard.Source, display progress.Display) error {
	bar := display.Count("probing cards", int64(len(cards)))
	defer bar.Done()
	var probes errgroup.Group
	probes.SetLimit(probesAtOnce)
	for _, card := range cards {
		probes.Go(func() error {
			defer bar.Add(1)
			card.finding = agentcard.Probe(ctx, card.Subject, source)
			return ctx.Err()
		})
	}
	return probes.Wait()
}

// RecordProbes stores the findings that are new, with their evidence, for the next run to export.
func RecordProbes(ctx context.Context, db *schema.DB, cards []*Card, isLive bool) ([]ProbeResult, error) {
	nextRun, err := schema.One[int](ctx, db, "SELECT count(*) + 1 FROM store.runs")
	if err != nil {
		return nil, err
	}
	valid := func(s string) driver.Value { return schema.Null(strings.ToValidUTF8(s, "\ufffd")) }
	results, now := []ProbeResult{}, db.Options.Clock()
	var rows []schema.Row
	for _, card := range cards {
		f, change := card.finding, card.finding.Counterfactual
		results = append(results, ProbeResult{card.CapsuleID, card.CardURL, now, string(f.Control), f.Reason})
		if string(f.Control)+f.Reason == card.LastFinding {
			continue
		}
		// The driver takes a struct only as a map.
		evidence := []map[string]any{}
		for _, d := range f.Evidence {
			evidence = append(evidence, map[string]any{"url": valid(d.URL), "body": d.Body, "failure": valid(d.Failure)})
		}
		counterfactual := map[string]any{
			"path": valid(change.Path), "old_value": valid(change.Old), "new_value": valid(change.New),
			"state": valid(change.State), "sentence": valid(change.Sentence), "is_checked": change.Checked,
		}
		rows = append(rows, schema.Row{card.CapsuleID, card.BatchRoot, nextRun, now, isLive, agentcard.Version, string(f.Control), valid(f.Reason), counterfactual, evidence})
	}
	if len(rows) == 0 {
		return results, nil
	}
	return results, db.AppendLogged(ctx, "store.probes", rows, "probe", text.Count(len(rows), "new finding"))
}
