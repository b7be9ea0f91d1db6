package scoring

var BacktestInSpans = backtestInSpans
