-- The inputs that come from tracks. An export cuts this down to one day.
CREATE VIEW store.contexts AS
SELECT * REPLACE (
    share_3::DOUBLE AS share_3, share_10::DOUBLE AS share_10, share_50::DOUBLE AS share_50,
    change_rate_3::DOUBLE AS change_rate_3, change_rate_10::DOUBLE AS change_rate_10, change_rate_50::DOUBLE AS change_rate_50
)
FROM rollup.capsule_contexts;
