-- One row per run: a hash of its frozen predictions and of the commitment before it.
--
-- Capsules with equal probabilities make one line: the probabilities in units of
-- 1e-15, in the order of the predictors' names, and a hash of their sorted ids.
WITH RECURSIVE spelled AS (
    SELECT prediction_key, run_id, list_aggregate([try(exact(p)) FOR p IN probabilities], 'string_agg', ' ') AS probabilities
    FROM predictions
),
lines AS (
    SELECT spelled.run_id, probabilities || ' ' || sha256(list_aggregate(list_sort(list(capsule_id)), 'string_agg', '')) AS line
    FROM reactions
    JOIN spelled USING (prediction_key)
    JOIN (SELECT capsule_key, capsule_id FROM capsules) USING (capsule_key)
    GROUP BY spelled.run_id, probabilities
),
digests AS (
    SELECT run_id, sha256(string_agg(line, chr(10) ORDER BY line)) AS digest
    FROM lines
    GROUP BY run_id
),
frozen AS (
    SELECT run_id, concat_ws(chr(10), epoch_us(cutoff), array_to_string(predictors, ' '), coalesce(digest, sha256(''))) AS frozen
    FROM runs
    LEFT JOIN digests USING (run_id)
),
chain AS (
    SELECT coalesce(max(run_id), 0) AS run_id, coalesce(arg_max(commitment, run_id), '') AS commitment FROM earlier_runs
    UNION ALL
    SELECT frozen.run_id, sha256(commitment || chr(10) || frozen.frozen)
    FROM chain
    JOIN frozen ON frozen.run_id = chain.run_id + 1
)
SELECT run_id, commitment, frozen
FROM chain
JOIN frozen USING (run_id);
