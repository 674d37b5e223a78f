//! Finds the model file that `--classifier` names, and the place where `train` saves one.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::classifier::network::Network;
use crate::files;

pub const BUILTIN: &str = "builtin";
pub const NONE: &str = "none";
const LARGEST_MODEL: u64 = 64 << 20;
/// How much of a model's checksum names it in exports and reports.
const DIGEST_BYTES: usize = 8;

/// Where `train` is to save a model. Its folder is made if need be.
pub fn new_path(name: &str) -> Result<PathBuf> {
    let path = saved_path(name)?;
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(path)
}

/// `None` for the name `none`.
pub fn network(name: &str) -> Result<Option<Network>> {
    match name {
        NONE => return Ok(None),
        BUILTIN => return Network::builtin().map(Some),
        _ => {}
    }
    let path = path_of(name)?;
    ensure!(
        path.exists(),
        "there is no classifier at {}; `git label-commits train` makes one",
        path.display()
    );
    let network = files::read(&path, LARGEST_MODEL).and_then(Network::from_file_contents);
    let network =
        network.with_context(|| format!("cannot use the classifier {}", path.display()))?;
    Ok(Some(network))
}

/// What tells the model with this name from every other. `None` for the name `none`.
pub fn classifier_digest(name: &str) -> Result<Option<String>> {
    Ok(network(name)?.as_ref().map(digest_of))
}

pub(super) fn digest_of(network: &Network) -> String {
    hex::encode(&network.checksum[..DIGEST_BYTES])
}

fn saved_path(name: &str) -> Result<PathBuf> {
    let folder = files::user_folders()?.data_dir().join("classifiers");
    Ok(folder.join(format!("{name}.model")))
}

fn path_of(name: &str) -> Result<PathBuf> {
    let as_typed = PathBuf::from(name);
    if name.contains(|character| std::path::is_separator(character) || character == '.') {
        return Ok(as_typed);
    }
    let saved = saved_path(name)?;
    Ok(match !saved.exists() && as_typed.is_file() {
        true => as_typed,
        false => saved,
    })
}
