-- Finds the staged rows that say something new. A moment is a kind, a subject and a time.

-- The rows that can be loaded now, each with a hash of its subject and one of what it says.
CREATE TEMP TABLE ready AS
SELECT
    *,
    md5_number_lower(concat(strlen(kind), ' ', kind, subject)) AS subject_hash,
    md5_number_lower(concat(strlen(state), ' ', state, claim)) AS word
FROM incoming
WHERE state IS NOT NULL AND observed_at <= getvariable('now');

-- One row per file and moment: what the file says of it, and what it said last time.
CREATE TEMP TABLE said AS
SELECT file_key, subject_hash, observed_at, present.word, last.word AS last_word
FROM (SELECT file_key, subject_hash, observed_at, bit_xor(DISTINCT word) AS word FROM ready GROUP BY ALL) AS present
LEFT JOIN observed.words AS last USING (file_key, subject_hash, observed_at);

-- The rows of each moment about which a file has changed its word.
CREATE TEMP TABLE restated AS
SELECT DISTINCT kind, subject, subject_hash, observed_at, state, claim, was_said
FROM ready
JOIN (
    SELECT subject_hash, observed_at, count(last_word) > 0 AS was_said FROM said WHERE word IS DISTINCT FROM last_word GROUP BY ALL
) USING (subject_hash, observed_at);

SET VARIABLE restated_times = (SELECT [min(observed_at), max(observed_at)] FROM restated);

-- Those among them that the warehouse does not hold as its latest word. It may have them from another source, or from a job that was killed.
-- A file that had spoken is compared in full; a new voice adds nothing by repeating a state.
CREATE TEMP TABLE fresh AS
WITH latest AS (
    SELECT capsules.kind, subject_id AS subject, observed_at, state, nullif(claim, 'null') AS claim, batch_root
    FROM store.capsules
    SEMI JOIN restated ON restated.kind = capsules.kind AND subject = subject_id AND restated.observed_at = capsules.observed_at
    JOIN store.batches USING (batch_key)
    WHERE observed_at BETWEEN getvariable('restated_times')[1] AND getvariable('restated_times')[2]
    QUALIFY as_of = max(as_of) OVER (PARTITION BY capsules.kind, subject_id, observed_at)
),
held AS (
    SELECT
        kind, subject, observed_at, list(state) AS states, list((state, json(claim))) AS words,
        bool_and(batch_root IN (SELECT batch_root FROM store.run_batches)) AS has_arrived,
        bool_or(batch_root IN (SELECT batch_root FROM store.records WHERE adapter = getvariable('adapter'))) AS is_own
    FROM latest
    GROUP BY ALL
),
differing AS (
    SELECT kind, subject, observed_at, has_arrived, is_own
    FROM restated
    JOIN held USING (kind, subject, observed_at)
    GROUP BY kind, subject, observed_at, has_arrived, is_own, was_said, states, words
    HAVING CASE
        WHEN was_said THEN list_sort(list((state, json(claim)))) <> list_sort(words)
        ELSE NOT list_has_all(states, list(state))
    END
)
SELECT *, false AS is_correction, true AS has_arrived FROM restated ANTI JOIN held USING (kind, subject, observed_at)
UNION ALL
-- Two sources that disagree before a run are ambiguous in it; any later word is a correction.
SELECT restated.*, was_said OR is_own OR has_arrived, has_arrived FROM restated JOIN differing USING (kind, subject, observed_at);

-- The files whose last words no longer stand: those that were read again, and those that are gone.
CREATE TEMP TABLE outdated_files AS
SELECT file_key FROM observed.files
ANTI JOIN (FROM offered_files WHERE reading IS NULL) USING (file_key)
WHERE adapter = getvariable('adapter');
