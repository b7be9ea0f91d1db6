-- One row per run, predictor, kind, and hindcast and warm flag: the sums of what it scored, in exact units.
SELECT
    run_id, predictor, kind, is_hindcast, is_warm,
    sum(n)::BIGINT AS n,
    sum(s)::BIGINT AS n_unchanged,
    sum(brier_sum) AS brier_sum,
    sum(log_loss_sum) AS log_loss_sum,
    sum(certain_misses)::BIGINT AS certain_misses,
    sum(reference_sum) AS reference_sum
FROM levels
GROUP BY run_id, predictor, kind, is_hindcast, is_warm;
