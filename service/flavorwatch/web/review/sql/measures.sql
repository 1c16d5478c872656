-- All that can be trended. `source` is an amount's unit, or a prediction's model.
FROM (
  SELECT DISTINCT 'amount' AS kind, compound AS name, coalesce(unit, '') AS source
  FROM sample_compounds WHERE amount IS NOT NULL
  UNION ALL SELECT DISTINCT 'percent', compound, '' FROM sample_compounds WHERE area_percent IS NOT NULL
  UNION ALL SELECT DISTINCT 'area', compound, '' FROM sample_compounds WHERE formula IS NULL
  UNION ALL SELECT DISTINCT 'prediction', target, model FROM results
)
ORDER BY list_position(['amount', 'prediction', 'percent', 'area'], kind), name, source
