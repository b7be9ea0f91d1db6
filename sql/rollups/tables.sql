-- The rollups: caches that keep a day's cost flat. They hold nothing that the frozen rows do not
-- give again, so they need no migration: an upgrade drops them all, and makes them anew.
DROP SCHEMA IF EXISTS rollup CASCADE;
CREATE SCHEMA rollup;

CREATE TABLE rollup.timelines (run_id INTEGER NOT NULL, subject_key INTEGER NOT NULL, timeline_id VARCHAR NOT NULL);

-- last_key is the spell's last capsule, and next_key the one that ended it; each arrived in the run beside it.
CREATE TABLE rollup.spells (
    subject_key INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    started_at TIMESTAMPTZ NOT NULL,
    ended_at TIMESTAMPTZ,
    n_observations BIGINT NOT NULL,
    last_observed_at TIMESTAMPTZ NOT NULL,
    last_key BIGINT NOT NULL,
    last_run_id INTEGER NOT NULL,
    next_state VARCHAR,
    next_key BIGINT,
    next_run_id INTEGER
);

CREATE TABLE rollup.waiting (
    capsule_key BIGINT NOT NULL,
    run_id INTEGER NOT NULL,
    cutoff TIMESTAMPTZ NOT NULL,
    recorded_at TIMESTAMPTZ NOT NULL,
    subject_key INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    state VARCHAR NOT NULL,
    observed_at TIMESTAMPTZ,
    opens_at TIMESTAMPTZ,
    closes_at TIMESTAMPTZ NOT NULL,
    meets_until TIMESTAMPTZ NOT NULL,
    prediction_key BIGINT NOT NULL,
    is_warm BOOLEAN NOT NULL
);
CREATE TABLE rollup.subject_totals (subject_key INTEGER NOT NULL, latest_observed_at TIMESTAMPTZ, n BIGINT NOT NULL, s BIGINT NOT NULL, last_outcome TINYINT);
CREATE TABLE rollup.state_totals (kind VARCHAR NOT NULL, state VARCHAR NOT NULL, n BIGINT NOT NULL, s BIGINT NOT NULL, latest_run_id INTEGER NOT NULL);
CREATE TABLE rollup.control_tallies (run_id INTEGER NOT NULL, batch_key INTEGER NOT NULL, control VARCHAR NOT NULL, result VARCHAR NOT NULL, n BIGINT NOT NULL);
CREATE TABLE rollup.run_tallies (
    run_id INTEGER NOT NULL,
    n_reactions BIGINT NOT NULL,
    n_scored BIGINT NOT NULL,
    n_superseded BIGINT NOT NULL,
    n_ambiguous BIGINT NOT NULL,
    newest_observed_at TIMESTAMPTZ,
    meets_until TIMESTAMPTZ,
    predictor VARCHAR
);

-- Sums are in units of 1e-15. reference_sum is the Brier sum of kind-base-rate on the same capsules.
CREATE TABLE rollup.tallies (
    run_id INTEGER NOT NULL,
    predictor VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    is_hindcast BOOLEAN NOT NULL,
    is_warm BOOLEAN NOT NULL,
    n BIGINT NOT NULL,
    n_unchanged BIGINT NOT NULL,
    brier_sum HUGEINT NOT NULL,
    log_loss_sum HUGEINT NOT NULL,
    certain_misses BIGINT NOT NULL,
    reference_sum HUGEINT NOT NULL
);

-- The same by level, the probability to four decimals, and by the bin of the exact probability. s counts the outcomes of 1.
CREATE TABLE rollup.levels (
    run_id INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    is_hindcast BOOLEAN NOT NULL,
    is_warm BOOLEAN NOT NULL,
    predictor VARCHAR NOT NULL,
    level DOUBLE NOT NULL,
    bin INTEGER NOT NULL,
    n BIGINT NOT NULL,
    s BIGINT NOT NULL,
    certain_misses BIGINT NOT NULL,
    probability_sum HUGEINT NOT NULL,
    brier_sum HUGEINT NOT NULL,
    log_loss_sum HUGEINT NOT NULL,
    reference_sum HUGEINT NOT NULL
);
CREATE TABLE rollup.level_totals AS SELECT * EXCLUDE (run_id, kind) FROM rollup.levels;
CREATE TABLE rollup.kind_bins (kind VARCHAR NOT NULL, bin INTEGER NOT NULL, n BIGINT NOT NULL, s BIGINT NOT NULL, probability_sum HUGEINT NOT NULL);

CREATE TABLE rollup.verdicts (run_id INTEGER NOT NULL, predictor VARCHAR NOT NULL, verdict VARCHAR NOT NULL);

