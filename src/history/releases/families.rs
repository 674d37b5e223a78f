//! Chooses the tags that are a project's releases.
//!
//! Tags with one prefix are a family. The largest family is the project's own. Another one joins it
//! if it is the same line of releases under another spelling, and is left out if it runs beside it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::Tag;
use super::tag::{Stage, TagName, Version};

/// A family of plain versions is the project's own, unless another is this many times larger.
const PLAIN_FAMILY_ADVANTAGE: usize = 5;
/// One tag in this many may be misspelled or misplaced.
const STRAY_RATIO: usize = 10;

pub struct Release {
    pub tag: Tag,
    pub name: TagName,
}

pub struct Family {
    is_plain: bool,
    pub releases: Vec<Release>,
}

/// A release that shipped more of the main history than those before it.
#[derive(Clone)]
struct Step {
    reach: i64,
    version: Version,
}

/// The families of the tags that have versions, without previews and tags that move.
pub fn group(tags: &[Tag]) -> Vec<Family> {
    let mut by_family: BTreeMap<String, Vec<Release>> = BTreeMap::new();
    for tag in tags {
        if let Some(name) = TagName::parse(&tag.name) {
            let tag = tag.clone();
            let releases = by_family.entry(name.family()).or_default();
            releases.push(Release { tag, name });
        }
    }
    let mut families = Vec::new();
    for (family, mut releases) in by_family {
        let rejected = not_releases(&releases);
        releases.retain(|release| !rejected.contains(&release.tag.name));
        if !releases.is_empty() {
            let is_plain = family.is_empty();
            families.push(Family { is_plain, releases });
        }
    }
    families
}

/// The names of one family's previews and moving tags.
fn not_releases(family: &[Release]) -> HashSet<String> {
    let mut finals: HashMap<&[u64], &Tag> = HashMap::default();
    for release in family.iter().filter(|it| it.name.stage == Stage::Final) {
        // Of `1.2` and `1.2.post1`, the older one is the release that other tags are compared with.
        let oldest = finals.entry(&release.name.version).or_insert(&release.tag);
        if release.tag.seconds < oldest.seconds {
            *oldest = &release.tag;
        }
    }
    let usual_suffix = usual_suffix(family, finals.len());
    let mut rejected = HashSet::default();
    for release in family {
        let own_final = finals.get(&release.name.version[..]);
        let is_release = match (release.name.stage, own_final) {
            (Stage::Final, _) | (Stage::Lettered, None) => true,
            (Stage::Preview, _) => false,
            (Stage::Lettered, Some(plain)) => plain.seconds < release.tag.seconds,
            // `1.2.0-2` after `1.2.0` is a second edition, and `1.2.0-scripting` is an experiment.
            (Stage::Unknown, Some(plain)) => {
                release.name.suffix.is_empty() && plain.seconds < release.tag.seconds
            }
            (Stage::Unknown, None) => Some(release.name.suffix.as_str()) == usual_suffix,
        };
        if !is_release {
            rejected.insert(release.tag.name.clone());
        }
        // `v1` or `v1.2` has moved if it is on, or newer than, a release such as `v1.2.3`.
        for length in 1..release.name.version.len() {
            if let Some(short) = finals.get(&release.name.version[..length])
                && (short.commit == release.tag.commit
                    || (is_release && short.seconds > release.tag.seconds))
            {
                rejected.insert(short.name.clone());
            }
        }
    }
    rejected
}

/// The unknown suffix that more versions have than are final without it, as in `-jre`.
fn usual_suffix(family: &[Release], final_versions: usize) -> Option<&str> {
    let mut versions: BTreeMap<&str, HashSet<&Version>> = BTreeMap::new();
    for release in family.iter().filter(|it| it.name.stage == Stage::Unknown) {
        let with_suffix = versions.entry(&release.name.suffix).or_default();
        with_suffix.insert(&release.name.version);
    }
    let (suffix, versions) = versions.into_iter().max_by_key(|(_, them)| them.len())?;
    (versions.len() > final_versions).then_some(suffix)
}

/// Removes the families of the project's own line of releases, and returns them.
pub fn take_main_line(families: &mut Vec<Family>) -> Vec<Family> {
    if families.is_empty() {
        return Vec::new();
    }
    families.sort_by_cached_key(|family| {
        let advantage = if family.is_plain {
            PLAIN_FAMILY_ADVANTAGE
        } else {
            1
        };
        Reverse(steps([family]).len() * advantage)
    });
    let mut line = vec![families.remove(0)];
    loop {
        let line_steps = steps(&line);
        let mut candidates = Vec::new();
        for (position, family) in families.iter().enumerate() {
            let fit = fit(&steps([family]), &line_steps);
            candidates.extend(fit.map(|fit| (fit, position)));
        }
        match candidates.into_iter().min() {
            Some((_, position)) => line.push(families.remove(position)),
            None => return line,
        }
    }
}

