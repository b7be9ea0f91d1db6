-- One row per kind with a schedule or a facet. Any other kind has neither.
--
--   facet: the member of `claim` that is part of the subject.
--   period_days: how long after its date an observation is due again.
--   window_days: how long the window stays open.
SELECT kind, facet, period_days, window_days
FROM (VALUES
    ('measurement.tool_drift',                 NULL,        1,    2),
    ('measurement.cross_ledger_supply',        NULL,        1,    2),
    ('measurement.self_parity',                NULL,        1,    2),
    ('measurement.public_signal',              NULL,        1,    2),
    ('measurement.claim_watch',                NULL,        1,    2),
    ('measurement.busabase_state',             NULL,        1,    2),
    ('measurement.meok_state',                 NULL,        1,    2),
    ('measurement.contract_parity',            'dimension', 7,    8),
    ('measurement.a2a_card_signature',         NULL,        7,    8),
    ('measurement.cross_runtime_reproduction', 'axis',      NULL, NULL)
) AS schedule (kind, facet, period_days, window_days);
