-- All that can be trended. `source` is an amount's unit, or a prediction's model.
WITH seen AS MATERIALIZED (
  SELECT compound, coalesce(unit, '') AS unit, count(amount) AS amounts,
    count(area_percent) AS percents, count(*) - count(formula) AS areas
  FROM sample_compounds GROUP BY 1, 2
)
FROM (
  SELECT 'amount' AS kind, compound AS name, unit AS source FROM seen WHERE amounts > 0
  UNION ALL SELECT DISTINCT 'percent', compound, '' FROM seen WHERE percents > 0
  UNION ALL SELECT DISTINCT 'area', compound, '' FROM seen WHERE areas > 0
  UNION ALL SELECT DISTINCT 'prediction', target, model FROM results
)
ORDER BY list_position(['amount', 'prediction', 'percent', 'area'], kind), name, source
