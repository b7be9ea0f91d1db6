-- One row per forecast set, predictor, method and point of its reliability diagram.
--
--   method: `binned` for ten bins of equal width, or `isotonic` for the blocks of the isotonic fit.
--   point: The number of the bin or block, from 0. An empty bin has no row.
--   probability_low: The bin's lower edge, or the block's lowest probability.
--   probability_high: The bin's upper edge, or the block's highest probability.
--   mean_probability: PREDICTED: the mean probability given.
--   observed_rate: SCORED: the share of outcomes that were 1. For a block, this is the fit.
CREATE VIEW calibration AS
FROM (
    WITH known AS (SELECT 'capsules' AS part, * FROM store.known_levels)
    SELECT 'capsules' AS forecast_set, * EXCLUDE (part) FROM calibration('known')
)
UNION ALL
FROM (
    WITH imported AS (FROM levels_of('forecast.imported_scores'))
    FROM calibration('imported')
)
WHERE part <> 'capsules';
