-- A run whose commitment is not the hash of its frozen predictions and the commitment before it.
WITH recomputed AS (
    FROM commitments_v1(
        span_table := 'audited_runs',
        arrivals_v1_table := 'audited_capsules',
        reactions_v1_table := 'audited_reactions',
        predictions_v1_table := 'audited_predictions'
    )
)
SELECT run.run_id, NULL AS capsule_key, 'its commitment does not recompute' AS detail
FROM audited_runs AS run
LEFT JOIN recomputed USING (run_id)
LEFT JOIN store.runs AS previous ON previous.run_id = run.run_id - 1
WHERE run.commitment IS DISTINCT FROM sha256(coalesce(previous.commitment, '') || chr(10) || frozen)
    OR run.run_id > 1 AND previous.run_id IS NULL
UNION ALL
SELECT run_id, NULL, 'a published probability is not that of its predictor'
FROM audited_predictions
JOIN audited_runs USING (run_id)
WHERE probability IS DISTINCT FROM probabilities[list_position(predictors, predictor)];
