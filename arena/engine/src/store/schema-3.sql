-- What schema 3 adds. Like schema 2, it changes no earlier table.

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
