-- A tournament's folder holds one tournament, and an arena's holds many.
CREATE TABLE tournaments (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    created REAL NOT NULL,          -- Times are seconds since 1970 UTC.
    settings TEXT NOT NULL,         -- JSON, as in the tournament file, without the seed.
    options TEXT NOT NULL,          -- JSON: what else a resumed run must repeat.
    secret BLOB NOT NULL,           -- Every deal key comes from it. Never shown.
    epoch INTEGER NOT NULL DEFAULT 0,
    stopped TEXT                    -- Why it ended short of its schedule: 'decided', 'benched', 'cancelled' or 'cut'.
);

CREATE TABLE entrants (
    tournament INTEGER NOT NULL,
    number INTEGER NOT NULL,        -- From 1, in the order of entry.
    name TEXT NOT NULL,
    reference INTEGER NOT NULL,
    spec TEXT NOT NULL,             -- JSON: how it is run.
    program TEXT,                   -- JSON: hashes of its files.
    version TEXT NOT NULL DEFAULT '',
    benched TEXT,                   -- The reason, or NULL.
    disqualified TEXT,              -- The reason, or NULL.
    PRIMARY KEY (tournament, number)
) WITHOUT ROWID;

-- Remote bots, which hold a token from one start of the referee to the next.
CREATE TABLE bots (
    name TEXT PRIMARY KEY,
    token_hash BLOB,                -- NULL once revoked.
    created REAL NOT NULL
) WITHOUT ROWID;

-- What an arena keeps of a registered bot besides its token. One with no row has the defaults.
CREATE TABLE teams (
    name TEXT PRIMARY KEY,
    approved INTEGER NOT NULL DEFAULT 1,
    active INTEGER NOT NULL DEFAULT 0,  -- The version that plays, or 0.
    chosen REAL NOT NULL DEFAULT 0,  -- When the team asked for that version.
    struck TEXT                     -- Why the team was struck from the league, or NULL if it was not.
);

-- What an arena's organiser has announced while it ran: 'deadline' and 'notice'.
CREATE TABLE announcements (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL             -- JSON.
);

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    team TEXT NOT NULL,
    received REAL NOT NULL,
    upload TEXT NOT NULL,           -- Its file in uploads/, until it is judged. Empty when an old version is built again.
    state TEXT NOT NULL,            -- 'queued', 'building', 'checking', 'accepted' or 'refused'.
    version INTEGER NOT NULL DEFAULT 0,  -- Set once it is accepted, or from the start for an old version.
    findings TEXT NOT NULL DEFAULT '[]',  -- JSON.
    log TEXT NOT NULL DEFAULT '',
    waits_for TEXT NOT NULL DEFAULT '',  -- What keeps it out of the line: 'approval', 'organiser', 'disk' or 'retry'.
    reason TEXT NOT NULL DEFAULT '',  -- That obstacle, in words for the team.
    ahead INTEGER NOT NULL DEFAULT 0  -- While it is in the line, how many submissions come before it.
);

CREATE INDEX submissions_by_team ON submissions (team);

-- The programs that passed. A row never changes.
CREATE TABLE versions (
    team TEXT NOT NULL,
    number INTEGER NOT NULL,        -- From 1, for each team.
    digest TEXT NOT NULL,           -- Of its content. It names its folder in unpacked/.
    spec TEXT NOT NULL,             -- JSON: how it is run.
    received REAL NOT NULL,
    PRIMARY KEY (team, number)
);

-- The league as it stood at the end of each automatic tournament, for the bots that entered that one.
CREATE TABLE ratings (
    team TEXT NOT NULL,
    tournament INTEGER NOT NULL,
    version INTEGER NOT NULL,       -- 0 for a remote bot.
    elo REAL NOT NULL,
    low REAL NOT NULL,
    high REAL NOT NULL,
    PRIMARY KEY (team, tournament)
);

-- Each version's own record, as it stood after the last automatic tournament that the version played.
CREATE TABLE version_records (
    team TEXT NOT NULL,
    version INTEGER NOT NULL,
    tournament INTEGER NOT NULL,
    record TEXT NOT NULL,           -- JSON: a row of the league.
    PRIMARY KEY (team, version)
);

CREATE TABLE corrections (
    id INTEGER PRIMARY KEY,
    tournament INTEGER NOT NULL,
    time REAL NOT NULL,
    kind TEXT NOT NULL,             -- 'add', 'replace', 'redo', 'disqualify', 'reinstate' or 'lengthen'.
    bot TEXT NOT NULL,              -- Empty for the last.
    reason TEXT NOT NULL
);

-- Columns that end in 0 or 1 are by side.
CREATE TABLE matches (
    id INTEGER PRIMARY KEY,         -- Grows with each commit, so it serves as a cursor.
    tournament INTEGER NOT NULL,
    first INTEGER NOT NULL,         -- The pairing's entrants, the lower number first.
    second INTEGER NOT NULL,
    deal INTEGER NOT NULL,          -- From 1.
    leg INTEGER NOT NULL,           -- 1 or 2 for a duplicate deal, else 0.
    superseded INTEGER NOT NULL DEFAULT 0,  -- The correction that set it aside, or 0.
    bot0 INTEGER NOT NULL,
    bot1 INTEGER NOT NULL,
    ending INTEGER NOT NULL,        -- A MatchEnding.
    winning_side INTEGER,
    rounds0 INTEGER NOT NULL,
    rounds1 INTEGER NOT NULL,
    points0 INTEGER NOT NULL,
    points1 INTEGER NOT NULL,
    moves INTEGER NOT NULL,
    faults0 BLOB NOT NULL,          -- One byte, a FaultKind, for each fault.
    faults1 BLOB NOT NULL,
    timing0 BLOB NOT NULL,          -- See timing.py.
    timing1 BLOB NOT NULL,
    most_us0 INTEGER NOT NULL,
    most_us1 INTEGER NOT NULL,
    digest BLOB NOT NULL
);

CREATE UNIQUE INDEX schedule ON matches (tournament, first, second, deal, leg, superseded);

CREATE INDEX by_tournament ON matches (tournament);

-- The pairings of a tournament with stages or rounds, as they are made. A round robin's are not listed.
CREATE TABLE pairings (
    tournament INTEGER NOT NULL,
    stage INTEGER NOT NULL,         -- From 0. A match's stage follows from its deal's number.
    round INTEGER NOT NULL,         -- From 1. Round 0 lists a later stage's field, with a row for each seed.
    place INTEGER NOT NULL,         -- In its round, from 0.
    first INTEGER NOT NULL,         -- The better seed.
    second INTEGER,                 -- NULL for a bye, and in round 0.
    benched INTEGER,                -- NULL until it is over. Then 1 if `first` was benched, plus 2 for `second`.
    attempt INTEGER NOT NULL,       -- The last correction that had set pairings aside, or 0. It changes the cards.
    superseded INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (tournament, superseded, stage, round, place)
);  -- Not WITHOUT ROWID: with such a key, SQLite 3.40's integrity check reports NULLs that are not there.

-- For a duel that corrects for luck. It is stored so that a later network cannot change a verdict.
CREATE TABLE luck (
    match INTEGER PRIMARY KEY,
    side0 REAL NOT NULL             -- What the cards added to side 0's chance of winning.
);

-- Apart from the results, so that a table never pages through replays.
CREATE TABLE replays (
    match INTEGER PRIMARY KEY,
    data BLOB NOT NULL              -- See compression.py.
);
