SELECT run_id, predictor, kind, is_hindcast, is_warm, sum(s) AS n_unchanged, sum(COLUMNS('^(n|certain_misses|(brier|log_loss|reference)_sum)$'))
FROM plain_levels
GROUP BY ALL;
