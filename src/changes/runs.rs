//! Spreads commits over the cores, in runs of neighbours, which share most of their trees.

use anyhow::Result;
use rayon::prelude::*;

use super::Target;
use crate::history::Repository;
use crate::history::repository::{KnownTrees, TreeDiffer};

/// Each run starts with empty caches, so a shorter one would spend its time filling them.
const SHORTEST_RUN: usize = 250;
/// A longer run would leave the other cores idle at the end, and the progress bar still.
const LONGEST_RUN: usize = 2_500;

pub struct Runs<'a> {
    pub repository: &'a Repository,
    /// It is told how many commits each finished run had.
    pub on_finished: &'a (dyn Fn(usize) + Sync),
}

impl Runs<'_> {
    /// Calls `work` with each run of the targets, and joins the results in order.
    pub fn map<T: Send>(
        &self,
        targets: &[Target],
        work: impl Fn(&mut TreeDiffer, &[Target]) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        let with_tree = |target: &Target| Some((target.id, target.tree?));
        let known_trees: KnownTrees = targets.iter().filter_map(with_tree).collect();
        let work_on_run = |run: &[Target]| {
            let results = work(&mut TreeDiffer::new(self.repository, &known_trees), run);
            (self.on_finished)(run.len());
            results
        };
        if targets.len() <= SHORTEST_RUN {
            return work_on_run(targets);
        }
        let equal_share = targets.len().div_ceil(rayon::current_num_threads());
        let runs = targets.par_chunks(equal_share.clamp(SHORTEST_RUN, LONGEST_RUN));
        let results: Vec<Vec<T>> = runs
            .with_max_len(1)
            .map(work_on_run)
            .collect::<Result<_>>()?;
        Ok(results.into_iter().flatten().collect())
    }
}
