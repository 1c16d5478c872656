-- The numbered alkanes of each run that holds a ladder. Only runs with the role ladder are used.
SELECT
    key AS run_id,  -- Joins runs
    alkane.carbons AS carbons,  -- Carbon number of the n-alkane
    100 * alkane.carbons AS retention_index,  -- Its index, by definition
    alkane.rt_s AS rt_s  -- Time of the apex, in seconds
FROM (
  SELECT key, unnest(alkanes) AS alkane
  FROM {signal: signal.analysis.alkanes}
)
