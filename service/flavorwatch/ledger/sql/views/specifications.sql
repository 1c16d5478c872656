-- Each sample against each specification of its method.
SELECT
    key AS sample_id,  -- Joins samples
    c.subject AS subject,  -- The compound or target, and the quantity
    c.limits AS limits,  -- The specification, in words
    c.value AS value,  -- The sample's value
    c.label AS label,  -- The sample's class
    c.verdict AS verdict,  -- pass if every injection does, fail if any does, or else undecided
    c.injections AS injections,  -- Each replicate's own value, if there are several
    c.probability AS probability,  -- That a prediction's true value meets the limits; the lowest of the replicates'
    c.pass_probability AS pass_probability,  -- What a pass needs; 1 less this, or under, is a fail
    c.remark AS remark  -- Why a prediction has no probability, such as that it is only a ranking
FROM (
  SELECT key, unnest(conformities) AS c FROM {sample: sample.conformities}
)
