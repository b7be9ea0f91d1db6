-- What the formula facet gives for a canonical claim, without the json extension, which R's client lacks.
--
-- The facet is nearly always the claim's first member. Otherwise the claim is
-- cut wherever the member's name stands, and the cut at the top level counts.
CREATE MACRO store.facet_of(claim, member) AS
CASE
    WHEN member IS NULL THEN NULL
    WHEN starts_with(claim, '{"' || member || '":"') AND NOT contains(claim, '\') THEN split_part(claim, '"', 4)
    ELSE list_transform([string_split(claim, '"' || member || '":"')], lambda parts: store.json_text(list_filter(parts,
        lambda part, i: i > 1 AND store.json_top_level(list_reduce(parts[:greatest(i - 1, 1)], lambda a, b: a || '"' || member || '":"' || b))
    )[1]))[1]
END;