/// How a family belongs to a line of releases, from the surest way to the least sure.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// When a project splits into packages, those that keep its major version are the heirs.
    SameMajorVersion,
    ContinuesNumbering,
    Renumbers,
}

fn fit(family: &[Step], line: &[Step]) -> Option<Fit> {
    if !continues_numbering(family, line) {
        return renumbers(family, line).then_some(Fit::Renumbers);
    }
    if family.first()?.version[0] == line.last()?.version[0] {
        return Some(Fit::SameMajorVersion);
    }
    Some(Fit::ContinuesNumbering)
}

/// In order. A backport or a tag on a branch of builds ships nothing new, and so is no step.
fn steps<'a>(families: impl IntoIterator<Item = &'a Family>) -> Vec<Step> {
    let releases = families.into_iter().flat_map(|family| &family.releases);
    let mut releases: Vec<&Release> = releases.collect();
    releases.sort_by_key(|release| (release.tag.reach, release.tag.seconds));
    releases.dedup_by_key(|release| release.tag.reach);
    let step = |release: &Release| Step {
        reach: release.tag.reach,
        version: release.name.version.clone(),
    };
    releases.into_iter().map(step).collect()
}

/// Whether a family's versions fit into the line's, at the places in history where its tags are.
fn continues_numbering(family: &[Step], line: &[Step]) -> bool {
    // How many releases the family would add at each place in the line.
    let mut gaps: HashMap<usize, usize> = HashMap::default();
    let mut is_close = false;
    let mut misfits = 0;
    for step in family {
        let gap = line.partition_point(|other| other.reach < step.reach);
        let previous = line[..gap].last();
        let next = line.get(gap);
        // While a project changes over, it may tag each release in both ways.
        if next.is_some_and(|next| next.reach == step.reach && next.version == step.version) {
            continue;
        }
        let follows = previous.is_none_or(|previous| previous.version < step.version);
        let precedes = next.is_none_or(|next| step.version < next.version);
        if !follows || !precedes {
            misfits += 1;
            continue;
        }
        is_close |= previous
            .into_iter()
            .chain(next)
            .any(|it| are_close(it, step));
        *gaps.entry(gap).or_default() += 1;
    }
    if misfits * STRAY_RATIO > family.len() {
        return false;
    }
    // Two packages that are released in turn can have versions that happen to fit.
    let in_one_run = gaps.values().copied().max().unwrap_or(0);
    let is_mostly_one_run = in_one_run * 3 >= gaps.values().sum::<usize>() * 2;
    let is_stray = family.len() * STRAY_RATIO <= line.len();
    // One early tag of another form, such as `guide-2019-01`, is no release.
    let is_lone_oddity = match (family, line) {
        ([only], [first, ..]) => {
            only.reach < first.reach && only.version.len() != first.version.len()
        }
        _ => false,
    };
    is_close && (is_mostly_one_run || is_stray) && !is_lone_oddity
}

/// Whether one version could follow the other, as `1.2.3` and `backup-2024-01-01` could not.
fn are_close(one: &Step, other: &Step) -> bool {
    let lengths = [one.version.len(), other.version.len()];
    let is_alike = (lengths[0] == 1) == (lengths[1] == 1);
    is_alike && one.version[0].abs_diff(other.version[0]) <= 1
}

/// Whether a family with other numbers ended before the line began, or took over when it stopped.
fn renumbers(family: &[Step], line: &[Step]) -> bool {
    let [first, .., last] = family else {
        return false;
    };
    let (Some(line_first), Some(line_last)) = (line.first(), line.last()) else {
        return false;
    };
    // A new package's first tags also come after the line's last. But then the line has not been
    // quiet for longer than it usually is.
    let mut pauses: Vec<i64> = line
        .windows(2)
        .map(|it| it[1].reach - it[0].reach)
        .collect();
    pauses.sort_unstable();
    let usual_pause = pauses.get(pauses.len() * 9 / 10).copied().unwrap_or(0);
    let has_stopped = last.reach - line_last.reach > usual_pause;
    last.reach < line_first.reach || (first.reach > line_last.reach && has_stopped)
}
