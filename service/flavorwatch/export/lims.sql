-- The samples that changed after revision {sent}, up to {head}. Numbers go out only for a sample
-- that is released or unchecked. Any other gets one row, which withdraws whatever went before.
WITH states AS NOT MATERIALIZED (
  SELECT key AS sample_id, seq, coalesce(sample.revision, seq) AS revision,
    sample.release AS release, sample.reason AS reason, sample.product AS product,
    sample.shipments AS shipments
  FROM history WHERE kind = 'sample'
), changed AS (
  SELECT sample_id, max(revision) AS revision,
    arg_max({{'release': release, 'reason': reason, 'product': product, 'shipments': shipments}}, seq) AS state
  FROM states WHERE revision > {sent} GROUP BY sample_id HAVING max(revision) <= {head}
), sent AS (
  SELECT sample_id FROM states WHERE revision <= {perhaps_sent} AND release IN ('released', 'unchecked')
), cleared AS (
  SELECT sample_id, string_agg(customer, '; ' ORDER BY customer) AS customers
  FROM shipments WHERE may_ship GROUP BY sample_id
)
SELECT sample_id, revision, sample_id IN (FROM sent) AS correction,
  coalesce(state.release, 'withdrawn') AS release, coalesce(may_ship, false) AS may_ship,
  numbers.* EXCLUDE (sample_id, revision, release, may_ship, reason, product, customer, formula,
    odor_activity),
  state.reason AS reason, state.product AS product,
  nullif(array_to_string([s.customer FOR s IN state.shipments], '; '), '') AS customer,
  CASE WHEN numbers.release IS NOT NULL THEN cleared.customers END AS may_ship_to,
  formula, odor_activity
FROM changed LEFT JOIN (
  FROM report WHERE revision > {sent} AND release IN ('released', 'unchecked')
) AS numbers USING (sample_id, revision) LEFT JOIN cleared USING (sample_id)
ORDER BY revision, sample_id, model, name
