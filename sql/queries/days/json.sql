-- The rows of the JSON files, by day: all the predictions, and then all the scores.
SELECT utc_date(cutoff) AS day, kind, false AS is_score, json_object(
    'label', 'PREDICTED', 'capsule_id', capsule_id, 'timeline_id', timeline_id, 'subject_id', subject_id, 'facet', facet, 'state', state,
    'observed_at', rfc3339(observed_at), 'cutoff', rfc3339(cutoff), 'predictor', predictor, 'probability', probability,
    'basis', basis, 'opens_at', rfc3339(opens_at), 'closes_at', rfc3339(closes_at),
    'integrity_control', integrity_control, 'negative_control', negative_control, 'counterfactual', counterfactual
) AS line
FROM stretch_reactions
UNION ALL
SELECT utc_date(scored_at), kind, true, json_object(
    'label', 'SCORED', 'capsule_id', capsule_id, 'timeline_id', timeline_id, 'observation_id', observation_id, 'cutoff', rfc3339(cutoff),
    'scored_at', rfc3339(scored_at), 'predictor', predictor, 'probability', probability, 'outcome', outcome,
    'brier', brier(probability, outcome),
    'log_loss', nullif(log_loss(probability, outcome), 'infinity'),
    'certain_misses', (probability = 1 - outcome)::INTEGER
)
FROM store.known_statuses
POSITIONAL JOIN (SELECT observation_id FROM store.known_results WHERE status = 'scored')
