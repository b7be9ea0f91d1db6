-- Notes what the files that were read say now. Only the words that changed are written.
DELETE FROM observed.words
WHERE file_key IN (FROM outdated_files) AND NOT EXISTS (
    FROM said
    WHERE said.file_key = words.file_key AND said.subject_hash = words.subject_hash AND said.observed_at = words.observed_at AND said.word = words.word
);
INSERT INTO observed.words
SELECT file_key, subject_hash, observed_at, word FROM said WHERE word IS DISTINCT FROM last_word ORDER BY observed_at;

DELETE FROM observed.files WHERE file_key IN (FROM outdated_files);
INSERT INTO observed.files
SELECT file_key, getvariable('adapter'), CASE WHEN (max(observed_at) <= getvariable('now')) IS NOT FALSE THEN reading END, count(state)
FROM offered_files
LEFT JOIN incoming USING (file_key)
WHERE reading IS NOT NULL
GROUP BY file_key, reading;
