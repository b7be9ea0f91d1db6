-- What runs tallied, so that no query of the scores reads all history. Sums are in units of 1e-15.
CREATE TABLE store.tallies (
    run_id INTEGER NOT NULL,
    predictor VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    is_hindcast BOOLEAN NOT NULL,
    n BIGINT NOT NULL,
    n_unchanged BIGINT NOT NULL,
    brier_sum HUGEINT NOT NULL,
    log_loss_sum HUGEINT NOT NULL,
    certain_misses BIGINT NOT NULL
);
