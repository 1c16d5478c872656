-- One row for each file content, however often it was copied or reprocessed.
SELECT
    key AS run_id,  -- Identifies the file's content; joins the other views
    source.file_name AS file_name,  -- Its name, without its folder
    source.sha256 AS sha256,  -- SHA-256 of the file
    sample_id,  -- From an amendment, a sheet or a name pattern; otherwise the file's name
    role,  -- sample, blank, qc, calibration, ladder or other
    source.acquired_at AS acquired_at,  -- Start of the injection, in UTC
    source.processed_at AS processed_at,  -- When the file was last read, in UTC
    source.status AS status,  -- processed, or refused if unreadable as a GC-MS run
    coalesce(source.reason, nullif(array_to_string([f.detail FOR f IN findings], ' '), '')) AS reason,  -- Why it was refused or flagged
    [f.flag FOR f IN findings] AS flags,  -- What is wrong with a run that was read
    excluded,  -- Whether a person struck it from results, calibrations and release
    sheet,  -- Its other sheet columns, as text: sheet['lot']
    background,  -- Median baseline of the total ion trace, in counts
    retention_shift_s,  -- Typical drift from the method's times, in seconds
    method_name AS method,  -- Name of the method
    method AS method_version,  -- Hash of the method; joins methods
    models AS model_versions,  -- Hashes of the bundles applied
    calibration AS calibration_id,  -- The calibration in force; joins calibrations
    ladder AS ladder_run_id,  -- The ladder in force; joins ladders
    coalesce(earlier, software) AS software_version,  -- The flavorwatch release that worked out its results
    source.dated AS dated,  -- False if the file has no start time, so acquired_at is its modification time
    source.sample_name AS sample_name,  -- The sample's name inside the file
    source.instrument AS instrument,  -- The instrument's name inside the file
    source.acquisition_method AS acquisition_method,  -- The instrument's method, as the file names it
    source.simulated AS simulated,  -- Whether the file says that it is simulated
    source.path AS path,  -- Where it was read from
    export_of,  -- The run that stands for the same injection, if this is a second export of it
    listed  -- Whether a sample sheet lists it
FROM {run: software, run.software AS earlier, run.source, run.sample_id, run.role, run.findings,
    run.excluded, run.values AS sheet, run.background, run.retention_shift_s, run.method_name,
    run.method, run.models, run.calibration, run.ladder, run.export_of, run.listed}
WHERE source.status <> 'superseded'
