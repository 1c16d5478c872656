-- The sheets' columns, by which lots can be grouped.
SELECT DISTINCT lower(unnest(map_keys(sheet))) AS name FROM samples ORDER BY name
