-- Each compound and derived value in each sample, with replicates combined.
SELECT
    key AS sample_id,  -- Joins samples
    c.compound AS compound,  -- Its name in the method
    c.status AS status,  -- As in compounds; ambiguous if the replicates differ in it
    c.amount AS amount,  -- Mean amount; NULL unless every replicate has one
    c.unit AS unit,  -- Unit of the amount
    c.spread AS spread,  -- Standard deviation of the amounts
    c.area_percent AS area_percent,  -- Mean share of the total peak area
    c.disagree AS disagree,  -- Whether the replicates differ by more than they should
    c.integrated_by AS integrated_by,  -- Who integrated it in any replicate, if a person did
    release,  -- As in samples
    c.formula AS formula,  -- How a derived value is worked out; NULL for a compound
    c.odor_activity AS odor_activity,  -- The amount over the lab's odor threshold
    c.reason AS reason  -- Why a derived value or an odor activity has no number
FROM (
  SELECT key, release, unnest(contents) AS c
  FROM {sample: sample.release, sample.contents}
)
