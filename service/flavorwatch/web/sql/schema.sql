-- The current records that pages are made from. Times are text, in UTC.
CREATE TABLE records (
  kind, key, seq, recorded_at, who, software,
  at,         -- When the run was acquired, or the work done
  sample_id,  -- A run's sample
  state,      -- A run's role, or a sample's release
  concern,    -- Why it is on the board for a week
  body,       -- Compressed JSON
  PRIMARY KEY (kind, key)
);
CREATE INDEX by_time ON records (kind, at, key) WHERE at IS NOT NULL;
CREATE INDEX by_state ON records (state, at, key) WHERE state IS NOT NULL;
CREATE INDEX by_sample ON records (sample_id) WHERE sample_id IS NOT NULL;
CREATE INDEX by_concern ON records (concern, recorded_at, at) WHERE concern IS NOT NULL;

-- The local days that have runs.
CREATE TABLE days (day PRIMARY KEY);

-- The pages that are out of date. Those that show a sample's former state are urgent.
CREATE TABLE queue (page, key, urgent, seq, PRIMARY KEY (page, key));
CREATE INDEX by_urgency ON queue (urgent, seq);

-- How far the ledger has been read, and what the pages were made with.
CREATE TABLE position (last_commit, seq, digest, edition, zone);
