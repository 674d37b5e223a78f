//! What exports and reports call a repository.

use std::path::Path;

use foldhash::HashSet;

use super::Repository;

impl Repository {
    /// Lengthens the names of repositories that share one, with their parent folders, until they
    /// differ.
    pub fn tell_apart(namesakes: &mut [Self]) {
        let depth_of = |repository: &Self| repository.common_dir.iter().count();
        let deepest = namesakes.iter().map(depth_of).max().unwrap_or(0);
        for depth in 2..=deepest {
            let mut distinct = HashSet::default();
            for repository in namesakes.iter_mut() {
                repository.name = name_of(&repository.common_dir, depth);
                distinct.insert(repository.name.clone());
            }
            if distinct.len() == namesakes.len() {
                break;
            }
        }
    }
}

/// The last `depth` folders of the repository's path.
pub fn name_of(common_dir: &Path, depth: usize) -> String {
    let folder = match common_dir.parent() {
        Some(work_tree) if common_dir.ends_with(".git") => work_tree,
        _ => common_dir,
    };
    let parts: Vec<_> = folder.iter().map(|part| part.to_string_lossy()).collect();
    let name = parts[parts.len().saturating_sub(depth)..].join("/");
    name.strip_suffix(".git").unwrap_or(&name).to_owned()
}
