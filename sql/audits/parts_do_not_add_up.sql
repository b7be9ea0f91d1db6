-- Counts that should be equal and are not, and a decomposition that does not give its Brier score.
WITH counts AS (
    SELECT run_id, 'reactions' AS part, count(*) AS n FROM reactions GROUP BY run_id
    UNION ALL
    SELECT run_id, 'controls', count(*) FROM controls GROUP BY run_id
    UNION ALL
    SELECT run_id, 'scored', count(outcome) FROM outcomes GROUP BY run_id
    UNION ALL
    SELECT run_id, 'tallied', sum(n) FROM almanac.rollup.tallies WHERE predictor = 'published' GROUP BY run_id
    UNION ALL
    SELECT run_id, 'arrived', sum(n_capsules) FROM almanac.store.run_batches JOIN almanac.store.batches USING (batch_root) GROUP BY run_id
    UNION ALL
    SELECT run_id, 'repeated', count(*)
    FROM (
        SELECT run_id FROM almanac.store.copies JOIN almanac.store.batches USING (batch_key) JOIN almanac.store.run_batches USING (batch_root)
        QUALIFY row_number() OVER (PARTITION BY capsule_id ORDER BY run_id) > 1
    )
    GROUP BY run_id
),
by_run AS (
    PIVOT (FROM counts SEMI JOIN runs USING (run_id))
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
FROM almanac.rollup.scoreboards
SEMI JOIN runs USING (run_id)
WHERE abs(reliability - resolution + uncertainty - brier) > 1e-12
    OR abs(binned_reliability - binned_resolution + uncertainty + binned_remainder - brier) > 1e-12;
