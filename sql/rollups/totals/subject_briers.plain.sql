SELECT subject_key, roster, any_value(n) AS n, list(brier_sum::BIGINT ORDER BY seat) AS brier_sums
FROM (SELECT subject_key, roster, seat, count(*) AS n, sum(coarse_v1(brier)) AS brier_sum FROM plain_scores WHERE is_warm GROUP BY ALL)
GROUP BY subject_key, roster;
