-- Records that the dataset $1 was read at the commit $2, public or not ($3), at the time $4, unless that is known.
INSERT INTO store.sources
SELECT $1, $2, $3, $4
WHERE NOT EXISTS (FROM store.sources WHERE address = $1 AND commit = $2 AND is_public = $3)
