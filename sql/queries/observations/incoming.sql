-- What a source has now. A file has no reading if it is as it was, and then none of its rows is staged.
CREATE TEMP TABLE offered_files (file_key UBIGINT, reading VARCHAR);
CREATE TEMP TABLE incoming (file_key UBIGINT, kind VARCHAR, subject VARCHAR, observed_at TIMESTAMPTZ, state VARCHAR, claim VARCHAR);
