-- The statements that set the bounds of given.sql to the span in the tables runs and run_batches.
SELECT string_agg(format('CREATE OR REPLACE MACRO {}() AS {};', name, bound), '')
FROM (
    UNPIVOT (
        FROM (SELECT min(run_id)::BIGINT AS first_run, max(run_id)::BIGINT AS last_run FROM runs),
            (SELECT coalesce(min(first_key), 0) AS first_key, coalesce(max(first_key + n_capsules), 0) AS last_key FROM batches SEMI JOIN run_batches USING (batch_root))
    ) ON first_run, last_run, first_key, last_key INTO NAME name VALUE bound
)
