SELECT run_id, kind, is_hindcast, is_warm, predictor, level, bin, sum(COLUMNS('^(n|s|certain_misses|.*_sum)$'))
FROM plain_levels
GROUP BY ALL;
