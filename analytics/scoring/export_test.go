package scoring

// InSpansOf makes a backtest score so many capsules at a time.
func (o BacktestOptions) InSpansOf(capsules int) BacktestOptions {
	o.spanCapsules = capsules
	return o
}
