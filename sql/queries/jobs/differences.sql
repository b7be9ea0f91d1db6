-- How the warehouse attached as `rebuilt` differs from this one.
WITH capsules AS (
    SELECT
        count(new.cutoff) AS reactions,
        count(*) FILTER (old.cutoff IS DISTINCT FROM new.cutoff) AS other_cutoff,
        count(*) FILTER (old.probability IS DISTINCT FROM new.probability) AS other_probability,
        count(*) FILTER ((old.status, old.outcome) IS DISTINCT FROM (new.status, new.outcome)) AS other_outcome
    FROM almanac.history AS old
    FULL JOIN rebuilt.history AS new USING (capsule_id)
),
probabilities AS (
    SELECT family, count(*) FILTER (old.probability IS DISTINCT FROM new.probability) AS changed, max(abs(old.probability - new.probability)) AS worst
    FROM (SELECT capsule_id, split_part(predictor, '/', 1) AS family, probability FROM almanac.predictions) AS old
    FULL JOIN (SELECT capsule_id, split_part(predictor, '/', 1) AS family, probability FROM rebuilt.predictions) AS new USING (capsule_id, family)
    GROUP BY family
),
before AS (
    SELECT split_part(predictor, '/', 1) AS family, exact_mean(sum(brier_sum), sum(n)) AS brier FROM almanac.rollup.tallies GROUP BY family
),
after AS (
    SELECT split_part(predictor, '/', 1) AS family, exact_mean(sum(brier_sum), sum(n)) AS brier FROM rebuilt.rollup.tallies GROUP BY family
)
SELECT
    (SELECT count(*) FROM almanac.runs) AS runs_before,
    (SELECT count(*) FROM rebuilt.runs) AS runs_after,
    capsules.*,
    (
        SELECT list({
            'family': family, 'probabilities_changed': changed, 'worst_deviation': worst, 'brier_before': before.brier, 'brier_after': after.brier
        } ORDER BY family)
        FROM probabilities
        LEFT JOIN before USING (family)
        LEFT JOIN after USING (family)
    ) AS predictors
FROM capsules
