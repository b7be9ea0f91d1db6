-- One row per predictor, hindcast and warm flag, level and bin: the sums of all that was scored.
SELECT is_hindcast, is_warm, predictor, level, bin, sum(COLUMNS('^(n|s|certain_misses)$'))::BIGINT, sum(COLUMNS('_sum$'))
FROM (FROM earlier_level_totals UNION ALL BY NAME FROM levels)
GROUP BY is_hindcast, is_warm, predictor, level, bin;
