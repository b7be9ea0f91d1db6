-- One row per item of evidence for the trust index.
--
--   import_id: The number of the import that first held it.
--   subject: What it is about.
--   family: The sort of evidence, which sets how it ages and what it adds to the index.
--   source: Where it came from.
--   tier: How strong it is, which sets its weight.
--   observed_at: When it was observed.
CREATE VIEW trust_evidence AS
SELECT import_id, subject, family, source, tier, observed_at
FROM trust.evidence
WHERE getvariable('as_of') IS NULL OR import_id <= (SELECT max(last_import_id) FROM trust_cycles);
