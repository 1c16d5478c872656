/* The sections of `flavorwatch explain`, each a title and a query. Times are UTC. */

-- Sample
SELECT sample_id, release, specification, may_ship, replicates, flags, sheet, simulated, reason
FROM samples WHERE sample_id IN getvariable('sample_ids');

-- Gates
SELECT gate, CASE WHEN overridden THEN 'overridden' WHEN met THEN 'met' ELSE 'NOT MET' END AS state, reason
FROM gates WHERE sample_id IN getvariable('sample_ids')
ORDER BY sample_id, list_position(['identity', 'complete', 'qc', 'sound', 'specification', 'screen', 'hold'], gate);

-- Results
SELECT model, target, value, lower, upper, label, replicates, spread, disagree, simulated, reason
FROM results WHERE sample_id IN getvariable('sample_ids');

-- Specifications
SELECT subject, limits, value, label, injections, probability, pass_probability, verdict, remark
FROM specifications WHERE sample_id IN getvariable('sample_ids');

-- Runs (times are UTC)
SELECT run_id, file_name, role, acquired_at, status, excluded, export_of, flags, reason
FROM runs WHERE run_id IN getvariable('run_ids') ORDER BY acquired_at;

-- Provenance
SELECT file_name, sha256, method, method_version, model_versions, calibration_id, ladder_run_id,
  software_version, path
FROM runs WHERE run_id IN getvariable('run_ids') ORDER BY acquired_at;

-- Compounds
SELECT file_name, compound, c.status, rt_s, retention_index, height, area, amount, unit, c.flags,
  c.reason
FROM compounds c JOIN runs USING (run_id)
WHERE run_id IN getvariable('run_ids') ORDER BY acquired_at, rt_s, compound;

-- Screen against the references
SELECT file_name, s.status, reference_count, limit_percent, internal_standard, unnamed_percent,
  largest_unnamed_percent, largest_unnamed_rt_s, s.reason
FROM screens s JOIN runs USING (run_id) WHERE run_id IN getvariable('run_ids') ORDER BY acquired_at;

-- Unexpected and missing components
SELECT file_name, d.* EXCLUDE (run_id) FROM deviations d JOIN runs USING (run_id)
WHERE run_id IN getvariable('run_ids') ORDER BY acquired_at, rt_s;

-- Acceptances that it may rest on
SELECT coalesce(sample_id, 'every lot') AS accepted_in, rt_s, most_percent, who, why, accepted_at
FROM acceptances
WHERE (sample_id IS NULL OR sample_id IN getvariable('sample_ids')) AND gold_standard IN (
  SELECT gold_standard FROM screens WHERE run_id IN getvariable('run_ids') AND unexpected_count > 0
)
ORDER BY accepted_at;

-- Predictions
SELECT file_name, model, target, p.status, value, label, probability, drivers, p.reason
FROM predictions p JOIN runs USING (run_id)
WHERE run_id IN getvariable('run_ids') ORDER BY acquired_at, model, target;

-- Calibration
SELECT calibration_id, unnest(curve) FROM calibrations
WHERE calibration_id IN (SELECT calibration_id FROM runs WHERE run_id IN getvariable('run_ids'));

-- The calibrants, QCs and blanks that bear on it
SELECT acquired_at, file_name, sample_id, role, verdict, recoveries,
  coalesce(checks.reason, runs.reason) AS reason
FROM runs LEFT JOIN checks USING (run_id)
WHERE run_id IN getvariable('witnesses') ORDER BY acquired_at;

-- History
SELECT seq, recorded_at, who, why, kind,
  CASE kind
    WHEN 'sample' THEN concat_ws(': ', sample.release, sample.reason)
    WHEN 'run' THEN concat_ws(', ', run.source.file_name || ' as ' || run.role || ' ' || run.sample_id,
      'method ' || run.method, 'models ' || nullif(array_to_string(run.models, ' '), ''))
    WHEN 'decision' THEN coalesce(decision.release, 'withdrawn')
    ELSE CAST(to_json(amendment) AS VARCHAR)
  END AS state
FROM history
WHERE kind IN ('run', 'amendment') AND key IN getvariable('run_ids')
  OR kind IN ('sample', 'decision') AND key IN getvariable('sample_ids')
ORDER BY seq;
