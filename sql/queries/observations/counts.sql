-- What a source's rows came to.
WITH staged AS (
    SELECT
        count(*) + (SELECT coalesce(sum(n_rows), 0)::BIGINT FROM observed.files SEMI JOIN (FROM offered_files WHERE reading IS NULL) USING (file_key)) AS rows,
        count(*) FILTER (state IS NULL) AS without_state,
        count(state) FILTER (observed_at > getvariable('now')) AS waiting
    FROM incoming
),
loaded AS (
    SELECT
        count(*) FILTER (NOT is_correction) AS new,
        count(*) FILTER (is_correction) AS corrections,
        count(*) FILTER (NOT is_correction AND observed_at <= (SELECT max(cutoff) FROM store.runs)) AS late
    FROM fresh
),
moments AS (
    SELECT count(*) AS n
    FROM fresh
    GROUP BY subject_hash, observed_at
    HAVING min(state) <> max(state) OR bool_or(NOT is_correction AND NOT has_arrived)
)
SELECT
    *,
    rows - new - corrections - waiting - without_state AS already_held,
    (SELECT sum(n)::BIGINT FROM moments) AS ambiguous,
    (SELECT count(*) FROM observed.words SEMI JOIN outdated_files USING (file_key) ANTI JOIN said USING (subject_hash, observed_at)) AS disappeared,
    (SELECT sum(n_capsules)::BIGINT FROM store.batches) AS capsules_before
FROM staged, loaded
