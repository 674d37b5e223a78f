-- The tables of format 2. Labels are positions in a definition's list, except in `corrections`.
-- A commit is named by `id` and by `change`, a key that its rebased and picked copies share.

-- A task's labels with their wording. `last_run` is the JSON summary of its last run with an LLM.
CREATE TABLE definitions (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    labels TEXT NOT NULL,
    last_run TEXT
);

-- Every definition that a task has had. `origin` tells apart task files with one name.
CREATE TABLE tasks (
    name TEXT NOT NULL,
    origin TEXT NOT NULL,
    digest TEXT NOT NULL,
    UNIQUE (name, origin, digest)
);

-- Facts. They stay true, so none is ever removed, and an import is a union.

-- The LLM's answers. `key` is a digest of the definition, the model and the text that was sent.
-- If two clones got different answers to one text, both keep the lower label.
CREATE TABLE answers (
    definition INTEGER NOT NULL,
    key BLOB NOT NULL,
    label INTEGER NOT NULL,
    -- True until a run that used the answer has ended.
    is_pending INTEGER NOT NULL,
    PRIMARY KEY (definition, key)
) WITHOUT ROWID;

-- The models that have been used. The one with the highest turn is the current one.
CREATE TABLE models (
    definition INTEGER NOT NULL,
    name TEXT NOT NULL,
    turn INTEGER NOT NULL,
    PRIMARY KEY (definition, name)
) WITHOUT ROWID;

-- What stands behind some labels, as JSON: the model, the promise and the audit's adjustment.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    definition INTEGER NOT NULL,
    record TEXT NOT NULL,
    -- These two repeat what the record says, for queries.
    number INTEGER NOT NULL,
    is_guessing INTEGER NOT NULL,
    -- How many of its decisions are the LLM's.
    answered INTEGER NOT NULL DEFAULT 0,
    UNIQUE (definition, record)
);

-- What a policy decided for a commit: to take the LLM's answer, or to trust the classifier.
CREATE TABLE decisions (
    definition INTEGER NOT NULL,
    change INTEGER NOT NULL,
    id BLOB NOT NULL,
    run INTEGER NOT NULL,
    -- 1 classifier, 2 llm
    source INTEGER NOT NULL,
    label INTEGER NOT NULL,
    -- Ten-thousandths, two bytes for each label, little-endian.
    probabilities BLOB NOT NULL,
    answer BLOB,
    PRIMARY KEY (definition, change, id, run, source, label, probabilities)
) WITHOUT ROWID;
CREATE INDEX answered_decisions ON decisions (run) WHERE source = 2;

-- People's labels. They go by names, so that they outlive an edit to the definition.
CREATE TABLE corrections (
    task TEXT NOT NULL,
    -- Both are empty for one from format 1, which holds for every task with its name.
    origin TEXT NOT NULL,
    digest TEXT NOT NULL,
    change INTEGER NOT NULL,
    twins INTEGER NOT NULL,
    -- Microseconds since 1970. Format 1 kept no times, so its corrections have small counts.
    time INTEGER NOT NULL,
    -- Empty for a withdrawal.
    label TEXT NOT NULL,
    id BLOB NOT NULL,
    PRIMARY KEY (task, origin, digest, change, twins, time, label)
) WITHOUT ROWID;

-- What this clone has spent. It is not shared.
CREATE TABLE spending (
    model TEXT PRIMARY KEY,
    requests INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost REAL
);

-- Labels that a guess or a rule once gave. They tell an old sheet from an edited one.
CREATE TABLE past_labels (
    definition INTEGER NOT NULL,
    change INTEGER NOT NULL,
    label INTEGER NOT NULL,
    run INTEGER NOT NULL,
    PRIMARY KEY (definition, change, label)
) WITHOUT ROWID;

-- Caches. They can be worked out again from the facts and the commits.

CREATE TABLE guesses (
    definition INTEGER NOT NULL,
    change INTEGER NOT NULL,
    id BLOB NOT NULL,
    run INTEGER NOT NULL,
    label INTEGER NOT NULL,
    probabilities BLOB NOT NULL,
    familiarity INTEGER,
    PRIMARY KEY (definition, change, id)
) WITHOUT ROWID;

CREATE TRIGGER remember_replaced_guess AFTER UPDATE ON guesses WHEN old.label != new.label
BEGIN
    INSERT INTO past_labels VALUES (old.definition, old.change, old.label, old.run)
    ON CONFLICT DO UPDATE SET run = excluded.run;
END;

-- The classifier's state for each model, and the counts that `status` shows.
CREATE TABLE cache (
    definition INTEGER NOT NULL,
    name TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (definition, name)
);

-- Goes up with every write that could change a label.
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO revision VALUES (0);
