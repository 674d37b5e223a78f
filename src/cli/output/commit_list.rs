//! Lists of commits, a line each.

use std::cmp::Reverse;
use std::io::Write;

use anyhow::Result;
use foldhash::HashMap;
use jiff::civil::Date;

use super::layout::{clipped, column, widest};
use super::palette::Palette;
use crate::cli::workspace::Workspace;
use crate::index::{LabelIndex, RepositoryIndex};
use crate::job::{Job, SelectedCommit};
use crate::report::sizes::{Size, Sizes, Unsized};
use crate::store::{AssignedLabel, Source};
use crate::text::{counted, inert};

/// Sizes are looked up for this many commits at a time. A list that is no longer is counted whole.
const BATCH: usize = 1000;
/// Counting lines is slow, so a longer list counts only those of its first screens.
const COUNTED_IN_LONG_LIST: usize = 100;
const AUTHOR_WIDTH: usize = 18;
const SIZE_WIDTH: usize = 11;

/// Lays out a commit's line: its id, label and source, and then its subject.
pub struct Lines {
    labels: Vec<String>,
    sources: [String; Source::ALL.len()],
    palette: Palette,
    subject_width: Option<usize>,
}

impl Lines {
    /// With a `width`, subjects are cut to fit it.
    pub fn new(workspace: &Workspace, width: Option<usize>) -> Self {
        let names = &workspace.job.task.labels;
        let palette = workspace.palette();
        let label_width = widest(names);
        let source_width = widest(Source::ALL.map(Source::name));
        let mut labels = Vec::new();
        for (label, name) in LabelIndex::enumerate(names) {
            labels.push(palette.label(label, &column(name, label_width)));
        }
        let id_and_spaces = 13;
        let taken = id_and_spaces + label_width + source_width;
        Self {
            labels,
            sources: Source::ALL.map(|source| palette.dim(&column(source.name(), source_width))),
            palette,
            subject_width: width.map(|width| width.saturating_sub(taken).max(20)),
        }
    }

    pub fn write(
        &self,
        out: &mut dyn Write,
        short_id: &str,
        label: LabelIndex,
        source: Source,
        subject: &str,
    ) -> Result<()> {
        let subject = match self.subject_width {
            Some(width) => clipped(subject, width).into(),
            None => inert(subject),
        };
        let id = self.palette.dim(short_id);
        let label = &self.labels[label];
        let source = &self.sources[source as usize];
        Ok(writeln!(out, "{id} {label} {source} {subject}")?)
    }
}

#[derive(Clone, Copy)]
pub enum Order {
    Newest,
    /// At most this many.
    Largest(usize),
}

struct Entry {
    repository: RepositoryIndex,
    short_id: String,
    label: LabelIndex,
    source: Source,
    day: Date,
    author: String,
    subject: String,
    commit: Unsized,
}

/// Holds commits until their sizes have been looked up, and then writes their lines.
pub struct List<'a> {
    job: &'a Job,
    out: &'a mut dyn Write,
    order: Order,
    lines: Lines,
    /// What each repository's lines start with.
    prefixes: Vec<String>,
    /// Each author's name as a column, since measuring text is slow.
    author_columns: HashMap<String, String>,
    waiting: Vec<Entry>,
    sizes: Option<Sizes<'a>>,
    has_written: bool,
    without_size: usize,
}

impl<'a> List<'a> {
    pub fn new(workspace: &'a Workspace, order: Order, out: &'a mut dyn Write) -> Self {
        let job = &workspace.job;
        let names = job.projects.iter().map(|project| &project.repository.name);
        let name_width = widest(names.clone());
        let mut prefixes: Vec<String> = names.map(|name| column(name, name_width) + " ").collect();
        if !job.has_several() {
            prefixes[0].clear();
        }
        Self {
            job,
            out,
            order,
            lines: Lines::new(workspace, None),
            prefixes,
            author_columns: HashMap::default(),
            waiting: Vec::new(),
            sizes: None,
            has_written: false,
            without_size: 0,
        }
    }

    pub fn add(&mut self, selected: &SelectedCommit, assigned: &AssignedLabel) -> Result<()> {
        if matches!(self.order, Order::Newest) && self.waiting.len() == BATCH {
            self.write_waiting(COUNTED_IN_LONG_LIST)?;
        }
        let commit = selected.commit;
        self.waiting.push(Entry {
            repository: selected.project,
            short_id: commit.short_id(),
            label: assigned.label,
            source: assigned.source,
            day: commit.date.day(),
            author: selected.author.name.clone(),
            subject: commit.subject().into_owned(),
            commit: Unsized::new(self.job, selected),
        });
        Ok(())
    }

    /// Returns a note if some commits have no size.
    pub fn finish(mut self) -> Result<Option<String>> {
        self.write_waiting(usize::MAX)?;
        Ok((self.without_size > 0).then(|| {
            format!(
                "No size is shown for {}. `git label-commits report --weigh lines` counts their \
                 lines once, if the clone has their files.",
                counted(self.without_size, "commit")
            )
        }))
    }

    /// If nothing has been written yet, this counts the lines of the first `to_count` commits.
    fn write_waiting(&mut self, to_count: usize) -> Result<()> {
        let entries = std::mem::take(&mut self.waiting);
        let to_count = if self.has_written { 0 } else { to_count };
        let sizes = self.sizes_of(&entries, to_count);
        self.job.progress.clear();
        let mut sized: Vec<_> = entries.iter().zip(sizes?).collect();
        if let Order::Largest(most) = self.order {
            sized.sort_by_key(|(_, size)| Reverse(size.map(Size::lines)));
            sized.truncate(most);
        }
        for (entry, size) in sized {
            self.write(entry, size)?;
        }
        self.has_written = true;
        Ok(())
    }

    fn sizes_of(&mut self, entries: &[Entry], mut to_count: usize) -> Result<Vec<Option<Size>>> {
        let mut all = Vec::with_capacity(entries.len());
        for entries in entries.chunk_by(|a, b| a.repository == b.repository) {
            let repository = entries[0].repository;
            let sizes = match self.sizes.take() {
                Some(sizes) if sizes.repository == repository => sizes,
                _ => Sizes::new(self.job, repository)?,
            };
            let commits: Vec<&Unsized> = entries.iter().map(|entry| &entry.commit).collect();
            all.extend(sizes.of(&commits, to_count)?);
            to_count = to_count.saturating_sub(entries.len());
            self.sizes = Some(sizes);
        }
        Ok(all)
    }

    fn write(&mut self, entry: &Entry, size: Option<Size>) -> Result<()> {
        if !self.author_columns.contains_key(&entry.author) {
            let padded = column(&entry.author, AUTHOR_WIDTH);
            self.author_columns.insert(entry.author.clone(), padded);
        }
        let author = &self.author_columns[&entry.author];
        self.without_size += usize::from(size.is_none());
        let size = size.map(|size| format!("+{} -{}", size.added, size.deleted));
        let size = size.unwrap_or_default();
        let rest = format!(
            "{} {author} {size:>SIZE_WIDTH$} {}",
            entry.day, entry.subject
        );
        write!(self.out, "{}", self.prefixes[entry.repository])?;
        let out = &mut *self.out;
        self.lines
            .write(out, &entry.short_id, entry.label, entry.source, &rest)
    }
}
