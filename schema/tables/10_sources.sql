-- What was loaded. Once a warehouse is made, the tables in `store` are only appended to, but for format, definitions and kinds.
CREATE SCHEMA store;
CREATE SCHEMA imports;

-- catalog is a hash of the installed views, and is_loading is set while an ingest is part done.
CREATE TABLE store.format (version INTEGER NOT NULL, catalog VARCHAR, is_loading BOOLEAN NOT NULL);
CREATE TABLE store.events (recorded_at TIMESTAMPTZ NOT NULL, action VARCHAR NOT NULL, has_succeeded BOOLEAN NOT NULL, detail VARCHAR NOT NULL);
-- A publisher that replaces a key may keep its id.
CREATE TABLE store.keys (id VARCHAR NOT NULL, x VARCHAR NOT NULL);

-- Records and indexes as served. git_oid lets a Hub listing be compared without a download.
CREATE TABLE store.documents (
    sha256 VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    key_id VARCHAR NOT NULL,
    sidecar_sha256 VARCHAR NOT NULL,
    git_oid VARCHAR NOT NULL,
    origin VARCHAR NOT NULL,
    loaded_at TIMESTAMPTZ NOT NULL,
    document BLOB NOT NULL USING COMPRESSION zstd,
    sidecar BLOB NOT NULL USING COMPRESSION zstd
);

-- Large files as served, in parts small enough that reading one file loads little of another.
CREATE TABLE store.files (file_key INTEGER NOT NULL, sha256 VARCHAR NOT NULL, size BIGINT NOT NULL);
CREATE TABLE store.file_parts (file_key INTEGER NOT NULL, part INTEGER NOT NULL, bytes BLOB NOT NULL USING COMPRESSION uncompressed);

CREATE TABLE store.indexes (
    index_sha256 VARCHAR NOT NULL,
    schema VARCHAR NOT NULL,
    as_of TIMESTAMPTZ NOT NULL,
    index_root VARCHAR NOT NULL,
    chain_seq INTEGER NOT NULL,
    prev_index_sha256 VARCHAR,
    supersedes_sha256 VARCHAR,
    gap_days INTEGER NOT NULL,
    n_batches INTEGER NOT NULL,
    n_capsules BIGINT NOT NULL
);
CREATE TABLE store.listings (index_sha256 VARCHAR NOT NULL, batch_root VARCHAR NOT NULL, adapter VARCHAR NOT NULL, kind VARCHAR NOT NULL, n_capsules BIGINT NOT NULL);
CREATE TABLE store.listed_states (index_sha256 VARCHAR NOT NULL, batch_root VARCHAR NOT NULL, state VARCHAR NOT NULL, n BIGINT NOT NULL);
CREATE TABLE store.index_checks (index_sha256 VARCHAR NOT NULL, check_name VARCHAR NOT NULL, has_passed BOOLEAN NOT NULL);

CREATE TABLE store.records (
    record_sha256 VARCHAR NOT NULL,
    batch_root VARCHAR NOT NULL,
    adapter VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    n_capsules BIGINT NOT NULL,
    as_of TIMESTAMPTZ NOT NULL
);

-- Verified batches. Their capsules have the keys from first_key on, in the file's order.
CREATE TABLE store.batches (
    batch_key INTEGER NOT NULL,
    batch_root VARCHAR NOT NULL,
    record_sha256 VARCHAR NOT NULL,
    file_sha256 VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    as_of TIMESTAMPTZ NOT NULL,
    first_key BIGINT NOT NULL,
    n_capsules BIGINT NOT NULL
);

-- One row per capsule and batch. Keys follow the order of loading, so no result may depend on them.
-- Naming the compression spares the engine trying every method on text that it cannot help. Ids
-- are left plain, so that reading one does not decompress two thousand.
CREATE TABLE store.capsules (
    capsule_key BIGINT NOT NULL,
    batch_key INTEGER NOT NULL,
    id_prefix UINTEGER NOT NULL,
    capsule_id VARCHAR NOT NULL USING COMPRESSION uncompressed,
    kind VARCHAR NOT NULL,
    subject_id VARCHAR NOT NULL USING COMPRESSION zstd,
    state VARCHAR NOT NULL,
    observed_at TIMESTAMPTZ,
    claim VARCHAR NOT NULL USING COMPRESSION zstd,
    body VARCHAR NOT NULL USING COMPRESSION zstd
);

-- The rows of store.capsules whose id is in more than one batch, the first included.
CREATE TABLE store.copies (capsule_key BIGINT NOT NULL, batch_key INTEGER NOT NULL, capsule_id VARCHAR NOT NULL);

-- Roots of batches and hashes of documents that an export may show.
CREATE TABLE store.shown (hash VARCHAR NOT NULL);

-- Refusals. evidence is a hash of the files concerned, so that the same fault is new only once.
CREATE TABLE store.faults (
    evidence VARCHAR NOT NULL,
    batch_root VARCHAR,
    kind VARCHAR,
    file VARCHAR NOT NULL,
    line INTEGER,
    cause VARCHAR NOT NULL,
    found VARCHAR,
    wanted VARCHAR,
    message VARCHAR NOT NULL,
    recorded_at TIMESTAMPTZ NOT NULL
);

-- Refused files that a site served, or that a new key or release could accept.
CREATE TABLE store.kept (
    evidence VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    sha256 VARCHAR NOT NULL,
    batch_root VARCHAR,
    is_public BOOLEAN NOT NULL,
    document BLOB NOT NULL,
    sidecar BLOB NOT NULL,
    file_sha256 VARCHAR
);

-- The conditions, a hash of the release and the keys, under which what is kept has been tried.
CREATE TABLE store.trials (evidence VARCHAR NOT NULL, conditions VARCHAR NOT NULL);

-- The refusals that the export from which this warehouse was restored had reported: sha256(evidence || cause).
CREATE TABLE store.inherited_faults (fault_sha256 VARCHAR NOT NULL);

-- The commits at which Hub datasets were read.
CREATE TABLE store.sources (address VARCHAR NOT NULL, commit VARCHAR NOT NULL, is_public BOOLEAN NOT NULL, fetched_at TIMESTAMPTZ NOT NULL);
CREATE TABLE store.imports (
    name VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    commit VARCHAR,
    file VARCHAR NOT NULL,
    sha256 VARCHAR NOT NULL,
    imported_at TIMESTAMPTZ NOT NULL
);
