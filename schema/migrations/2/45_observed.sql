-- The tables of `observe`, and kinds whose periods need not be whole days.
CREATE SCHEMA observed;

CREATE TABLE observed.dataset (title VARCHAR NOT NULL, license VARCHAR NOT NULL, credit VARCHAR NOT NULL, period BIGINT NOT NULL, phase BIGINT NOT NULL);

CREATE TABLE observed.sources (adapter VARCHAR NOT NULL, address VARCHAR NOT NULL, layout VARCHAR NOT NULL, is_shown BOOLEAN NOT NULL);

CREATE TABLE observed.files (file_key UBIGINT NOT NULL, adapter VARCHAR NOT NULL, reading VARCHAR, n_rows BIGINT NOT NULL);
CREATE TABLE observed.words (file_key UBIGINT NOT NULL, subject_hash UBIGINT NOT NULL, observed_at TIMESTAMPTZ NOT NULL, word UBIGINT NOT NULL);

ALTER TABLE store.kinds ALTER period_days TYPE DOUBLE;
ALTER TABLE store.kinds ALTER window_days TYPE DOUBLE;
ALTER TABLE store.kinds ADD COLUMN meet_days DOUBLE;
