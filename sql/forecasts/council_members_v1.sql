-- One row per predictor with a score on the calibration part: its Brier score there, and its weight softmax(-tau x brier).
CREATE MACRO council_members_v1(phases_table, tau) AS TABLE
WITH member_briers AS (
    SELECT predictor, exact_mean(sum(exact(brier(probability, outcome))), count(*)) AS brier
    FROM query_table(phases_table)
    WHERE phase = 'calibration' AND outcome IS NOT NULL
    GROUP BY predictor
),
member_weights AS (
    SELECT members, relative_weights(members, tau::DOUBLE) AS weights
    FROM (SELECT list({'predictor': predictor, 'brier': brier} ORDER BY predictor) AS members FROM member_briers)
    WHERE CASE WHEN tau >= 0 AND isfinite(tau::DOUBLE) THEN true ELSE error('wanted a tau of 0 or more') END
)
SELECT unnest(members, recursive := true), unnest(weights) / ordered_sum(weights) AS weight
FROM member_weights;
