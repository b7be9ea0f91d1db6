package folder

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"almanac/schema"
)

// engineTime is how the engine writes a time in JSON, quotes included.
const engineTime = `"2006-01-02 15:04:05.999999-07"`

var asColumns = json.JoinOptions(json.MatchCaseInsensitiveNames(true), json.RejectUnknownMembers(true),
	json.WithUnmarshalers(json.UnmarshalFunc(func(text []byte, t *time.Time) error {
		parsed, err := time.Parse(engineTime, string(text))
		*t = parsed.UTC()
		return err
	})))

// ManyRows is schema.Rows, in the order of the column key, for a query that has a row for each run or day there has
// ever been. The rows come as JSON, which takes a fraction of the time. No time in them may be null, and no number infinite.
func ManyRows[T any](ctx context.Context, db *schema.DB, query, key string, args ...any) ([]T, error) {
	lines, err := schema.Rows[string](ctx, db, fmt.Sprintf("SELECT to_json(found)::VARCHAR FROM (%s) AS found ORDER BY %s", query, key), args...)
	if err != nil {
		return nil, err
	}
	rows := make([]T, len(lines))
	for i, line := range lines {
		if err := json.Unmarshal([]byte(line), &rows[i], asColumns); err != nil {
			return nil, fmt.Errorf("the row %.200s: %w", line, err)
		}
	}
	return rows, nil
}
