-- Fills an empty warehouse's frozen tables from the views over an export, as far as its figures rest on them.
-- The temporary table arrivals has the manifest's batches. Withheld capsules of one kind count as one subject, in one state.
INSERT INTO almanac.store.runs BY NAME SELECT * EXCLUDE (n_batches, n_capsules) FROM store.runs;
INSERT INTO almanac.store.run_batches SELECT run_id, batch_root, published_at FROM arrivals;
INSERT INTO almanac.store.shown SELECT batch_root FROM arrivals WHERE is_shown;

INSERT INTO almanac.store.batches BY NAME
SELECT
    row_number() OVER arriving AS batch_key, batch_root, '' AS record_sha256, '' AS file_sha256, coalesce(kind, '') AS kind,
    published_at AS as_of, sum(n_capsules) OVER arriving - n_capsules AS first_key, n_capsules
FROM arrivals
LEFT JOIN (SELECT batch_root, min(kind) AS kind FROM files.reactions GROUP BY batch_root) USING (batch_root)
WINDOW arriving AS (ORDER BY run_id, batch_root);

INSERT INTO almanac.store.subjects BY NAME
SELECT row_number() OVER (ORDER BY min(run_id)) AS subject_key, min(run_id) AS run_id, kind, coalesce(subject_id, '') AS subject_id, facet
FROM files.reactions
GROUP BY kind, coalesce(subject_id, ''), facet;

INSERT INTO almanac.store.capsules BY NAME
SELECT
    first_key + row_number() OVER (PARTITION BY batch_key ORDER BY capsule_id) - 1 AS capsule_key,
    batch_key, ('0x' || left(capsule_id, 8))::UINTEGER AS id_prefix, capsule_id, batch.kind, '' AS subject_id, '' AS state, '' AS claim, '' AS body
FROM files.reactions
JOIN almanac.store.batches AS batch USING (batch_root)
ORDER BY capsule_key;

CREATE TEMP VIEW keys AS SELECT capsule_key, capsule_id FROM almanac.store.capsules;

-- Where the observation is withheld its time is not known, and the run's stands for it.
INSERT INTO almanac.store.outcomes BY NAME
SELECT
    keys.capsule_key, run.run_id, resolution AS status, observation.capsule_key AS observation_key,
    coalesce(observed_at, scored_at) AS observation_at, state AS next_state, outcome
FROM store.resolutions
JOIN keys USING (capsule_id)
JOIN store.runs AS run ON run.cutoff = resolved_at
LEFT JOIN (SELECT capsule_key, capsule_id AS observation_id, state, observed_at FROM keys JOIN files.reactions USING (capsule_id)) AS observation USING (observation_id)
ORDER BY run.run_id;

INSERT INTO almanac.store.controls BY NAME
SELECT capsule_key, run_id, integrity_control, coalesce(negative_control, '') AS negative_control, '' AS sentence, false AS is_checked
FROM files.reactions
JOIN keys USING (capsule_id)
ORDER BY capsule_key;

-- Of a predictor's inputs, the figures need only kind_n, which tells warm predictions. The outcomes give it for withheld capsules too.
CREATE OR REPLACE TABLE almanac.store.reactions AS FROM almanac.store.reactions LIMIT 0;

CREATE TEMP TABLE kind_counts AS
SELECT kind, run_id AS counted_run_id, sum(count(*)) OVER (PARTITION BY kind ORDER BY run_id) AS kind_n
FROM almanac.store.outcomes
JOIN almanac.store.capsules USING (capsule_key)
WHERE status = 'scored'
GROUP BY kind, run_id;
