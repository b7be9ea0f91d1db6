-- One row per subject seen for the first time: equal kind, id and facet, compared exactly.
WITH arriving AS (
    SELECT kind, subject_id, facet, min(run_id) AS run_id
    FROM arrivals
    GROUP BY kind, subject_id, facet
)
SELECT
    (SELECT count(*) FROM earlier_subjects) + row_number() OVER (ORDER BY run_id, kind, subject_id, facet) AS subject_key,
    run_id,
    kind,
    subject_id,
    facet
FROM arriving
ANTI JOIN earlier_subjects AS known
    ON known.kind = arriving.kind
    AND known.subject_id = arriving.subject_id
    AND known.facet IS NOT DISTINCT FROM arriving.facet;
