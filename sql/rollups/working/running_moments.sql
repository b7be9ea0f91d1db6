-- One row per run (the part), predictor and clustering: the moments of its differences from the reference,
-- over the warm predictions that were scored up to and in that run.
--
-- Each step adds n differences to a cluster that had n_before, and changes the moments by what it adds to that cluster's terms.
WITH first_runs AS (FROM rosters),
judged AS MATERIALIZED (
    SELECT roster, seat, reference_seat, number
    FROM seats('first_runs')
    JOIN predictor_numbers USING (predictor)
    WHERE seat <> reference_seat
),
differences AS MATERIALIZED (
    SELECT run_id, day, subject_key, is_alone, number, coarse(brier(probability, outcome)) - coarse(brier(reference, outcome)) AS difference
    FROM (SELECT *, count(*) OVER (PARTITION BY subject_key, day) = 1 AS is_alone FROM rescored WHERE is_warm)
    JOIN scored_answers USING (prediction_key)
    JOIN judged USING (roster, seat)
),
by_subject AS (
    SELECT run_id, subject_key, number, 1 AS n, difference FROM differences WHERE run_id >= first_run()
    UNION ALL
    SELECT 0, subject_key, number, n, brier_sums[seat] - brier_sums[reference_seat]
    FROM earlier_subject_briers
    SEMI JOIN rescored USING (subject_key)
    JOIN judged USING (roster)
),
by_day AS (
    SELECT run_id, day, number, count(*) AS n, sum(difference) AS difference FROM differences GROUP BY ALL
),
steps AS (
    SELECT 'subject' AS clustering, run_id, number, n, difference, (sum(n) OVER so_far)::BIGINT - n AS n_before, sum(difference) OVER so_far - difference AS before
    FROM by_subject
    WINDOW so_far AS (PARTITION BY number, subject_key ORDER BY run_id ROWS UNBOUNDED PRECEDING)
    UNION ALL
    SELECT 'day', run_id, number, n, difference, (sum(n) OVER so_far)::BIGINT - n, sum(difference) OVER so_far - difference
    FROM by_day
    WINDOW so_far AS (PARTITION BY number, day ORDER BY run_id ROWS UNBOUNDED PRECEDING)
    UNION ALL
    SELECT 'both', run_id, number, 1, difference, row_number() OVER so_far - 1, sum(difference) OVER so_far - difference
    FROM differences
    WHERE NOT is_alone
    WINDOW so_far AS (PARTITION BY number, subject_key, day ORDER BY run_id ROWS UNBOUNDED PRECEDING)
    UNION ALL
    SELECT 'both', run_id, number, 1, difference, 0, 0 FROM differences WHERE is_alone
),
added AS (
    SELECT
        run_id, number, clustering, count(*) FILTER (n_before = 0) AS clusters, sum(n) AS n, sum(difference) AS total,
        sum(difference * (before + before + difference)) AS squares,
        sum(times(n, before + difference) + n_before * difference) AS products,
        sum(n * (2 * n_before + n)) AS sizes
    FROM steps
    WHERE run_id >= first_run()
    GROUP BY run_id, number, clustering
),
-- The sums after a run that adds to them stand until the next such run.
running AS (
    SELECT
        range(greatest(run_id, first_run()), coalesce(lead(run_id) OVER so_far, last_run() + 1)) AS parts, predictor_a, clustering,
        (sum(COLUMNS('^(clusters|n)$')) OVER so_far)::BIGINT, sum(COLUMNS('^(total|squares|products|sizes)$')) OVER so_far
    FROM (
        SELECT 0 AS run_id, * FROM earlier_skill_moments
        UNION ALL BY NAME
        SELECT *, predictor AS predictor_a FROM added JOIN predictor_numbers USING (number)
    )
    WINDOW so_far AS (PARTITION BY predictor_a, clustering ORDER BY run_id ROWS UNBOUNDED PRECEDING)
)
SELECT unnest(parts)::INTEGER AS part, 'reference' AS predictor_b, * EXCLUDE (parts)
FROM running;
