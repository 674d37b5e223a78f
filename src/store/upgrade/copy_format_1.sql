-- The temporary tables `new_change_keys`, `new_twins` and `new_answer_keys` have been filled beforehand.

INSERT INTO definitions (digest, labels, last_run)
SELECT definition, labels, max(last_run) FROM old_tasks GROUP BY definition;

-- A first run that was stopped left answers, but no task.
INSERT OR IGNORE INTO definitions (digest, labels) SELECT DISTINCT definition, '[]' FROM old_answers;

INSERT INTO tasks SELECT name, '', definition FROM old_tasks ORDER BY id;
INSERT INTO spending SELECT * FROM old_spending;

-- An answer keeps its old key too, in case its text is still sent as it was.
INSERT OR IGNORE INTO answers
SELECT definitions.id, keys.new, label, lesson IS NULL
FROM old_answers
JOIN definitions ON definitions.digest = old_answers.definition
JOIN (SELECT key AS old, key AS new FROM old_answers UNION ALL SELECT old, new FROM new_answer_keys) AS keys
    ON keys.old = old_answers.key
ORDER BY lesson IS NULL;

CREATE TEMP VIEW task_definitions AS
SELECT old_tasks.id AS task, definitions.id AS definition
FROM old_tasks JOIN definitions ON definitions.digest = old_tasks.definition;

-- Format 1 shared a run between tasks, and called a guessing classifier's state `classifier`.
CREATE TEMP TABLE used_runs AS
SELECT DISTINCT task, definition, run AS old,
    json_patch(record, json_object(
        'number', run,
        'classifier', NULL,
        'state', CASE source WHEN 0 THEN coalesce(record ->> 'classifier', '') WHEN 3 THEN 'rules ' END
    )) AS record,
    source
FROM (SELECT DISTINCT task, run, source FROM old_labels)
JOIN task_definitions USING (task)
JOIN old_runs ON old_runs.id = run;

INSERT OR IGNORE INTO runs (definition, record, number, is_guessing)
SELECT definition, record, old, source IN (0, 3) FROM used_runs;

INSERT INTO models
SELECT definition, record ->> 'model' AS name, max(old) FROM used_runs
WHERE name IS NOT NULL GROUP BY definition, name;

-- Going back to a model could reuse its run, so only the last summary says which model is current.
UPDATE models SET turn = 1 + (SELECT max(turn) FROM models)
WHERE (definition, name) IN (SELECT id, last_run ->> 'model' FROM definitions);

CREATE TEMP VIEW moved_labels AS
SELECT used_runs.definition, coalesce(new_change_keys.new, change) AS change, old_labels.id,
    runs.id AS run, old_labels.source, label, probabilities
FROM used_runs
JOIN runs ON runs.definition = used_runs.definition AND runs.record = used_runs.record
JOIN old_labels ON old_labels.task = used_runs.task
    AND old_labels.run = used_runs.old AND old_labels.source = used_runs.source
LEFT JOIN new_change_keys ON new_change_keys.old = change;

INSERT OR IGNORE INTO guesses
SELECT definition, change, id, run, label, probabilities, NULL FROM moved_labels WHERE source = 0;

INSERT OR IGNORE INTO decisions
SELECT definition, change, id, run, source, label, probabilities, NULL
FROM moved_labels WHERE source IN (1, 2);

-- A rule's label now comes from the task itself.
INSERT OR IGNORE INTO past_labels
SELECT definition, change, label, run FROM moved_labels WHERE source = 3;

UPDATE runs SET answered = (SELECT count(*) FROM decisions WHERE run = runs.id AND source = 2);

-- `replaced` lists the earlier labels, the newest first, each with a line end. Their count
-- stands in for a time, so that a correction outranks those that it replaced in any clone.
WITH RECURSIVE given (task, change, twins, id, label, earlier) AS (
    SELECT task, change, coalesce(new_twins.new, twins), id, label, replaced
    FROM old_corrections LEFT JOIN new_twins USING (id)
    UNION ALL
    SELECT task, change, twins, id,
        substr(earlier, 1, instr(earlier, char(10)) - 1),
        substr(earlier, instr(earlier, char(10)) + 1)
    FROM given WHERE instr(earlier, char(10)) > 0
)
INSERT OR IGNORE INTO corrections
SELECT task, '', '', coalesce(new_change_keys.new, change), twins,
    length(earlier) - length(replace(earlier, char(10), '')), label, id
FROM given LEFT JOIN new_change_keys ON new_change_keys.old = change;

DROP VIEW moved_labels;
DROP VIEW task_definitions;
DROP TABLE used_runs;
DROP TABLE old_answers;
DROP TABLE old_tasks;
DROP TABLE old_runs;
DROP TABLE old_labels;
DROP TABLE old_corrections;
DROP TABLE old_spending;
