-- What schema 3 adds. Like schema 2, it changes no earlier table.

-- A versus game is two rows of `games`, one for each side and both with the whole record. The scenario in
-- `settings` has the side's `seat`, with its opponent's version. `points` are 2 for a win and 1 for a
-- draw, and `ticks` holds the side's attack.

-- Has a row while an arena writes to the file. A file that has this row and no write-ahead log was
-- copied without that log, and may lack its latest games.
CREATE TABLE open_log (
    one INTEGER PRIMARY KEY
) STRICT;

-- The games whose `output` an export has left out. Each keeps its id, and `checksum` is the id that
-- it would have with an empty output.
CREATE TABLE withheld_outputs (
    game     INTEGER PRIMARY KEY,
    checksum INTEGER NOT NULL
) STRICT;

-- What each pattern such as `entries/*` matched when a match was run. `run` is the id in `matches`,
-- the paths are absolute, and `stamp` is a hash of the entry's file names, sizes and dates.
CREATE TABLE matched_entries (
    run     TEXT NOT NULL,
    pattern TEXT NOT NULL,
    path    TEXT NOT NULL,
    stamp   TEXT NOT NULL,
    PRIMARY KEY (run, pattern, path, stamp)
) STRICT, WITHOUT ROWID;

-- The series of rules revision 1 whose games would end the same under revision 2, each with the id
-- that its settings have there. The migration fills this in.
CREATE TABLE carried_series (
    series   INTEGER PRIMARY KEY,
    settings TEXT NOT NULL
) STRICT;

-- The games in which a compiled script needed the interpreter, with the time that this took.
CREATE TABLE interpreted (
    series INTEGER NOT NULL,
    seed   INTEGER NOT NULL,
    game   INTEGER NOT NULL,
    ns     INTEGER NOT NULL,
    PRIMARY KEY (series, seed, game)
) STRICT, WITHOUT ROWID;

-- The tables from here on belong to `arena serve`. Neither a merge nor an export copies them.

-- `deadline` is the one that the organiser has set, and holds while the manifest's is `replaces`.
CREATE TABLE contests (
    name     TEXT PRIMARY KEY COLLATE NOCASE,
    address  TEXT,
    deadline INTEGER,
    replaces INTEGER
) STRICT, WITHOUT ROWID;

-- The organiser is the row with an empty name. `token` is the SHA-256 of the private link's token,
-- `active` a submission, and `turn` orders the queue: the lowest is served first.
CREATE TABLE entrants (
    id           INTEGER PRIMARY KEY,
    contest      TEXT    NOT NULL COLLATE NOCASE,
    name         TEXT    NOT NULL,
    token        TEXT UNIQUE,
    active       INTEGER,
    disqualified TEXT,
    plays_again  INTEGER NOT NULL DEFAULT 0,
    turn         INTEGER NOT NULL DEFAULT 0,
    UNIQUE (contest, name)
) STRICT;

-- `token` is the SHA-256 of a cookie's value.
CREATE TABLE sessions (
    token   TEXT    PRIMARY KEY,
    entrant INTEGER NOT NULL,
    started INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- `status` is `queued`, `accepted` or `refused`. `build` and `checked` are texts for the entrant.
CREATE TABLE submissions (
    id       INTEGER PRIMARY KEY,
    entrant  INTEGER NOT NULL,
    file     TEXT    NOT NULL,
    size     INTEGER NOT NULL,
    sha256   TEXT    NOT NULL,
    received INTEGER NOT NULL,
    status   TEXT    NOT NULL,
    version  TEXT,
    build    TEXT    NOT NULL,
    checked  TEXT    NOT NULL
) STRICT;

CREATE TABLE uploads (
    submission INTEGER NOT NULL,
    part       INTEGER NOT NULL,
    bytes      BLOB    NOT NULL,
    PRIMARY KEY (submission, part)
) STRICT;

-- What the organiser has done.
CREATE TABLE actions (
    contest TEXT    NOT NULL COLLATE NOCASE,
    done    INTEGER NOT NULL,
    text    TEXT    NOT NULL
) STRICT;
