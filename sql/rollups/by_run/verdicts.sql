-- One row per run and predictor with a warm score: how it compares with the reference once that run is over.
WITH moments_so_far AS (FROM running_moments)
SELECT part AS run_id, predictor_a AS predictor, verdict
FROM comparisons('moments_so_far')
WHERE predictor_b = 'reference'
ORDER BY run_id;
