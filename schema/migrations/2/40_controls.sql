-- The fields of a control's detail, which chr(31) parted, become columns.
ALTER TABLE store.controls RENAME TO packed_controls;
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
INSERT INTO store.controls
SELECT
    capsule_key, run_id, integrity_control, negative_control,
    nullif(field[1], ''), nullif(field[2], ''), nullif(field[3], ''), nullif(field[4], ''), nullif(field[5], ''), field[6], field[7] = 'true'
FROM (SELECT *, string_split(detail, chr(31)) AS field FROM store.packed_controls);
DROP TABLE store.packed_controls;
