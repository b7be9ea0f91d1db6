-- One row per predictor with a score on the calibration part: its Brier score there, and its weight.
CREATE MACRO council_members_v1(phases_table, tau) AS TABLE
SELECT
    unnest(members, recursive := true),
    unnest(softmax_v1(members, CASE WHEN tau >= 0 AND isfinite(tau::DOUBLE) THEN tau::DOUBLE ELSE error('wanted a tau of 0 or more') END)) AS weight
FROM (
    SELECT list({'predictor': predictor, 'brier': brier} ORDER BY predictor) AS members
    FROM (
        SELECT predictor, exact_mean_v1(sum(exact_v1(brier_v1(probability, outcome))), count(*)) AS brier
        FROM query_table(phases_table)
        WHERE phase = 'calibration' AND outcome IS NOT NULL
        GROUP BY predictor
    )
);
