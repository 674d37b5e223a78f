//! Tells bots from people, by an author's name and address.

use regex::Regex;

/// Bots whose names do not say so. Each matches a whole name, or a name's first words.
const KNOWN_BOTS: &str = "github action|github actions|actions user|dependabot|greenkeeper|\
    greenkeeperio|renovate|imgbotapp|pre commit ci|weblate|hosted weblate|transifex|crowdin|\
    semantic release|release please|scala steward|tensorflower gardener|gitlab ci|travis ci|\
    circleci|mergify|copybara service|commit queue|gerrit code review|allcontributors|\
    openstack jenkins|dotnet maestro|restyled io|pyup io|whitesource|depfu|swift ci";
/// These are also people's names, so they count only as a whole name in this spelling.
const KNOWN_ACCOUNTS: &str = "bors|homu|Homu|jenkins|Jenkins|zuul|Zuul|Jenkins CI|CI|ci|\
    elasticmachine|Elastic Machine|elasticsearchmachine|kibanamachine|Kibana Machine|apmmachine";
/// A name that ends in one of these words belongs to a program, as `Chromium Autoroll` does.
const CLOSING_WORDS: &str = "automation|autoroll|autoroller|autocommit";
/// What bots are named for, as in `LLVM Buildbot`.
const JOBS: &str =
    "auto|build|ci|deploy|doc|docs|git|lint|merge|release|sync|test|translate|update";
/// A user name that ends in one of these is a person's, as `jtalbot` is.
const SURNAMES: &str = "abbot|barbot|cabot|chabot|corbot|garbot|guilbot|herbot|jabot|lebot|marbot|\
    philibot|ribot|sabot|talbot|thibot|thiebot|turbot|wilbot";
/// Bot is also a surname. It is taken for one after a particle, or after one of these given names.
const PARTICLES: &str = "le|de|den|der|van";
const GIVEN_NAMES: &str = "adam|adrian|adriana|alain|alex|alexander|alexandra|alexandre|alexandru|\
    alice|ana|andre|andrea|andreea|andrei|andrew|ann|anna|anne|annie|anouk|anton|antoine|arie|\
    arjan|arjen|bart|bas|ben|bernard|bert|bob|bogdan|bram|bruno|camille|carla|carlos|carol|\
    catherine|charles|chris|christian|christine|christophe|claire|claudia|cor|cornelis|cristian|\
    cristina|daan|dan|daniel|daniela|david|dennis|diana|dirk|elena|elise|ellen|els|emily|emma|\
    eric|erik|erwan|esther|eva|femke|florin|francesco|francois|françois|frank|frans|gabriel|\
    george|gerard|gerrit|gijs|giovanni|giuseppe|guillaume|hans|harry|hendrik|henk|henri|hugo|\
    ingrid|ioan|ioana|ion|isabelle|ivan|jaap|jack|jacob|jacques|james|jan|jane|jasper|jean|jeanne|\
    jelle|jeroen|joe|johan|johanna|johannes|john|joost|joris|jose|josé|joseph|juan|julia|julie|\
    julien|karin|kees|kevin|klaas|koen|lars|laura|laurent|leo|linda|lisa|lotte|louis|luc|luca|\
    lucas|lucie|luis|maarten|marc|marcel|marco|maria|marie|marieke|marijke|marius|mark|martijn|\
    martin|mary|mathieu|matteo|matthew|max|michael|michel|michiel|mihai|mike|monique|nathalie|\
    nick|nicolas|niels|nina|olivier|pascal|patrick|paul|pedro|peter|philippe|pierre|piet|pieter|\
    piotr|radu|remco|rene|rené|richard|rick|rob|robert|robin|ruben|sam|sander|sandra|sanne|sara|\
    sarah|sebastian|simon|sophie|stefan|stephane|stéphane|steven|sven|theo|thijs|thomas|tim|tom|\
    vincent|willem|william|wim|wouter|yann|yannick|yves";

/// Which authors are bots.
#[derive(Clone, Default)]
pub enum Bots {
    #[default]
    BuiltIn,
    /// Those whose `Name <email>` matches.
    Matching(Regex),
}

impl Bots {
    pub fn include(&self, identity: &str) -> bool {
        match self {
            Self::BuiltIn => is_bot(identity),
            Self::Matching(pattern) => pattern.is_match(identity),
        }
    }
}

