-- What `observe` remembers. The rows themselves are capsules, like any others.
CREATE SCHEMA observed;

-- One row, in a warehouse that `observe` made. The period and its phase are in microseconds.
CREATE TABLE observed.dataset (title VARCHAR NOT NULL, license VARCHAR NOT NULL, credit VARCHAR NOT NULL, period BIGINT NOT NULL, phase BIGINT NOT NULL);

-- adapter is the name under which a source's batches are signed, and layout its columns, as JSON.
CREATE TABLE observed.sources (adapter VARCHAR NOT NULL, address VARCHAR NOT NULL, layout VARCHAR NOT NULL, is_shown BOOLEAN NOT NULL);

-- What each file said when it was last read. reading is a hash of its bytes, its layout and its time, and null if some rows had to wait.
CREATE TABLE observed.files (file_key UBIGINT NOT NULL, adapter VARCHAR NOT NULL, reading VARCHAR, n_rows BIGINT NOT NULL);
CREATE TABLE observed.words (file_key UBIGINT NOT NULL, subject_hash UBIGINT NOT NULL, observed_at TIMESTAMPTZ NOT NULL, word UBIGINT NOT NULL);
