-- One row per capsule: its published prediction and its controls, as frozen that day.
--
--   is_shown: False if the subject is withheld; its name, state, basis, negative control and counterfactual are then null.
--   meets_until: The latest cutoff at which the prediction still meets arriving capsules. It is open until then, or until closes_at if that is earlier.
SELECT utc_date(cutoff) AS day, *
FROM stretch_reactions
