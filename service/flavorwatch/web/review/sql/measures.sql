-- All that can be trended. `source` is an amount's unit, or a prediction's model.
SELECT DISTINCT 'amount' AS kind, compound AS name, coalesce(unit, '') AS source
FROM sample_compounds WHERE amount IS NOT NULL
UNION ALL SELECT DISTINCT 'area', compound, '' FROM sample_compounds WHERE area_percent IS NOT NULL
UNION ALL SELECT DISTINCT 'prediction', target, model FROM results
ORDER BY kind, name, source
