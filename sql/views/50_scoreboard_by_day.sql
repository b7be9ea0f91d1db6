-- One row per forecast set and predictor, by day.
CREATE VIEW scoreboard_by_day AS
SELECT
    'capsules' AS forecast_set, day, predictor,
    sum(n)::BIGINT AS n,
    exact_mean_v1(sum(brier_sum), sum(n)) AS brier,
    CASE WHEN sum(certain_misses) > 0 THEN 'infinity' ELSE exact_mean_v1(sum(log_loss_sum), sum(n)) END AS log_loss,
    sum(certain_misses)::BIGINT AS certain_misses
FROM store.tallies
JOIN (SELECT run_id, utc_date_v1(cutoff) AS day FROM store.known_runs) USING (run_id)
GROUP BY day, predictor;
