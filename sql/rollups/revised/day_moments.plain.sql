WITH clusters AS (
    SELECT
        a.day, a.predictor AS predictor_a, b.predictor AS predictor_b,
        CASE WHEN grouping(a.subject_key) = 1 THEN 'day' ELSE 'both' END AS clustering,
        count(*) AS size, sum(coarse_v1(a.brier) - coarse_v1(b.brier)) AS difference
    FROM plain_scores AS a
    JOIN plain_scores AS b ON b.capsule_id = a.capsule_id AND a.predictor < b.predictor
    WHERE a.is_warm
    GROUP BY a.day, predictor_a, predictor_b, ROLLUP (a.subject_key)
)
SELECT
    day, predictor_a, predictor_b, clustering, count(*) AS clusters, sum(size) AS n, sum(difference) AS total,
    sum(difference * difference) AS squares, sum(size * difference) AS products, sum(size * size) AS sizes
FROM clusters
GROUP BY ALL;
