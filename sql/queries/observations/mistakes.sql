-- What is wrong with the staged rows of the file $1, given the latest time $2 and the most bytes $3 that a row may have.
SELECT
    bool_or(subject IS NULL) AS lacks_subject,
    bool_or(kind IS NULL) AS lacks_kind,
    bool_or((observed_at >= '1000-01-01') IS NOT TRUE) AS lacks_time,
    bool_or(observed_at > $2) AS is_ahead,
    bool_or(strlen(concat(kind, subject, state, claim)) > $3) AS is_large,
    count(*) AS n_rows,
    count(DISTINCT hash(kind, subject)) AS n_subjects
FROM incoming
WHERE file_key = $1
