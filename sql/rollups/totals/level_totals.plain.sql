SELECT predictor, is_hindcast, is_warm, level, bin, sum(COLUMNS('^(n|s|certain_misses|.*_sum)$'))
FROM plain_levels
GROUP BY ALL;
