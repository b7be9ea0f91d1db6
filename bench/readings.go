package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"almanac/internal/text"
)

// readings is a synthetic table in which every subject is read at fixed times.
type readings struct{ days, timesADay, subjects int }

const readingsFile observed = "synthetic.csv"

func (r readings) write(_ context.Context, seed uint64, scale float64, later int) (string, error) {
	r.days, r.subjects = scaledHistory(r.days, r.subjects, scale)
	nextDay := r.generator(seed)
	var rows [][]string
	for range r.days {
		rows = append(rows, nextDay()...)
	}
	description := fmt.Sprintf("%s of %s, at %s over %s, seed %d", text.Count(len(rows), "synthetic observation"),
		text.Count(r.subjects, "subject"), text.Count(r.days*r.timesADay, "time"), text.Count(r.days, "day"), seed)
	return description, readingsFile.write(rows, later, func(int) [][]string { return nextDay() })
}

// generator gives one day's rows at each call. As in real histories, the usual state lasts much
// longer than the other, and a fifth of the subjects leave it more often.
func (r readings) generator(seed uint64) func() [][]string {
	random, isDown := rand.New(rand.NewPCG(seed, 0)), make([]bool, r.subjects)
	period := 24 * time.Hour / time.Duration(r.timesADay)
	at := lastMidnight.AddDate(0, 0, -r.days).Add(period / 4)
	return func() (rows [][]string) {
		for range r.timesADay {
			for subject := range isDown {
				chanceOfChange := 0.04
				switch {
				case isDown[subject]:
					chanceOfChange = 0.35
				case subject%5 == 0:
					chanceOfChange = 0.2
				}
				state := "UP"
				if isDown[subject] = isDown[subject] != (random.Float64() < chanceOfChange); isDown[subject] {
					state = "DOWN"
				}
				rows = append(rows, []string{"synthetic_uptime", fmt.Sprintf("host-%d.example", subject), at.Format(time.RFC3339), state})
			}
			at = at.Add(period)
		}
		return rows
	}
}

func (readings) timeMainJob(ctx context.Context, t *trial) { readingsFile.timeMainJob(ctx, t) }
func (readings) timeTheRest(ctx context.Context, t *trial) { readingsFile.timeTheRest(ctx, t) }