fn is_bot(identity: &str) -> bool {
    let (name, address) = identity.split_once('<').unwrap_or((identity, ""));
    let name = name.trim();
    let address = address.to_lowercase();
    // GitHub's private addresses put an account's number and a plus before its name.
    let mailbox = address.split('@').next().unwrap_or_default();
    let mailbox = mailbox.rsplit('+').next().unwrap_or_default();
    if identity.to_lowercase().contains("[bot]") || ["bot", "robot"].contains(&mailbox) {
        return true;
    }
    if has_surname_bot(name) {
        return false;
    }
    let has_bot_mailbox = ["-bot", "_bot", "-robot", "_robot"].map(|end| mailbox.ends_with(end));
    has_bot_mailbox.contains(&true) || is_job_and_bot(mailbox) || is_bots_name(name)
}

fn is_bots_name(name: &str) -> bool {
    let lower_case = name.to_lowercase();
    let words = lower_case.split(|c: char| !c.is_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let Some(&last) = words.last() else {
        return false;
    };
    let is_known = (1..=words.len()).any(|count| is_among(KNOWN_BOTS, &words[..count].join(" ")));
    if is_known || is_among(KNOWN_ACCOUNTS, name) || is_among(CLOSING_WORDS, last) {
        return true;
    }
    let is_account = !name.contains(' ');
    // As in `bot-deploy` or `acme-bot-2`.
    let has_bot_word = is_account && words.iter().any(|word| ["bot", "robot"].contains(word));
    let is_camel_case = name.ends_with("Bot") && !is_among(PARTICLES, last.trim_end_matches("bot"));
    if has_bot_word || is_camel_case || ["bot", "robot"].contains(&last) || is_job_and_bot(last) {
        return true;
    }
    // Many surnames end in these letters, so a full name needs one of the signs above.
    let is_surname = SURNAMES.split('|').any(|surname| last.ends_with(surname));
    is_account && last.ends_with("bot") && !is_surname
}

/// As in `pytorchmergebot`.
fn is_job_and_bot(word: &str) -> bool {
    let Some(stem) = word.strip_suffix("bot") else {
        return false;
    };
    JOBS.split('|').any(|job| stem.ends_with(job))
}

fn has_surname_bot(name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<&str> = name
        .split([' ', ','])
        .filter(|word| !word.is_empty())
        .collect();
    match words[..] {
        [.., particle, "bot"] if is_among(PARTICLES, particle) => true,
        [ref given @ .., "bot"] | ["bot", ref given @ ..] => {
            !given.is_empty() && given.iter().all(|word| is_given_name(word))
        }
        _ => false,
    }
}

/// Initials and double names count too.
fn is_given_name(word: &str) -> bool {
    let is_name = |part: &str| part.chars().count() <= 1 || is_among(GIVEN_NAMES, part);
    word.split(['-', '.']).all(is_name)
}

fn is_among(list: &str, word: &str) -> bool {
    list.split('|').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bots_are_known_by_name_or_address() {
        let names = "x[bot]|dependabot|dependabot-preview|k8s-ci-robot|pytorchmergebot|bors|\
            PyTorch MergeBot|elasticmachine|TensorFlower Gardener|CamelCaseBot|Renovate Bot|\
            Babel Bot|Kubernetes Prow Robot|GitHub Actions|github-actions|LLVM Buildbot|\
            opentelemetrybot|metabot|Bot|acme-bot-2|chromium-autoroll|The Miri Cronjob Bot";
        for name in names.split('|') {
            assert!(is_bot(&format!("{name} <a@example.com>")), "{name}");
        }
        for mailbox in ["bot", "12+acme-bot", "acmebuildbot"] {
            assert!(
                is_bot(&format!("Acme <{mailbox}@example.com>")),
                "{mailbox}"
            );
        }
    }

    #[test]
    fn people_are_not_bots() {
        let names = "Talbot|jtalbot|Abbot|Cabot|Chabot|brettchabot|Thibot|Chris Talbot|Ann Thibot|\
            Jan Bot|J. Bot|Jean-Pierre Bot|Gwenn Le Bot|Yann LE BOT|Yann LeBot|Nagy Botond|\
            Alan Jenkins|Anna Bors|Travis Bischel|Tom Gardener|Evilebot Tnawi|Eva Wilbot";
        for name in names.split('|') {
            assert!(!is_bot(&format!("{name} <a@example.com>")), "{name}");
        }
        for identity in [
            "Jan Bot <jan_bot@example.com>",
            "Tom <talbot@robot.example>",
        ] {
            assert!(!is_bot(identity), "{identity}");
        }
    }
}
