-- The trust index. A restore aside, rows are only added.
CREATE SCHEMA trust;

CREATE TABLE trust.imports (import_id INTEGER NOT NULL, file VARCHAR NOT NULL, imported_at TIMESTAMPTZ NOT NULL);

-- An item is its five values, and belongs to the first import that held it.
CREATE TABLE trust.evidence (
    import_id INTEGER NOT NULL,
    subject VARCHAR NOT NULL,
    family VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    tier VARCHAR NOT NULL,
    observed_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE trust.coefficient_sets (name VARCHAR NOT NULL, text VARCHAR NOT NULL);

-- A cycle saw the evidence of the imports up to last_import_id.
CREATE TABLE trust.cycles (
    cycle_id INTEGER NOT NULL,
    reference_time TIMESTAMPTZ NOT NULL,
    recorded_at TIMESTAMPTZ NOT NULL,
    last_import_id INTEGER NOT NULL,
    coefficient_set VARCHAR NOT NULL,
    coefficient_fingerprint VARCHAR NOT NULL,
    definitions VARCHAR[] NOT NULL,
    definition_set VARCHAR NOT NULL,
    n_subjects BIGINT NOT NULL,
    n_items BIGINT NOT NULL,
    market_index DOUBLE NOT NULL,
    spread DOUBLE NOT NULL,
    lowest DOUBLE NOT NULL,
    highest DOUBLE NOT NULL,
    market_floor DOUBLE NOT NULL
);

CREATE TABLE trust.scores (
    cycle_id INTEGER NOT NULL,
    subject VARCHAR NOT NULL,
    index_value DOUBLE NOT NULL,
    band VARCHAR NOT NULL,
    confidence DOUBLE NOT NULL,
    raw_index DOUBLE NOT NULL,
    floor_index DOUBLE NOT NULL,
    n_items BIGINT NOT NULL,
    n_families INTEGER NOT NULL,
    n_sources INTEGER NOT NULL
);
