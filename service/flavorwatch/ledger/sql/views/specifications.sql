-- Each sample against each specification that applies to it.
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
    c.remark AS remark,  -- Why it is undecided, such as that a prediction is only a ranking
    c.product AS product,  -- The product that the limits are for; NULL if for all
    c.customer AS customer,  -- The customer that the limits are for; NULL if for all
    c.compound AS compound,  -- The compound or derived value; NULL for a prediction
    c.quantity AS quantity,  -- amount, area_percent, height, area or odor_activity
    c.unit AS unit,  -- Of an amount and its limits
    c.min AS "min",  -- The lower limit
    c.max AS "max",  -- The upper limit
    c.result AS result  -- The value as the certificate prints it, such as not detected (< 0.02)
FROM (
  SELECT key, unnest(conformities) AS c FROM {sample: sample.conformities}
)
