-- Each run, resolved into its components. Each has a pure spectrum.
SELECT
    key AS run_id,  -- Joins runs
    c.rt_s AS rt_s,  -- Time of the apex, in seconds
    c.height AS height,  -- Counts, summed over its ions
    c.area AS area,  -- Counts times seconds, summed over its ions
    c.mz AS mz,  -- The nominal masses of its pure spectrum
    c.counts AS counts,  -- The height at each of them
    c.compound AS compound,  -- The method's name for it, if it has one
    c.difference IS NOT NULL AS unexpected,  -- Whether it is new or far higher than in the references; screens says if it has any
    c.library_name AS library_name,  -- The libraries' best candidate, which is no identification
    c.match AS match,  -- That candidate's forward match, from 0 to 1
    c.reverse_match AS reverse_match,  -- Its match on the library's ions alone
    c.mz[list_position(c.counts, list_max(c.counts))] AS base_mz,  -- Its tallest ion
    c.retention_index AS retention_index,  -- By the ladder in force
    c.size_percent AS size_percent,  -- Its area against the internal standard's
    c.width_s AS width_s,  -- Width at half height, in seconds
    c.signal_to_noise AS signal_to_noise,  -- Of all its ions together
    c.difference AS difference,  -- new or higher, if it is unexpected
    c.parted AS parted,  -- Whether only the references could tell it from a larger component, which still includes it
    c.accepted_by AS accepted_by  -- Who accepted it, if it is unexpected
FROM (SELECT key, unnest(found) AS c FROM {components: components.components AS found})
