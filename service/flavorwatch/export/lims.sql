-- The samples that changed after revision {sent}, up to {head}. Numbers go out only for a sample
-- that is released or unchecked. Any other gets one row, which withdraws whatever went before.
WITH changed AS (
  SELECT key AS sample_id, max(seq) AS revision,
    arg_max({{'release': sample.release, 'reason': sample.reason}}, seq) AS state
  FROM history WHERE kind = 'sample' AND seq > {sent} GROUP BY key HAVING revision <= {head}
), sent AS (
  SELECT key FROM history
  WHERE kind = 'sample' AND seq <= {sent} AND sample.release IN ('released', 'unchecked')
)
SELECT sample_id, revision, sample_id IN (FROM sent) AS correction,
  coalesce(state.release, 'withdrawn') AS release, coalesce(may_ship, false) AS may_ship,
  numbers.* EXCLUDE (sample_id, revision, release, may_ship, reason), state.reason AS reason
FROM changed LEFT JOIN (
  FROM report WHERE revision > {sent} AND release IN ('released', 'unchecked')
) AS numbers USING (sample_id, revision)
ORDER BY revision, model, name
