//! Which of a commit's files count. After `-- PATH`, only those under the paths do, as in
//! `git log --numstat -- PATH`.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use gix_pathspec::{Defaults, Search};

use crate::history::Repository;

pub(super) struct PathSelection(Option<Search>);

impl PathSelection {
    pub fn new(repository: &Repository, pathspecs: &[OsString]) -> Result<Self> {
        if pathspecs.is_empty() {
            return Ok(Self(None));
        }
        let git = &repository.git;
        // A bare repository has neither.
        let prefix = git.text(["rev-parse", "--show-prefix"]).unwrap_or_default();
        let root = git
            .text(["rev-parse", "--show-toplevel"])
            .unwrap_or_default();
        let unreadable = |error| anyhow!("cannot read the paths after `--`: {error}");
        let mut variable = |name: &str| std::env::var_os(name);
        let defaults = Defaults::from_environment(&mut variable).map_err(unreadable)?;
        let mut patterns = Vec::new();
        for pathspec in pathspecs {
            let pattern = gix_pathspec::parse(pathspec.as_encoded_bytes(), defaults);
            let mut pattern = pattern.map_err(unreadable)?;
            // Git has chosen the commits by their files' attributes, which are not at hand here.
            pattern.attributes.clear();
            patterns.push(pattern);
        }
        let search = Search::from_specs(patterns, Some(Path::new(&prefix)), Path::new(&root));
        Ok(Self(Some(search.map_err(unreadable)?)))
    }

    pub fn is_everything(&self) -> bool {
        self.0.is_none()
    }

    /// Whether each of `paths` counts.
    pub fn includes(&self, paths: &[Arc<str>]) -> Vec<bool> {
        let Some(mut search) = self.0.clone() else {
            return vec![true; paths.len()];
        };
        let mut included = Vec::with_capacity(paths.len());
        for path in paths {
            let path = path.as_bytes().into();
            let found = search.pattern_matching_relative_path(path, None, &mut |_, _, _, _| Ok(()));
            included.push(matches!(found, Ok(Some(found)) if !found.is_excluded()));
        }
        included
    }

    /// How many levels of directories all the paths have in common.
    pub fn common_depth(&self) -> usize {
        let patterns = self.0.iter().flat_map(Search::patterns);
        let mut common: Option<Vec<&[u8]>> = None;
        for pattern in patterns.filter(|pattern| !pattern.is_excluded()) {
            let names = pattern.path().split(|&byte| byte == b'/');
            let mut names: Vec<&[u8]> = names.take_while(|name| is_plain_name(name)).collect();
            if let Some(common) = common {
                let shared = names.iter().zip(common).take_while(|(a, b)| *a == b);
                names.truncate(shared.count());
            }
            common = Some(names);
        }
        common.map_or(0, |names| names.len())
    }
}

fn is_plain_name(name: &[u8]) -> bool {
    let has_wildcard = name.iter().any(|byte| b"*?[".contains(byte));
    !has_wildcard && !matches!(name, b"" | b".")
}
