-- The runs of the manifest, one a line.
INSERT INTO store.runs
SELECT
    field[1], field[2], field[3], field[4], field[5], field[6],
    regexp_extract_all(field[7], '[^ ]+'), regexp_extract_all(field[8], '[^ ]+'), field[9], nullif(field[10], '0')
FROM (SELECT string_split(unnest(string_split(%s, chr(10))), ',') AS field);
