subject_key IN (SELECT subject_key FROM lasting_spells WHERE is_restated)
OR ended_at IS NULL AND subject_key IN (SELECT subject_key FROM lasting_spells)
