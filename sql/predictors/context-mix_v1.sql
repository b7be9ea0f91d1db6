-- One row per capsule: several views of its context, each counted apart, and then multiplied together.
--
-- counts_v1(a, b) gives n and s: the outcomes so far of the capsules with the same a and b, and how many stayed.
-- The constants are the same for all data. docs/predicting.md says how they were chosen.
WITH contexts AS (
    SELECT
        *,
        counts_v1(kind, state) AS by_state,
        -- How usual the state is for this subject; the same over a longer time, with how restless it is;
        -- how long the state has lasted; and how the rest of the kind just moved.
        counts_v1(kind, state, floor(10 * share_10), half_life := 50) AS by_share,
        counts_v1(kind, state, floor(5 * share_50), floor(10 * change_rate_50), half_life := 50) AS by_habit,
        counts_v1(kind, state, previous_state, len([edge FOR edge IN [1, 2, 4, 8, 16, 32] IF spell_n > edge]), half_life := 50) AS by_spell,
        counts_v1(kind, state, 10 * (peer_s + 1) // (peer_n + 2), half_life := 50) AS by_peers
    FROM prediction_inputs
),
-- A thin count borrows from the subject's own record, which borrows from the kind and state.
estimates AS (
    SELECT
        *,
        climatology_v1(by_state.s, by_state.n, kind_s + peer_s, kind_n + peer_n, all_s, all_n) AS climate,
        shrink_v1(subject_state_s, subject_state_n, climate, 10) AS own,
        (share_3 + climate) / 2 AS lately,
        shrink_v1(by_share.s, by_share.n, own, 10) AS share,
        shrink_v1(by_habit.s, by_habit.n, own, 10) AS habit,
        shrink_v1(by_spell.s, by_spell.n, own, 10) AS spell,
        shrink_v1(by_peers.s, by_peers.n, own, 10) AS peers
    FROM contexts
),
-- Each of the six moves the odds of the climate by the fourth root of its own ratio to them. Square roots are exact on every machine.
mixed AS (
    SELECT
        *,
        sqrt(sqrt(odds_v1(own) * odds_v1(lately) * odds_v1(share) * odds_v1(habit) * odds_v1(spell) * odds_v1(peers)) / odds_v1(climate)) AS mixed_odds,
        1 - 1 / (1 + mixed_odds) AS mix
    FROM estimates
),
-- Where contexts tell nothing they only add noise, so the mix is used while it has scored no worse than the climate.
judged AS (
    SELECT *, CASE WHEN counts_v1(kind, forecast := mix).brier <= counts_v1(kind, forecast := climate).brier THEN mix ELSE climate END AS chosen
    FROM mixed
)
-- Three decimals, or four near the ends, lose nothing and keep the scoreboard small. It is never certain.
SELECT capsule_id, least(greatest(round(chosen, CASE WHEN chosen BETWEEN 0.01 AND 0.99 THEN 3 ELSE 4 END), 0.0001), 0.9999) AS probability
FROM judged;
