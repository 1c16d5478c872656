-- This goes on from the WITH of view.sql.
, own AS MATERIALIZED ($rows), used AS (
  SELECT run_id, file_name, method, role, acquired_at, excluded, calibration_id
  FROM runs WHERE status = 'processed' AND export_of IS NULL
), latest AS (
  SELECT first(calibration_id ORDER BY acquired_at DESC, file_name DESC) AS calibration_id
  FROM used WHERE NOT excluded GROUP BY method
), counted AS (
  SELECT calibration_id, count(*) AS runs FROM used WHERE NOT excluded GROUP BY calibration_id
), struck AS (
  -- An excluded calibrant is in no calibration. It is told with those of its nearest neighbour.
  SELECT gone.file_name || ': ' || coalesce(who, 'A person') || ' excluded the run'
      || coalesce(': ' || why, '') AS words,
    first(kept.run_id ORDER BY abs(epoch(kept.acquired_at - gone.acquired_at)), kept.run_id) AS beside
  FROM (FROM used LEFT JOIN exclusions USING (run_id) WHERE role = 'calibration' AND excluded) AS gone
  JOIN (FROM used WHERE role = 'calibration' AND NOT excluded) AS kept USING (method)
  WHERE abs(epoch(kept.acquired_at - gone.acquired_at)) <= 86400
  GROUP BY gone.run_id, gone.file_name, who, why
), excluded AS (
  SELECT calibration_id, list(words ORDER BY words) AS words
  FROM (SELECT DISTINCT calibration_id, unnest(run_ids) AS beside FROM own) JOIN struck USING (beside)
  GROUP BY calibration_id
)
SELECT
    own.* REPLACE (own.left_out || coalesce(excluded.words, []) AS left_out),
    coalesce(own.calibration_id IN (FROM latest), false) AS in_force,  -- Whether the method's latest run was read against it
    coalesce(counted.runs, 0) AS runs  -- How many runs are read against it; 0 if another has taken its place for all
FROM own LEFT JOIN counted USING (calibration_id) LEFT JOIN excluded USING (calibration_id)
