package forecasts

import (
	"context"
	"fmt"

	"almanac/schema"
)

// Selection is forecasts of a set. An empty list of forecasters or questions means all.
type Selection struct {
	Set                    string
	Forecasters, Questions []string
}

// Dropped counts the forecasts that were removed from a set, and those that it still has.
type Dropped struct {
	Set     string `json:"forecast_set"`
	Removed int    `json:"removed"`
	Left    int    `json:"left"`
}

// Drop removes forecasts. A name that the set does not have is an error, and removes nothing.
func Drop(ctx context.Context, db *schema.DB, chosen Selection) (Dropped, error) {
	dropped := Dropped{Set: chosen.Set}
	held, err := schema.One[int](ctx, db, "SELECT count(*) FROM forecast.forecasts WHERE forecast_set = ?", chosen.Set)
	if err != nil {
		return dropped, err
	}
	if held == 0 {
		return dropped, fmt.Errorf("found no forecast set %q", chosen.Set)
	}
	if err := requireHeld(ctx, db, chosen.Set, "forecaster", chosen.Forecasters); err != nil {
		return dropped, err
	}
	if err := requireHeld(ctx, db, chosen.Set, "question_id", chosen.Questions); err != nil {
		return dropped, err
	}
	err = db.Transact(ctx, func() error {
		dropped.Removed, err = schema.One[int](ctx, db, `
			DELETE FROM forecast.forecasts
			WHERE forecast_set = $1 AND (len($2::VARCHAR[]) = 0 OR forecaster IN $2::VARCHAR[]) AND (len($3::VARCHAR[]) = 0 OR question_id IN $3::VARCHAR[])`,
			chosen.Set, append([]string{}, chosen.Forecasters...), append([]string{}, chosen.Questions...))
		if err != nil {
			return err
		}
		return db.Log(ctx, "forecast drop", fmt.Sprintf("%s: %d forecasts", chosen.Set, dropped.Removed), nil)
	})
	dropped.Left = held - dropped.Removed
	return dropped, err
}

func requireHeld(ctx context.Context, db *schema.DB, set, column string, names []string) error {
	for _, name := range names {
		isHeld, err := schema.One[bool](ctx, db, "SELECT EXISTS (FROM forecast.forecasts WHERE forecast_set = ? AND "+column+" = ?)", set, name)
		if err != nil {
			return err
		}
		if !isHeld {
			return fmt.Errorf("found no %s %.80q in %s; nothing was dropped", column, name, set)
		}
	}
	return nil
}
