-- What runs froze. A rule is appended to the table of its own name.

-- Fingerprints here follow the latest version of what each definition needs; those of a set are the ones that its runs had.
CREATE TABLE store.definitions (name VARCHAR NOT NULL, role VARCHAR NOT NULL, text VARCHAR NOT NULL, fingerprint VARCHAR NOT NULL, is_built_in BOOLEAN NOT NULL, added_at TIMESTAMPTZ);
CREATE TABLE store.definition_sets (definition_set VARCHAR NOT NULL, name VARCHAR NOT NULL, fingerprint VARCHAR NOT NULL);

-- The definitions as format 1 stored them. They are the record of its runs and trust cycles, and are never run.
CREATE TABLE store.original_definitions (name VARCHAR NOT NULL, role VARCHAR NOT NULL, text VARCHAR NOT NULL, fingerprint VARCHAR NOT NULL, is_built_in BOOLEAN NOT NULL, added_at TIMESTAMPTZ);

-- The current schedules and facets, for the views. A run evaluates its own definitions instead.
CREATE TABLE store.kinds (kind VARCHAR NOT NULL, facet VARCHAR, period_days DOUBLE, window_days DOUBLE, meet_days DOUBLE);

CREATE TABLE store.stand_ins (
    stand_in_id INTEGER NOT NULL,
    as_of TIMESTAMPTZ NOT NULL,
    n BIGINT NOT NULL,
    s BIGINT NOT NULL,
    old_sha256 VARCHAR[] NOT NULL,
    new_sha256 VARCHAR[] NOT NULL,
    recorded_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE store.runs (
    run_id INTEGER NOT NULL,
    cutoff TIMESTAMPTZ NOT NULL,
    recorded_at TIMESTAMPTZ NOT NULL,
    definition_set VARCHAR NOT NULL,
    predictors VARCHAR[] NOT NULL,
    controls VARCHAR[] NOT NULL,
    stand_in_id INTEGER,
    commitment VARCHAR NOT NULL
);
CREATE TABLE store.run_batches (run_id INTEGER NOT NULL, batch_root VARCHAR NOT NULL, published_at TIMESTAMPTZ NOT NULL);
CREATE TABLE store.run_indexes (run_id INTEGER NOT NULL, index_sha256 VARCHAR NOT NULL);

CREATE TABLE store.subjects (subject_key INTEGER NOT NULL, run_id INTEGER NOT NULL, kind VARCHAR NOT NULL, subject_id VARCHAR NOT NULL, facet VARCHAR);

CREATE TABLE store.reactions (
    capsule_key BIGINT NOT NULL,
    run_id INTEGER NOT NULL,
    subject_key INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    observed_at TIMESTAMPTZ,
    opens_at TIMESTAMPTZ,
    closes_at TIMESTAMPTZ NOT NULL,
    all_n BIGINT NOT NULL,
    all_s BIGINT NOT NULL,
    kind_n BIGINT NOT NULL,
    kind_s BIGINT NOT NULL,
    state_n BIGINT NOT NULL,
    state_s BIGINT NOT NULL,
    subject_n BIGINT NOT NULL,
    subject_s BIGINT NOT NULL,
    last_outcome TINYINT,
    stand_in_n BIGINT,
    stand_in_s BIGINT,
    latest_outcome_run_id INTEGER,
    prediction_key BIGINT NOT NULL,
    meets_until TIMESTAMPTZ NOT NULL
);

-- Many capsules of a run get the same probabilities, which are stored once.
CREATE TABLE store.predictions (
    prediction_key BIGINT NOT NULL,
    run_id INTEGER NOT NULL,
    predictor VARCHAR NOT NULL,
    probability DOUBLE NOT NULL,
    probabilities DOUBLE[] NOT NULL
);

-- reason says why the negative control is not can_fail; the columns after it are the counterfactual.
CREATE TABLE store.controls (
    capsule_key BIGINT NOT NULL,
    run_id INTEGER NOT NULL,
    integrity_control VARCHAR NOT NULL,
    negative_control VARCHAR NOT NULL,
    reason VARCHAR,
    path VARCHAR,
    old_value VARCHAR,
    new_value VARCHAR,
    state VARCHAR,
    sentence VARCHAR NOT NULL,
    is_checked BOOLEAN NOT NULL
);

-- Later evidence on scheduled controls. run_id is the next run, which exports the row.
CREATE TABLE store.probes (
    capsule_id VARCHAR NOT NULL,
    batch_root VARCHAR NOT NULL,
    run_id INTEGER NOT NULL,
    probed_at TIMESTAMPTZ NOT NULL,
    is_live BOOLEAN NOT NULL,
    version INTEGER NOT NULL,
    result VARCHAR NOT NULL,
    reason VARCHAR,
    counterfactual STRUCT(path VARCHAR, old_value VARCHAR, new_value VARCHAR, state VARCHAR, sentence VARCHAR, is_checked BOOLEAN),
    evidence STRUCT(url VARCHAR, body BLOB, failure VARCHAR)[] NOT NULL
);

-- Resolutions only: open and unscored follow from the latest cutoff.
CREATE TABLE store.outcomes (
    capsule_key BIGINT NOT NULL,
    run_id INTEGER NOT NULL,
    status VARCHAR NOT NULL,
    observation_key BIGINT,
    observation_at TIMESTAMPTZ,
    next_state VARCHAR,
    outcome TINYINT
);
CREATE TABLE store.refusals (capsule_key BIGINT NOT NULL, run_id INTEGER NOT NULL, observation_key BIGINT NOT NULL, reason VARCHAR NOT NULL);

-- Faults of ours that were acknowledged, and are published with the data.
CREATE TABLE store.errata (audit VARCHAR NOT NULL, run_id INTEGER NOT NULL, n_rows BIGINT NOT NULL, example VARCHAR NOT NULL, note VARCHAR NOT NULL, acknowledged_at TIMESTAMPTZ NOT NULL);

-- Other histories that an export or a publication was told to replace.
CREATE TABLE store.supersessions (commitment VARCHAR NOT NULL, n_runs INTEGER NOT NULL, superseded_at TIMESTAMPTZ NOT NULL);
