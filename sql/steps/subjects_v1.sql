-- One row per subject seen for the first time: equal kind, id and facet, compared exactly.
WITH known AS (
    SELECT subject_key, kind, subject_id, facet
    FROM store.subjects
    WHERE run_id < (SELECT min(run_id) FROM span)
),
arriving AS (
    SELECT kind, subject_id, facet, min(run_id) AS run_id
    FROM arrivals_v1
    GROUP BY kind, subject_id, facet
)
SELECT
    (SELECT count(*) FROM known) + row_number() OVER (ORDER BY run_id, kind, subject_id, facet) AS subject_key,
    run_id,
    kind,
    subject_id,
    facet
FROM arriving
ANTI JOIN known
    ON known.kind = arriving.kind
    AND known.subject_id = arriving.subject_id
    AND known.facet IS NOT DISTINCT FROM arriving.facet;
