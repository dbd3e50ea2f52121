"""The tables of `survey.db`. A new store is made as format 1 and then migrated, so the two can never differ."""

import re
import time

from thermovolt.store.database import Database
from thermovolt.store.migrating import Schema
from thermovolt.store.recoding import recode_sentences

# Columns of large text or bytes have tables of their own, so that listing images reads few pages.
_FORMAT_1 = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL,
    name TEXT NOT NULL,
    sort_key TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified TEXT NOT NULL,
    photo TEXT,
    digest TEXT,
    measured_with TEXT,
    skipped TEXT,
    added INTEGER NOT NULL,
    pending INTEGER NOT NULL DEFAULT 0,
    present INTEGER NOT NULL
);
CREATE INDEX files_by_path ON files (path);
CREATE INDEX absent_by_size ON files (size, digest) WHERE NOT present;
CREATE TABLE images (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    frame INTEGER NOT NULL,
    current INTEGER NOT NULL,
    stale INTEGER NOT NULL,
    error TEXT,
    taken TEXT,
    verdict TEXT NOT NULL DEFAULT 'not_judged',
    severity TEXT,
    rank INTEGER NOT NULL DEFAULT 0,
    score REAL NOT NULL DEFAULT 0,
    asset TEXT,
    bay TEXT,
    bay_key TEXT,
    phase TEXT,
    UNIQUE (file_id, frame)
);
CREATE INDEX images_by_bay ON images (bay_key);
CREATE INDEX stale_images ON images (id) WHERE stale;
CREATE TABLE measurements (image_id INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE, json TEXT NOT NULL);
CREATE TABLE inspections (image_id INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE, json TEXT NOT NULL);
CREATE TABLE pictures (
    image_id INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
    name TEXT NOT NULL,
    jpeg BLOB NOT NULL,
    PRIMARY KEY (image_id, name)
);
CREATE TABLE findings (
    image_id INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
    finding TEXT NOT NULL,
    severity TEXT NOT NULL,
    rank INTEGER NOT NULL,
    score REAL NOT NULL,
    decision TEXT,
    json TEXT NOT NULL,
    PRIMARY KEY (image_id, finding)
);
CREATE TABLE steps (id INTEGER PRIMARY KEY, made TEXT NOT NULL, author TEXT NOT NULL, correction TEXT NOT NULL);
CREATE TABLE step_images (
    image_id INTEGER NOT NULL REFERENCES images,
    step_id INTEGER NOT NULL REFERENCES steps,
    PRIMARY KEY (image_id, step_id)
);
CREATE INDEX images_by_step ON step_images (step_id);
CREATE TABLE reversals (id INTEGER PRIMARY KEY, made TEXT NOT NULL, step_id INTEGER NOT NULL REFERENCES steps);
CREATE INDEX reversals_by_step ON reversals (step_id);
CREATE TABLE earlier (id INTEGER PRIMARY KEY, asset_key TEXT NOT NULL, json TEXT NOT NULL);
CREATE INDEX earlier_by_asset ON earlier (asset_key);
CREATE INDEX files_by_time ON files (modified);
CREATE TABLE sources (key TEXT PRIMARY KEY, state TEXT NOT NULL, file_id INTEGER NOT NULL);
CREATE TABLE glances (
    source TEXT NOT NULL,
    digest BLOB NOT NULL,
    file_id INTEGER NOT NULL,
    frame INTEGER NOT NULL,
    PRIMARY KEY (source, digest, file_id, frame)
) WITHOUT ROWID;
CREATE TABLE views (id INTEGER PRIMARY KEY, source TEXT NOT NULL, sketch BLOB NOT NULL, json TEXT NOT NULL);
CREATE INDEX views_by_source ON views (source);
CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, json TEXT NOT NULL, to_post INTEGER NOT NULL);
CREATE INDEX events_to_post ON events (id) WHERE to_post;
CREATE VIEW log AS
    SELECT steps.*, (SELECT count(*) FROM reversals WHERE step_id = steps.id) % 2 AS undone FROM steps;
CREATE VIEW shown AS
    SELECT images.*, name AS file, sort_key, path FROM images JOIN files ON files.id = file_id
    WHERE present AND NOT pending AND current;
