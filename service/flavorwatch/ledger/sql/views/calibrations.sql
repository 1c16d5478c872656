-- Each compound's curve in every calibration that has been fitted.
SELECT
    key AS calibration_id,  -- Joins runs
    method AS method_version,  -- Joins methods
    run_ids,  -- The calibrants
    curve.compound AS compound,  -- Its name in the method
    curve,  -- The fit, its range and its limits
    curve.problem AS problem,  -- Why it gives no amounts, if it gives none
    [p.run FOR p IN curve.points] AS points,  -- The files of the calibrants on the curve
    curve.left_out || coalesce(unfit, []) AS left_out  -- Each calibrant that is not on it, and why
FROM (
  SELECT key, method, run_ids, unfit, unnest(curves) AS curve
  FROM {calibration: calibration.method, calibration.run_ids, calibration.curves,
    calibration.unfit}
)
