-- The latest cutoff at which an unresolved prediction is open; after it, it is unscored.
CREATE MACRO open_until_v1(cutoff, closes_at) AS least(closes_at, last_meeting_v1(cutoff));