"""

# A watch added these to a store of format 1 when it first ran there.
_FOR_PRUNING = """
CREATE TABLE ageing (image_id INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE, since_s REAL NOT NULL);
CREATE TABLE missing (file_id INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, since_s REAL NOT NULL);
CREATE INDEX glances_by_file ON glances (file_id, frame);
CREATE INDEX events_by_image ON events (json_extract(json, '$.image'));
CREATE INDEX state_events ON events (id) WHERE json_extract(json, '$.alarm') IS NULL AND NOT to_post;
CREATE INDEX findings_by_twin ON findings (json_extract(json, '$.reference.file'));
CREATE INDEX sources_by_file ON sources (file_id);
"""
_AGE_WATCHED_FRAMES = """
INSERT INTO ageing SELECT id, ? FROM images
WHERE file_id IN (SELECT file_id FROM glances) OR id IN (SELECT json_extract(json, '$.image') FROM events)
"""
_FORMAT_2 = """
DROP INDEX absent_by_size;
CREATE INDEX files_by_content ON files (size, digest);
CREATE INDEX files_by_name ON files (name);
CREATE TABLE outputs (name TEXT PRIMARY KEY, digest TEXT NOT NULL);
INSERT INTO outputs SELECT replace(name, 'digest of ', ''), value FROM settings WHERE name LIKE 'digest of %';
DELETE FROM settings WHERE name LIKE 'digest of %';
ALTER TABLE images ADD COLUMN version INTEGER NOT NULL DEFAULT 0;
ALTER TABLE images ADD COLUMN seen INTEGER NOT NULL DEFAULT 0;
ALTER TABLE files ADD COLUMN reading TEXT;
CREATE TABLE step_changes (
    step_id INTEGER NOT NULL REFERENCES steps,
    image_id INTEGER NOT NULL,
    correction TEXT NOT NULL
);
CREATE INDEX changes_by_step ON step_changes (step_id, image_id);
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    topic TEXT NOT NULL,
    json TEXT NOT NULL,
    retained INTEGER NOT NULL
);
CREATE UNIQUE INDEX retained_by_topic ON outbox (topic) WHERE retained;
CREATE TABLE earlier_images (
    id INTEGER PRIMARY KEY,
    survey_id TEXT NOT NULL,
    image INTEGER NOT NULL,
    asset_key TEXT NOT NULL,
    signature BLOB NOT NULL,
    json TEXT NOT NULL,
    rough BLOB NOT NULL,
    sketch BLOB NOT NULL
);
CREATE INDEX earlier_images_by_asset ON earlier_images (survey_id, asset_key);
CREATE TABLE recalled (
    image_id INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE,
    moment TEXT NOT NULL,
    links TEXT,
    to_share INTEGER NOT NULL
);
CREATE INDEX to_share ON recalled (moment) WHERE to_share;
CREATE TABLE watched_views (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    taught INTEGER,
    seen INTEGER NOT NULL,
    signature BLOB,
    width INTEGER,
    height INTEGER,
    json TEXT NOT NULL,
    rough BLOB,
    sketch BLOB
);
CREATE INDEX watched_by_source ON watched_views (source, taught, seen);
CREATE TABLE rounds (source TEXT PRIMARY KEY, json TEXT NOT NULL);
"""
_UPLOADED = re.compile(rb"(.+?)[/\\]uploads[/\\]drop-\d+[/\\]")


def _create(database: Database) -> None:
    database.run_script(_FORMAT_1)
    database.run("INSERT INTO settings VALUES ('id', lower(hex(randomblob(8))))")


def _to_format_2(database: Database) -> None:
    if not database.value("SELECT 1 FROM sqlite_master WHERE name = 'ageing'"):
        database.run_script(_FOR_PRUNING)
        database.run(_AGE_WATCHED_FRAMES, time.time())
    database.run_script(_FORMAT_2)
    # Format 1 did not note where the survey lay, but its uploads show it.
    paths = database.column("SELECT path FROM files WHERE added AND present ORDER BY id DESC")
    if uploaded := next(filter(None, map(_UPLOADED.match, paths)), None):
        database.run("INSERT INTO settings VALUES ('home', ?)", uploaded[1])


SURVEY = Schema("survey", b"TVLT", (_create, _to_format_2, recode_sentences))
