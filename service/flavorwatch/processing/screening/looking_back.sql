-- The components of lots that could be a spectrum: their tallest ion is one of its strong ones.
SELECT run_id, c.rt_s, height, area, width_s, signal_to_noise, mz, counts, retention_index, size_percent
FROM components c
WHERE list_contains($strong, base_mz) AND c.rt_s BETWEEN $first_s AND $last_s
