-- One measure ($1 to $3) in each lot, with two of the lot's sheet values ($4 and $5).
-- `word` stands where there is no number. A lot is `doubted` unless its numbers are known to be sound.
WITH areas AS (
  SELECT sample_id, avg(area) AS area
  FROM (SELECT sample_id, unnest(run_ids) AS run_id FROM samples) JOIN compounds USING (run_id)
  WHERE $1 = 'area' AND compound = $2
  GROUP BY sample_id HAVING count(area) = count(*)
), measured AS (
  SELECT sample_id,
    CASE $1 WHEN 'amount' THEN amount WHEN 'percent' THEN area_percent ELSE area END AS value,
    if(status = 'found', 'not quantified', replace(status, '_', ' ')) AS word,
    false AS simulated_model, integrated_by IS NOT NULL AS by_hand
  FROM sample_compounds LEFT JOIN areas USING (sample_id)
  WHERE $1 <> 'prediction' AND compound = $2
    AND ($1 <> 'amount' OR coalesce(unit, '') = $3 OR unit IS NULL AND amount IS NULL)
  UNION ALL
  SELECT sample_id, value, coalesce(label, 'withheld'), simulated, false FROM results
  WHERE $1 = 'prediction' AND target = $2 AND model = $3
)
SELECT sample_id, acquired_at, value, word, by_hand, simulated OR simulated_model AS simulated,
  [each.value FOR each IN map_entries(sheet) IF lower(each.key) = $4][1] AS grouped,
  [each.value FOR each IN map_entries(sheet) IF lower(each.key) = $5][1] AS filtered,
  release <> 'unchecked' AND sample_id IN (
    SELECT sample_id FROM gates WHERE NOT met AND gate IN ('identity', 'qc', 'sound')
  ) AS doubted
FROM measured JOIN samples USING (sample_id)
ORDER BY acquired_at
