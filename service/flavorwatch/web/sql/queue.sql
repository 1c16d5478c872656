-- The pages that are out of date. Those that show a sample's former state are urgent.
CREATE TABLE queue (page, key, urgent, seq, PRIMARY KEY (page, key));
CREATE INDEX by_urgency ON queue (urgent, seq);
CREATE TABLE shown (sample_id PRIMARY KEY);

-- Each run's local day and its entry in the search, and the days that have runs.
CREATE TABLE placed (run_id PRIMARY KEY, day, entry);
CREATE INDEX by_day ON placed (day);
CREATE TABLE days (day PRIMARY KEY);

-- How far the ledger has been followed, and what the pages were made with.
CREATE TABLE position (seq, edition, zone);
