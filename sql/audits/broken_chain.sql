-- A run whose commitment is not the hash of its frozen predictions and the commitment before it.
SELECT run.run_id, NULL AS capsule_key, 'its commitment does not recompute' AS detail
FROM runs AS run
LEFT JOIN commitments USING (run_id)
LEFT JOIN almanac.store.runs AS previous ON previous.run_id = run.run_id - 1
WHERE run.commitment IS DISTINCT FROM sha256(coalesce(previous.commitment, '') || chr(10) || frozen)
    OR run.run_id > 1 AND previous.run_id IS NULL
UNION ALL
SELECT run_id, NULL, 'a published probability is not that of its predictor'
FROM predictions
JOIN runs USING (run_id)
WHERE probability IS DISTINCT FROM probabilities[list_position(predictors, predictor)];
