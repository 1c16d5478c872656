-- The current state: the last record of each kind and key, and indexes by which they are found.
-- All of it is made again from the log when it is lost. Times are microseconds since 1970, UTC.

-- The last record that was taken in, and the highest revision of any sample.
CREATE TABLE head (seq, digest, revision);
INSERT INTO head VALUES (0, '', 0);

-- A record that awaits its commit has no seq. The body is compressed JSON.
CREATE TABLE records (kind TEXT, key TEXT, seq INTEGER, recorded_at, who, why, software, body,
  PRIMARY KEY (kind, key));
CREATE INDEX records_in_order ON records (seq);

-- `counts` is true of the one export that stands for an injection which was read.
CREATE TABLE runs (run_id TEXT PRIMARY KEY, at, file_name, role, method_name, status, counts,
  listed, sample_key, stale, transient, refused_at, path, name, folder, waits, summary);
CREATE INDEX runs_in_order ON runs (at, file_name, run_id, role, method_name, counts);
CREATE INDEX runs_by_role ON runs (role, at, file_name, run_id, method_name, counts);
CREATE INDEX runs_by_sample ON runs (sample_key);
CREATE INDEX runs_by_name ON runs (name, folder);
CREATE INDEX runs_refused ON runs (refused_at) WHERE status = 'refused';
CREATE INDEX runs_stale ON runs (run_id) WHERE stale;
CREATE INDEX runs_waiting ON runs (at) WHERE waits;

-- What a run is found by. Each has a second of its own, at or just after its start.
CREATE TABLE texts (second INTEGER PRIMARY KEY, run_id TEXT UNIQUE, text);
CREATE VIRTUAL TABLE trigrams USING fts5 (run_id UNINDEXED, text, tokenize = trigram,
  content = texts, content_rowid = second, columnsize = 0);
CREATE TRIGGER text_added AFTER INSERT ON texts BEGIN
  INSERT INTO trigrams (rowid, text) VALUES (new.second, new.text);
END;
CREATE TRIGGER text_deleted AFTER DELETE ON texts BEGIN
  INSERT INTO trigrams (trigrams, rowid, text) VALUES ('delete', old.second, old.text);
END;

CREATE TABLE files (path TEXT PRIMARY KEY, run_id, size, mtime_ns, name, folder);
CREATE INDEX files_by_run ON files (run_id);
CREATE INDEX files_by_name ON files (name, folder);

-- Every name that a run goes by. One that it was renamed from is NULL in both tables.
CREATE VIEW names AS
SELECT run_id, path, name, folder FROM runs WHERE name IS NOT NULL
UNION ALL SELECT run_id, path, name, folder FROM files
WHERE name IS NOT NULL AND EXISTS (SELECT 1 FROM runs WHERE runs.run_id = files.run_id);

CREATE TABLE scans (run_id TEXT PRIMARY KEY, size, kept_at, signature_key, signature);
CREATE INDEX scans_by_signature ON scans (signature_key);
CREATE INDEX scans_by_age ON scans (kept_at, size) WHERE size;

-- A run `waits` to be resolved into components. It gets no digest if nothing was left to read.
CREATE TABLE resolved (run_id TEXT PRIMARY KEY, waits, digest, low_mz, high_mz);
CREATE INDEX resolved_waiting ON resolved (run_id) WHERE waits;

CREATE TABLE sheets (key TEXT PRIMARY KEY, name, saved_at, modified_at, in_force, roster);
CREATE INDEX sheets_by_name ON sheets (name);
CREATE INDEX sheets_by_time ON sheets (modified_at);

-- The rows of the sheets in force.
CREATE TABLE rows (sheet, position, name, folder, sample_key, role, row,
  PRIMARY KEY (sheet, position));
CREATE INDEX rows_by_name ON rows (name, folder);
CREATE INDEX rows_by_sample ON rows (sample_key);
CREATE INDEX rows_by_role ON rows (sheet, role, position) WHERE name IS NOT NULL;

-- What any sheet, withdrawn or not, has said that a file is.
CREATE TABLE ever_listed (name, folder, sample_key, role, PRIMARY KEY (name, folder, sample_key, role))
  WITHOUT ROWID;

CREATE TABLE amended (run_id TEXT PRIMARY KEY, sample_key);
CREATE INDEX amended_by_sample ON amended (sample_key);

CREATE TABLE held (sample_id, run_id, PRIMARY KEY (sample_id, run_id));
CREATE INDEX held_by_run ON held (run_id);

CREATE TABLE samples (sample_id TEXT PRIMARY KEY, at, release, concern, changed_at);
CREATE INDEX samples_by_release ON samples (release, at, sample_id);
CREATE INDEX samples_by_concern ON samples (concern, at, sample_id) WHERE concern IS NOT NULL;

-- The lots that may not ship, by what each waits for.
CREATE TABLE queue (sample_id TEXT PRIMARY KEY, need, at);
CREATE INDEX queue_in_order ON queue (need, at, sample_id);

-- The samples that have a true value for each model version and target, which is the subject.
CREATE TABLE pairs (sample_id, subject, at, PRIMARY KEY (sample_id, subject));
CREATE INDEX pairs_in_order ON pairs (subject, at, sample_id);

CREATE TABLE agreements (subject TEXT PRIMARY KEY, model_version, in_use);
CREATE INDEX agreements_by_version ON agreements (model_version);
CREATE INDEX agreements_in_use ON agreements (subject) WHERE in_use;

-- What each sample's verdict was drawn from, and the samples whose verdict is due again.
CREATE TABLE grounds (sample_id, topic, since, until, PRIMARY KEY (sample_id, topic, since, until))
  WITHOUT ROWID;
CREATE INDEX grounds_by_topic ON grounds (topic, until);
CREATE TABLE due (sample_id TEXT PRIMARY KEY);
