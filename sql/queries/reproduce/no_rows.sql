-- Stands for an exported table without files, with the columns that the checks read.
SELECT
    '' AS capsule_id, '' AS kind, '' AS predictor, '' AS status, 0 AS outcome, 0 AS n,
    0e0 AS probability, 0e0 AS brier, 0e0 AS log_loss, NULL::TIMESTAMPTZ AS cutoff, cutoff AS scored_at, cutoff AS known_at
WHERE false
