-- The inputs that come from tracks. An export cuts this down to one day.
CREATE VIEW store.contexts AS
SELECT * EXCLUDE (spell_fraction, gap_fraction) REPLACE (
    spell_seconds + spell_fraction AS spell_seconds, gap_seconds + gap_fraction AS gap_seconds,
    share_3::DOUBLE AS share_3, share_10::DOUBLE AS share_10, share_50::DOUBLE AS share_50,
    change_rate_3::DOUBLE AS change_rate_3, change_rate_10::DOUBLE AS change_rate_10, change_rate_50::DOUBLE AS change_rate_50
)
FROM rollup.capsule_contexts;
