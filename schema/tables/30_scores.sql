-- What runs tallied, so that no query of the scores reads all history. Sums are in units of 1e-15.
-- reference_sum is the Brier sum of kind-base-rate on the same capsules.
CREATE TABLE store.tallies (
    run_id INTEGER NOT NULL,
    predictor VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    is_hindcast BOOLEAN NOT NULL,
    n BIGINT NOT NULL,
    n_unchanged BIGINT NOT NULL,
    brier_sum HUGEINT NOT NULL,
    log_loss_sum HUGEINT NOT NULL,
    certain_misses BIGINT NOT NULL,
    reference_sum HUGEINT NOT NULL
);

-- The same by level, the probability to four decimals, and by the bin of the exact probability. s counts the outcomes of 1.
CREATE TABLE store.levels (
    run_id INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    is_hindcast BOOLEAN NOT NULL,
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
CREATE TABLE carry.level_totals AS SELECT * EXCLUDE (run_id, kind, is_hindcast) FROM store.levels;

-- The cumulative scoreboard after each run.
CREATE TABLE store.scoreboards (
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
    skill DOUBLE
);

-- What comparisons need, in units of 1e-12.
CREATE TABLE carry.subject_briers (subject_key INTEGER NOT NULL, roster INTEGER NOT NULL, n BIGINT NOT NULL, brier_sums BIGINT[] NOT NULL);
CREATE TABLE carry.day_moments (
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
