-- Stores the offered items that are not held yet, under the given import.
INSERT INTO trust.evidence
SELECT DISTINCT ?::INTEGER, subject, family, source, tier, observed_at
FROM offered ANTI JOIN trust.evidence USING (subject, family, source, tier, observed_at)
