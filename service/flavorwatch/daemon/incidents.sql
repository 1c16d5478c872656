-- The refused files and failed QCs that are new since record $seq or already announced, and
-- whether each still lasts. A failed QC's incident ends when a later QC of its method passes.
WITH judged AS (
  SELECT run_id, file_name, sample_id, status, verdict, coalesce(checks.reason, runs.reason) AS reason,
    acquired_at < max(acquired_at) FILTER (verdict = 'pass') OVER (PARTITION BY method) AS mended
  FROM runs LEFT JOIN checks USING (run_id)
  WHERE status = 'refused' OR verdict IS NOT NULL
)
SELECT 'run ' || run_id AS name,
  if(status = 'refused', file_name || ' was refused: ', 'QC ' || sample_id || ' (' || file_name || ') failed: ')
    || reason,
  status = 'refused' OR mended IS NOT TRUE
FROM judged
WHERE (status = 'refused' OR verdict = 'fail') AND (
  list_contains($announced, name) OR run_id IN (
    SELECT key FROM history WHERE seq > $seq AND (kind = 'check' OR run.source.status = 'refused')
  )
)
-- And each model in use that disagrees with the true values, for as long as it does.
UNION ALL
SELECT 'agreement ' || agreement_id, subject || ': ' || alert, true
FROM agreement WHERE in_use AND alert IS NOT NULL
-- And each run with an unexpected component, until that is accepted or the run is excluded.
UNION ALL
SELECT 'screen ' || run_id AS name,
  sample_id || ': ' || file_name || ' holds an unexpected component at ' || string_agg(
    printf('%.1f s (m/z %d)', rt_s, base_mz)
      || coalesce(printf(', perhaps %s (match %.2f)', library_name, match), ''),
    ', and at ' ORDER BY size_percent DESC
  ) || '.',
  true
FROM deviations JOIN runs USING (run_id)
WHERE difference <> 'missing' AND accepted_by IS NULL AND NOT excluded AND export_of IS NULL AND (
  list_contains($announced, 'screen ' || run_id)
  OR run_id IN (SELECT key FROM history WHERE seq > $seq AND kind IN ('screen', 'amendment'))
)
GROUP BY run_id, sample_id, file_name
