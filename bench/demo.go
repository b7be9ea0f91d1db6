package main

import "context"

// demo is the first command that a user runs. It makes its own input, at one size.
type demo struct{}

func (demo) write(context.Context, uint64, float64, int) (string, error) {
	return "the demo's own synthetic capsules, at any scale", nil
}

func (demo) timeMainJob(ctx context.Context, t *trial) {
	t.remove("almanac-demo")
	t.timeLines(ctx, "demo")
}

func (demo) timeTheRest(context.Context, *trial) {}
