-- A score is a hindcast unless its prediction was recorded before the observation was made.
CREATE MACRO is_hindcast_v1(recorded_at, observation_at) AS recorded_at >= observation_at;
