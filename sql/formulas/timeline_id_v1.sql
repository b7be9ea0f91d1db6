-- A subject's key in every warehouse: the first 32 hex digits of the SHA-256 of its kind, its id and any facet.
-- Each is written as a netstring: its length in bytes of UTF-8, a colon, itself and a comma.
CREATE MACRO timeline_id_v1(kind, subject_id, facet) AS
left(sha256(concat(
    strlen(kind) || ':' || kind || ',',
    strlen(subject_id) || ':' || subject_id || ',',
    strlen(facet) || ':' || facet || ','
)), 32);
