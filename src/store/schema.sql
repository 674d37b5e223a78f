-- The LLM's answers. `key` is a digest of the task's definition, the model and the text.
CREATE TABLE answers (
    key BLOB PRIMARY KEY,
    definition TEXT NOT NULL,
    text TEXT NOT NULL,
    label INTEGER NOT NULL,
    -- Counts up with each run or import that ends. NULL while the answer is pending.
    lesson INTEGER
);
CREATE INDEX lessons ON answers (definition, lesson);

-- A task's name under one definition. Labels are positions in the JSON array `labels`.
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    definition TEXT NOT NULL,
    labels TEXT NOT NULL,
    last_run TEXT,
    UNIQUE (name, definition)
);

-- What stands behind a label, as JSON: the model, the promise and the audit's correction.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    record TEXT NOT NULL UNIQUE
);

-- Each commit's latest label from a rule, the LLM or the classifier.
CREATE TABLE labels (
    task INTEGER NOT NULL,
    change INTEGER NOT NULL,
    id BLOB NOT NULL,
    label INTEGER NOT NULL,
    -- 0 guess, 1 classifier, 2 llm, 3 rule
    source INTEGER NOT NULL,
    run INTEGER NOT NULL,
    -- Ten-thousandths, two bytes for each label, little-endian.
    probabilities BLOB NOT NULL,
    PRIMARY KEY (task, change, id)
) WITHOUT ROWID;

-- The size of `labels`, kept so that nothing has to count it.
CREATE TABLE counts (
    task INTEGER NOT NULL,
    label INTEGER NOT NULL,
    source INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (task, label, source)
) WITHOUT ROWID;

-- People's labels. They go by names, so they outlive an edit to the task's definition.
CREATE TABLE corrections (
    task TEXT NOT NULL,
    change INTEGER NOT NULL,
    twins INTEGER NOT NULL,
    id BLOB NOT NULL,
    label TEXT NOT NULL,
    text TEXT NOT NULL,
    -- The labels that this correction replaced, one a line, so that an old sheet can be told from an edit.
    replaced TEXT NOT NULL,
    PRIMARY KEY (task, change, id)
);

-- A cache: what the classifier has learnt can be learnt again from the tables above.
CREATE TABLE classifiers (
    task INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    state BLOB NOT NULL
);

CREATE TABLE spending (
    model TEXT PRIMARY KEY,
    requests INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost REAL
);
