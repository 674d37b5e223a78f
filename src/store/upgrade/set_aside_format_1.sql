ALTER TABLE answers RENAME TO old_answers;
ALTER TABLE tasks RENAME TO old_tasks;
ALTER TABLE runs RENAME TO old_runs;
ALTER TABLE labels RENAME TO old_labels;
ALTER TABLE corrections RENAME TO old_corrections;
ALTER TABLE spending RENAME TO old_spending;
DROP TABLE counts;
DROP TABLE classifiers;
