-- Each sample against each specification of its method.
SELECT
    key AS sample_id,  -- Joins samples
    c.subject AS subject,  -- The compound or target, and the quantity
    c.limits AS limits,  -- The specification, in words
    c.value AS value,  -- The sample's value
    c.label AS label,  -- The sample's class
    c.verdict AS verdict,  -- pass if every injection does, fail if any does, or else undecided
    c.injections AS injections  -- Each replicate's own value, if there are several
FROM (
  SELECT key, unnest(conformities) AS c FROM {sample: sample.conformities}
)
