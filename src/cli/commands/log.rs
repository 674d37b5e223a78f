//! `git label-commits log`

use std::io::Write;

use anyhow::Result;
use clap::Args;

use crate::cli::options::selection_flags::SelectionFlags;
use crate::cli::output::layout::{clipped, column, widest};
use crate::cli::output::palette::Palette;
use crate::cli::output::{omissions, pager};
use crate::cli::workspace::Workspace;
use crate::index::LabelIndex;
use crate::store::Source;
use crate::text::inert;

#[derive(Args)]
pub struct Log {
    /// Only commits with this label
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    #[command(flatten)]
    selection: SelectionFlags,
}

/// Lays out a commit's line: its id, label, source and subject.
pub struct Lines {
    labels: Vec<String>,
    sources: [String; Source::ALL.len()],
    palette: Palette,
    subject_width: Option<usize>,
}

impl Lines {
    /// With a `width`, subjects are cut to fit it.
    pub fn new(workspace: &Workspace, width: Option<usize>) -> Self {
        let (names, palette) = (&workspace.job.task.labels, workspace.palette());
        let (label_width, source_width) = (widest(names), widest(Source::ALL.map(Source::name)));
        Self {
            labels: names
                .iter()
                .enumerate()
                .map(|(label, name)| {
                    palette.label(LabelIndex::new(label), &column(name, label_width))
                })
                .collect(),
            sources: Source::ALL.map(|source| palette.dim(&column(source.name(), source_width))),
            palette,
            subject_width: width.map(|width| {
                width
                    .saturating_sub(label_width + source_width + 13)
                    .max(20)
            }),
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
        let subject = self
            .subject_width
            .map_or_else(|| inert(subject), |width| clipped(subject, width).into());
        Ok(writeln!(
            out,
            "{} {} {} {subject}",
            self.palette.dim(short_id),
            self.labels[label],
            self.sources[source as usize]
        )?)
    }
}

pub fn run(arguments: Log) -> Result<()> {
    let workspace = arguments.selection.open()?;
    let (job, only, lines) = (
        &workspace.job,
        arguments
            .label
            .map(|typed| workspace.label_typed(&typed))
            .transpose()?,
        Lines::new(&workspace, None),
    );
    let names = || job.projects.iter().map(|project| &project.repository.name);
    let prefixes: Vec<String> = names()
        .map(|name| {
            if job.has_several() {
                column(name, widest(names())) + " "
            } else {
                String::new()
            }
        })
        .collect();
    let unlabelled = pager::to_pager(
        &job.projects[0].repository.git,
        &workspace.settings,
        |out| {
            job.each_labelled(only, |seen, assigned| {
                out.write_all(prefixes[seen.project].as_bytes())?;
                lines.write(
                    out,
                    &seen.commit.short_id(),
                    assigned.label,
                    assigned.source,
                    &seen.commit.subject(),
                )
            })
        },
    )?;
    omissions::note_left_out(job, unlabelled);
    Ok(())
}
