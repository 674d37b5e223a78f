//! Takes a task's facts out of the notes.

use anyhow::{Context, Result};
use foldhash::HashSet;

use super::facts_file::{self, FactsFile};
use super::line;
use super::tree::{NotesTree, REFERENCE};
use crate::exchange::import::Importer;
use crate::exchange::records::Record;
use crate::history::{ObjectId, Repository, parse_id};
use crate::index::RepositoryIndex;
use crate::job::Job;
use crate::store::{Correction, Facts};
use crate::task::Task;

/// What one repository's notes say about a task.
pub struct Published {
    pub tree: NotesTree,
    /// The facts under the task's present definition.
    pub file: FactsFile,
    /// Those made under its other definitions, which go by names and so still hold.
    older_corrections: Vec<Correction>,
    /// The lines that some facts file accounts for, be it that of another task with this name.
    known_lines: HashSet<u64>,
}

/// Hands every repository's notes to the importer.
pub fn read(job: &Job, importer: &mut Importer) -> Result<()> {
    for (index, project) in RepositoryIndex::enumerate(&job.projects) {
        let published = Published::read(job, index)?;
        published.tree.tip.with_context(|| {
            format!(
                "{} has no {REFERENCE}; fetch it with `git fetch origin {REFERENCE}:{REFERENCE}`",
                project.repository.name
            )
        })?;
        published.hand_to(importer, job, index)?;
    }
    Ok(())
}

impl Published {
    pub fn read(job: &Job, index: RepositoryIndex) -> Result<Self> {
        let repository = &job.projects[index].repository;
        let mut published = Self {
            tree: NotesTree::read(repository)?,
            file: FactsFile::default(),
            older_corrections: Vec::new(),
            known_lines: HashSet::default(),
        };
        let prefix = facts_file::path_prefix(&job.task);
        let files = published
            .tree
            .other_files()
            .filter(|(path, _)| path.starts_with(&prefix));
        let blobs: Vec<ObjectId> = files.map(|(_, blob)| blob).collect();
        for &blob in &blobs {
            published.add_file(job, index, blob)?;
        }
        for blob in merged_blobs(repository, published.tree.tip, &prefix)? {
            if !blobs.contains(&blob) && published.file.merged_blobs.insert(blob.to_string()) {
                published.add_file(job, index, blob)?;
            }
        }
        Ok(published)
    }

    fn add_file(&mut self, job: &Job, index: RepositoryIndex, blob: ObjectId) -> Result<()> {
        let task = &job.task;
        let project = &job.projects[index];
        let unreadable = || format!("cannot read the facts in the blob {blob}");
        let mut file =
            FactsFile::decode(&project.repository.blob(blob)?).with_context(unreadable)?;
        self.known_lines.extend(&file.lines);
        if file.definition == task.digest {
            file.check_fits(task).with_context(unreadable)?;
            self.file.append(file);
            return Ok(());
        }
        for origin in &file.origins {
            if project
                .store()?
                .is_same_task(task, origin, &file.definition)?
            {
                self.older_corrections.append(&mut file.facts.corrections);
            }
        }
        Ok(())
    }

    pub fn hand_to(
        &self,
        importer: &mut Importer,
        job: &Job,
        index: RepositoryIndex,
    ) -> Result<()> {
        let mut facts: Facts = self.file.facts.clone();
        facts
            .corrections
            .extend(self.older_corrections.iter().cloned());
        let commits = facts.commit_count();
        importer.add_facts(index, facts, commits);

        let mut notes: Vec<(ObjectId, ObjectId)> = self
            .tree
            .notes
            .iter()
            .map(|(&commit, note)| (note.blob, commit))
            .collect();
        notes.sort_unstable();

        // Thousands of commits can have the same note, which is then read once.
        for alike in notes.chunk_by(|(a, _), (b, _)| a == b) {
            let (blob, _) = alike[0];
            let note = job.projects[index].repository.blob(blob)?;
            let mut lines = task_lines(&job.task, &note);
            if !lines.is_empty()
                && lines
                    .iter()
                    .all(|(_, record)| !line::is_current(&job.task, record))
            {
                importer.skip_outdated(alike.len());
            }
            lines.retain(|(_, record)| line::is_current(&job.task, record));
            for &(_, commit) in alike {
                // Only a line from format 1, or from a person's editor, says more than the facts.
                let unknown = lines
                    .iter_mut()
                    .filter(|(text, _)| !self.known_lines.contains(&line::mark(commit, text)));
                // Merged notes can hold a line from each side.
                if let Some((_, record)) = unknown.max_by_key(|(_, record)| line::source(record)) {
                    record.commit = commit.to_string();
                    record.repo = Some(job.name_of(index).to_owned());
                    importer
                        .add(0, record)
                        .with_context(|| format!("the note on {commit}"))?;
                }
            }
        }
        Ok(())
    }
}

fn task_lines<'a>(task: &Task, note: &'a [u8]) -> Vec<(&'a [u8], Record)> {
    let lines = line::split(note);
    lines
        .filter_map(|text| Some((text, line::parse(task, text)?)))
        .collect()
}

/// `git notes merge` keeps only its own side's other files. This finds those of the other sides.
fn merged_blobs(
    repository: &Repository,
    tip: Option<ObjectId>,
    prefix: &str,
) -> Result<Vec<ObjectId>> {
    let Some(tip) = tip else {
        return Ok(Vec::new());
    };
    let merges = repository
        .git
        .text(["rev-list", "--merges", &tip.to_string()])?;
    if merges.is_empty() {
        return Ok(Vec::new());
    }
    let folder = format!(":(top){}", facts_file::FOLDER);
    let diff = [
        "diff-tree",
        "--stdin",
        "-m",
        "-r",
        "--no-renames",
        "--no-commit-id",
        "--",
        &folder,
    ];
    let differences = repository
        .git
        .text_for_input(diff, (merges + "\n").as_bytes())?;
    let mut blobs = Vec::new();
    // A line reads `:MODE MODE PARENT'S-BLOB MERGE'S-BLOB STATUS`, a tab and the path.
    for (fields, path) in differences.lines().filter_map(|line| line.split_once('\t')) {
        if path.starts_with(prefix) && !fields.ends_with('A') {
            blobs.extend(fields.split(' ').nth(2).and_then(parse_id));
        }
    }
    Ok(blobs)
}