-- The cumulative scoreboard after the last run of each day.
CREATE TABLE rollup.scoreboards (
    run_id INTEGER NOT NULL,
    predictor VARCHAR NOT NULL,
    n BIGINT NOT NULL,
    base_rate DOUBLE NOT NULL,
    brier DOUBLE NOT NULL,
    log_loss DOUBLE NOT NULL,
    certain_misses BIGINT NOT NULL,
    reliability DOUBLE NOT NULL,
    resolution DOUBLE NOT NULL,
    uncertainty DOUBLE NOT NULL,
    binned_reliability DOUBLE NOT NULL,
    binned_resolution DOUBLE NOT NULL,
    binned_remainder DOUBLE NOT NULL,
    auc DOUBLE,
    skill DOUBLE,
    n_warm BIGINT NOT NULL,
    warm_brier DOUBLE,
    warm_uncertainty DOUBLE,
    shows_skill BOOLEAN NOT NULL
);

-- What comparisons need of the warm predictions, in units of 1e-12.
CREATE TABLE rollup.subject_briers (subject_key INTEGER NOT NULL, roster INTEGER NOT NULL, n BIGINT NOT NULL, brier_sums BIGINT[] NOT NULL);
CREATE TABLE rollup.day_moments (
    day DATE NOT NULL,
    predictor_a VARCHAR NOT NULL,
    predictor_b VARCHAR NOT NULL,
    clustering VARCHAR NOT NULL,
    clusters BIGINT NOT NULL,
    n BIGINT NOT NULL,
    total HUGEINT NOT NULL,
    squares HUGEINT NOT NULL,
    products HUGEINT NOT NULL,
    sizes HUGEINT NOT NULL
);
CREATE TABLE rollup.skill_moments AS SELECT * EXCLUDE (day) FROM rollup.day_moments;

-- The inputs that the rules tracks and contexts give. They follow from frozen rows, so runs of any format have them.
-- The engine hardly compresses doubles, so shares are held with their four decimals, and seconds apart from their fraction, which is mostly 0.
CREATE TABLE rollup.capsule_contexts (
    capsule_key BIGINT NOT NULL,
    run_id INTEGER NOT NULL,
    previous_state VARCHAR,
    observation_n BIGINT NOT NULL,
    spell_n BIGINT NOT NULL,
    spell_seconds BIGINT,
    spell_fraction DOUBLE,
    gap_seconds BIGINT,
    gap_fraction DOUBLE,
    subject_state_n BIGINT NOT NULL,
    subject_state_s BIGINT NOT NULL,
    share_3 DECIMAL(5, 4) NOT NULL,
    share_10 DECIMAL(5, 4) NOT NULL,
    share_50 DECIMAL(5, 4) NOT NULL,
    change_rate_3 DECIMAL(5, 4) NOT NULL,
    change_rate_10 DECIMAL(5, 4) NOT NULL,
    change_rate_50 DECIMAL(5, 4) NOT NULL,
    peer_n BIGINT NOT NULL,
    peer_s BIGINT NOT NULL
);
CREATE TABLE rollup.track_totals (
    subject_key INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    observed_at TIMESTAMPTZ,
    tick BIGINT NOT NULL,
    spell_tick BIGINT NOT NULL,
    spell_at TIMESTAMPTZ,
    visits BIGINT NOT NULL,
    stays BIGINT NOT NULL,
    all_3 BIGINT NOT NULL,
    all_10 BIGINT NOT NULL,
    all_50 BIGINT NOT NULL,
    changed_3 BIGINT NOT NULL,
    changed_10 BIGINT NOT NULL,
    changed_50 BIGINT NOT NULL,
    same_3 BIGINT NOT NULL,
    same_10 BIGINT NOT NULL,
    same_50 BIGINT NOT NULL
);

-- What predictors count. call numbers the calls of counts_v1 in a predictor's text, and key is a group's values as text.
CREATE TABLE rollup.counts (run_id INTEGER NOT NULL, predictor VARCHAR NOT NULL, call INTEGER NOT NULL, key VARCHAR NOT NULL, n DOUBLE NOT NULL, s DOUBLE NOT NULL, brier DOUBLE NOT NULL);
CREATE TABLE rollup.count_totals (
    predictor VARCHAR NOT NULL,
    call INTEGER NOT NULL,
    key VARCHAR NOT NULL,
    run_id INTEGER NOT NULL,
    n_units HUGEINT NOT NULL,
    s_units HUGEINT NOT NULL,
    brier_units HUGEINT NOT NULL
);
CREATE TABLE rollup.waiting_keys (predictor VARCHAR NOT NULL, round INTEGER NOT NULL, capsule_key BIGINT NOT NULL, meets_until TIMESTAMPTZ NOT NULL, keys VARCHAR[] NOT NULL, forecasts DOUBLE[] NOT NULL);
