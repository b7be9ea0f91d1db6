-- One row: the k-th smallest error of a predictor on the calibration part, k = ceil((n + 1)(1 - alpha)), and 1 if k > n.
-- k is worked out in decimals: in doubles, 100 x (1 - 0.45) is just over 55.
CREATE MACRO conformal_radius_v1(phases_table, predictor_name, alpha) AS TABLE
SELECT
    CASE
        WHEN alpha > 0 AND alpha < 1 THEN coalesce(errors[ceil((len(errors) + 1) * (1 - alpha::DECIMAL(18, 15)))::BIGINT], 1)
        ELSE error('wanted an alpha between 0 and 1')
    END AS radius
FROM (
    SELECT list_sort(list(abs(probability - outcome))) AS errors
    FROM query_table(phases_table)
    WHERE phase = 'calibration' AND predictor = predictor_name AND outcome IS NOT NULL
);
