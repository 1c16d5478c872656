-- Each compound's curve in every calibration that has been fitted.
SELECT
    key AS calibration_id,  -- Joins runs
    method AS method_version,  -- Joins methods
    run_ids,  -- The calibrants
    curve.compound AS compound,  -- Its name in the method
    curve  -- The fit, its range and its limits
FROM (
  SELECT key, method, run_ids, unnest(curves) AS curve
  FROM {calibration: calibration.method, calibration.run_ids, calibration.curves}
)
