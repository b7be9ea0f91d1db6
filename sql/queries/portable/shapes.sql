-- The views of an Almanac warehouse, over the Parquet files of this export, for DuckDB 1.4 or later.
--
--     SET VARIABLE export = 'https://example.org/almanac';  -- a folder or an address; the current folder unless set
--     .read views.sql
--     FROM subjects;
--
-- They honour the variable as_of. files.TABLE has the rows and columns of a table's files as they are.
CREATE SCHEMA files;
CREATE SCHEMA shapes;
CREATE SCHEMA store;
CREATE SCHEMA rollup;
CREATE SCHEMA forecast;

CREATE MACRO files.paths(table_name, dates) AS [
    concat_ws('/', rtrim(coalesce(getvariable('export'), '.'), '/'), 'data', table_name, date[1:4], date[6:7], date || '.parquet') FOR date IN dates
];

-- The columns of a table that has no file yet, or whose files are of format 1.
CREATE TABLE shapes.capsules (
    day DATE, capsule_id VARCHAR, batch_root VARCHAR, kind VARCHAR, cutoff TIMESTAMPTZ, is_shown BOOLEAN,
    subject_id VARCHAR, facet VARCHAR, state VARCHAR, observed_at TIMESTAMPTZ, body VARCHAR, timeline_id VARCHAR
);
CREATE TABLE shapes.reactions (
    day DATE, capsule_id VARCHAR, batch_root VARCHAR, kind VARCHAR, is_shown BOOLEAN, subject_id VARCHAR, facet VARCHAR, state VARCHAR,
    observed_at TIMESTAMPTZ, run_id INTEGER, cutoff TIMESTAMPTZ, predictor VARCHAR, probability DOUBLE, basis VARCHAR,
    latest_outcome_at TIMESTAMPTZ, opens_at TIMESTAMPTZ, closes_at TIMESTAMPTZ, integrity_control VARCHAR, negative_control VARCHAR,
    control_reason VARCHAR,
    counterfactual STRUCT(path VARCHAR, old_value VARCHAR, new_value VARCHAR, state VARCHAR, sentence VARCHAR, is_checked BOOLEAN),
    timeline_id VARCHAR, meets_until TIMESTAMPTZ
);
CREATE TABLE shapes.prediction_inputs (day DATE, capsule_id VARCHAR, cutoff TIMESTAMPTZ, kind VARCHAR);
CREATE TABLE shapes.predictions (day DATE, capsule_id VARCHAR, kind VARCHAR, predictor VARCHAR, probability DOUBLE, cutoff TIMESTAMPTZ, timeline_id VARCHAR);
CREATE TABLE shapes.outcomes (
    day DATE, known_at TIMESTAMPTZ, capsule_id VARCHAR, kind VARCHAR, status VARCHAR, observation_id VARCHAR, outcome TINYINT,
    scored_at TIMESTAMPTZ, timeline_id VARCHAR, resolved_at TIMESTAMPTZ
);
CREATE TABLE shapes.scores (
    day DATE, capsule_id VARCHAR, kind VARCHAR, predictor VARCHAR, probability DOUBLE, outcome TINYINT, brier DOUBLE, log_loss DOUBLE,
    cutoff TIMESTAMPTZ, scored_at TIMESTAMPTZ, timeline_id VARCHAR, is_warm BOOLEAN
);
CREATE TABLE shapes.scoreboard (
    day DATE, known_at TIMESTAMPTZ, forecast_set VARCHAR, predictor VARCHAR, n BIGINT, base_rate DOUBLE, brier DOUBLE, log_loss DOUBLE,
    certain_misses BIGINT, reliability DOUBLE, resolution DOUBLE, uncertainty DOUBLE, binned_reliability DOUBLE, binned_resolution DOUBLE,
    binned_remainder DOUBLE, auc DOUBLE, skill DOUBLE, n_warm BIGINT, warm_brier DOUBLE, warm_uncertainty DOUBLE, shows_skill BOOLEAN
);
CREATE TABLE shapes.state_counts (
    day DATE, cutoff TIMESTAMPTZ, index_sha256 VARCHAR, index_as_of TIMESTAMPTZ, batch_root VARCHAR, kind VARCHAR, is_new BOOLEAN, state VARCHAR, n BIGINT
);
CREATE TABLE shapes.probes (
    day DATE, cutoff TIMESTAMPTZ, capsule_id VARCHAR, probed_at TIMESTAMPTZ, is_live BOOLEAN, result VARCHAR, reason VARCHAR,
    counterfactual STRUCT(path VARCHAR, old_value VARCHAR, new_value VARCHAR, state VARCHAR, sentence VARCHAR, is_checked BOOLEAN),
    timeline_id VARCHAR
);

CREATE TABLE store.runs (
    run_id INTEGER, cutoff TIMESTAMPTZ, recorded_at TIMESTAMPTZ, commitment VARCHAR, n_batches BIGINT, n_capsules BIGINT,
    predictors VARCHAR[], controls VARCHAR[], definition_set VARCHAR, stand_in_id INTEGER
);
