-- An export's tables under their public names. Like a warehouse's views they
-- honour as_of, though outcomes and the scoreboard only by whole days.
CREATE MACRO is_known(moment) AS getvariable('as_of') IS NULL OR moment <= getvariable('as_of')::TIMESTAMPTZ;

CREATE VIEW capsules AS FROM files.capsules WHERE is_known(cutoff);
CREATE VIEW reactions AS FROM files.reactions WHERE is_known(cutoff);
CREATE VIEW prediction_inputs AS FROM files.prediction_inputs WHERE is_known(cutoff);
CREATE VIEW predictions AS FROM files.predictions WHERE is_known(cutoff);
CREATE VIEW scores AS FROM files.scores WHERE is_known(scored_at);
CREATE VIEW state_counts AS FROM files.state_counts WHERE is_known(cutoff);

CREATE VIEW outcomes AS
FROM files.outcomes
WHERE is_known(known_at)
QUALIFY row_number() OVER (PARTITION BY capsule_id ORDER BY known_at DESC) = 1;

CREATE VIEW scoreboard AS
FROM files.scoreboard
WHERE known_at = (SELECT max(known_at) FROM files.scoreboard WHERE is_known(known_at));
