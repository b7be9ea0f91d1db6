-- The latest cutoff at which a prediction still meets candidates.
CREATE MACRO last_meeting_v1(cutoff) AS plus_days_v1(cutoff, 16);
