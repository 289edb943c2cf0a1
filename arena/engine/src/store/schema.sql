-- Schema 1. Times are microseconds since 1970, in UTC. Every table but `series` is keyed by its
-- content, so two files merge by union.

-- What a runner loads. `kind` is JSON.
CREATE TABLE programs (
    id   TEXT PRIMARY KEY,
    kind TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE program_files (
    program TEXT NOT NULL,
    name    TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (program, name)
) STRICT, WITHOUT ROWID;

-- A file's bytes, in parts from 0, kept once however many programs have it.
CREATE TABLE contents (
    id    TEXT    NOT NULL,
    part  INTEGER NOT NULL,
    bytes BLOB    NOT NULL,
    PRIMARY KEY (id, part)
) STRICT;

-- A program with its params, which are a JSON list of pairs.
CREATE TABLE versions (
    id      TEXT PRIMARY KEY,
    program TEXT NOT NULL,
    params  TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The versions that have been run under each name.
CREATE TABLE contestants (
    name      TEXT    NOT NULL,
    version   TEXT    NOT NULL,
    source    TEXT    NOT NULL,
    first_run INTEGER NOT NULL,
    last_run  INTEGER NOT NULL,
    PRIMARY KEY (name, version)
) STRICT, WITHOUT ROWID;

-- `resolved` is the manifest as JSON, with its seed drawn and its contestants' versions. Games that
-- the clock ended count only if they are from `machine`; from any machine if that is null.
CREATE TABLE matches (
    id             TEXT PRIMARY KEY,
    name           TEXT    NOT NULL,
    last_run       INTEGER NOT NULL,
    machine        TEXT,
    rules_revision INTEGER NOT NULL,
    resolved       TEXT    NOT NULL
) STRICT;

-- The part of a game's key that is neither the version nor the seed. Both texts are JSON.
CREATE TABLE settings (
    id             TEXT PRIMARY KEY,
    scenario       TEXT    NOT NULL,
    limits         TEXT    NOT NULL,
    rules_revision INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- What many games have in common. `number` means nothing outside this file.
CREATE TABLE series (
    number     INTEGER PRIMARY KEY,
    version    TEXT NOT NULL,
    settings   TEXT NOT NULL,
    contestant TEXT NOT NULL,
    scenario   TEXT NOT NULL,
    machine    TEXT NOT NULL,
    arena      TEXT NOT NULL,
    UNIQUE (version, settings, contestant, scenario, machine, arena)
) STRICT;

-- `id` is a hash of the rest of the game, its series and its record. `whole` says that the record
-- has every answer. `record` is the record's first part.
CREATE TABLE games (
    id       INTEGER NOT NULL UNIQUE,
    series   INTEGER NOT NULL,
    seed     INTEGER NOT NULL,
    played   INTEGER NOT NULL,
    points   INTEGER NOT NULL,
    pieces   INTEGER NOT NULL,
    rows     INTEGER NOT NULL,
    ticks    INTEGER NOT NULL,
    think_ns INTEGER NOT NULL,
    end      TEXT    NOT NULL,
    flagged  INTEGER NOT NULL,
    whole    INTEGER NOT NULL,
    detail   TEXT,
    output   TEXT    NOT NULL,
    record   BLOB    NOT NULL
) STRICT;

-- Has all that standings need, so that they never read a page of records.
CREATE INDEX games_by_key ON games (
    series, seed, played, id, points, pieces, rows, ticks, think_ns, end, flagged, whole, detail
);

-- The rest of a long record, in parts from 1.
CREATE TABLE record_parts (
    game  INTEGER NOT NULL,
    part  INTEGER NOT NULL,
    bytes BLOB    NOT NULL,
    PRIMARY KEY (game, part)
) STRICT;

-- Each game played by hand that beat the ones before it. `scenario` is JSON.
CREATE TABLE personal_bests (
    scenario TEXT    NOT NULL,
    played   INTEGER NOT NULL,
    points   INTEGER NOT NULL,
    pieces   INTEGER NOT NULL,
    rows     INTEGER NOT NULL,
    ticks    INTEGER NOT NULL,
    PRIMARY KEY (scenario, played, points)
) STRICT, WITHOUT ROWID;
