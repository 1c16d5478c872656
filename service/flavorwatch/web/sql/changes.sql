-- The last word on each key in some of the ledger's files, as rows of the mirror's `records`.
WITH fresh AS NOT MATERIALIZED (
  FROM read_parquet($parts, hive_partitioning = false)
  WHERE seq > $seq AND kind IN ('run', 'signal', 'check', 'sample', 'limits', 'maintenance')
)
SELECT
  kind, key, seq, recorded_at::VARCHAR, who, software,
  CASE
    WHEN run.source.status <> 'superseded' THEN run.source.acquired_at
    ELSE coalesce(sample.acquired_at, maintenance.done_at, limits.until)
  END::VARCHAR,
  run.sample_id,
  if(run.source.status = 'processed', run.role, sample.release),
  CASE
    WHEN run.source.status = 'refused' AND NOT run.excluded THEN 'refused'
    WHEN sample.specification = 'fail' THEN 'specification'
    WHEN sample.release = 'released' AND NOT sample.may_ship THEN 'review'
  END,
  CASE kind
    WHEN 'run' THEN to_json(run)
    WHEN 'check' THEN to_json("check")
    WHEN 'sample' THEN to_json(sample)
    WHEN 'limits' THEN to_json(limits)
    WHEN 'maintenance' THEN to_json(maintenance)
    ELSE to_json([[round(p.rt_s, 2), round(p.height), round(p.area)] FOR p IN signal.analysis.peaks])
  END
FROM fresh WHERE seq IN (SELECT max(seq) FROM fresh GROUP BY kind, key)
