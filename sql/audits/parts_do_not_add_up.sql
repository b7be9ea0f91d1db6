-- Counts that should be equal and are not, and a decomposition that does not give its Brier score.
WITH counts AS (
    SELECT run_id, 'reactions' AS part, count(*) AS n FROM audited_reactions GROUP BY run_id
    UNION ALL
    SELECT run_id, 'controls', count(*) FROM audited_controls GROUP BY run_id
    UNION ALL
    SELECT run_id, 'scored', count(outcome) FROM audited_outcomes GROUP BY run_id
    UNION ALL
    SELECT run_id, 'tallied', sum(n) FROM store.tallies WHERE predictor = 'published' GROUP BY run_id
    UNION ALL
    SELECT run_id, 'arrived', sum(n_capsules) FROM store.run_batches JOIN store.batches USING (batch_root) GROUP BY run_id
    UNION ALL
    SELECT run_id, 'repeated', count(*)
    FROM (
        SELECT run_id FROM store.copies JOIN store.batches USING (batch_key) JOIN store.run_batches USING (batch_root)
        QUALIFY row_number() OVER (PARTITION BY capsule_id ORDER BY run_id) > 1
    )
    GROUP BY run_id
),
by_run AS (
    PIVOT (FROM counts SEMI JOIN audited_runs USING (run_id))
    ON part IN ('reactions', 'controls', 'scored', 'tallied', 'arrived', 'repeated')
    USING coalesce(sum(n), 0)
)
SELECT run_id, NULL AS capsule_key, concat(arrived - repeated, ' new capsules, ', reactions, ' reactions, ', controls, ' controls') AS detail
FROM by_run
WHERE reactions <> arrived - repeated OR controls <> reactions
UNION ALL
SELECT run_id, NULL, concat(scored, ' scored, ', tallied, ' tallied') FROM by_run WHERE scored <> tallied
UNION ALL
SELECT run_id, NULL, 'the parts of ' || predictor || ' do not give its Brier score'
FROM store.scoreboards
SEMI JOIN audited_runs USING (run_id)
WHERE abs(reliability - resolution + uncertainty - brier) > 1e-12
    OR abs(binned_reliability - binned_resolution + uncertainty + binned_remainder - brier) > 1e-12;
