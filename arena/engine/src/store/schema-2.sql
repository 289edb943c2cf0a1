-- What schema 2 adds to `schema.sql`. It changes no table of schema 1, so an upgrade rewrites no
-- game, and a reader takes these tables as empty in a file of schema 1.

-- How the machine behaved during a timed game. It is part of the game's id. The key starts as
-- `games_by_key` does, so that standings read both in order.
CREATE TABLE conditions (
    series      INTEGER NOT NULL,
    seed        INTEGER NOT NULL,
    game        INTEGER NOT NULL,
    waited_ns   INTEGER NOT NULL,
    refunded_ns INTEGER NOT NULL,
    speed       REAL    NOT NULL,
    sitting     INTEGER NOT NULL,
    PRIMARY KEY (series, seed, game)
) STRICT, WITHOUT ROWID;

-- The secret of each sealed match. `commitment` is the SHA-256 of the text `SEED:SALT`.
CREATE TABLE seals (
    name       TEXT    PRIMARY KEY COLLATE NOCASE,
    commitment TEXT    NOT NULL,
    secret     INTEGER NOT NULL,
    salt       TEXT    NOT NULL
) STRICT, WITHOUT ROWID;

-- A closed match: the row of `matches` that was frozen, and the games that count. `games` has a
-- big-endian 64-bit id for each slot of the plan, and 0 where the game is missing. `digest` is a
-- hash of the match and of those games' results.
CREATE TABLE closed_matches (
    name   TEXT    PRIMARY KEY COLLATE NOCASE,
    frozen TEXT    NOT NULL,
    closed INTEGER NOT NULL,
    digest TEXT    NOT NULL,
    games  BLOB    NOT NULL
) STRICT;
