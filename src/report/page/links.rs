//! Finds where a repository's commits can be seen on the web.

use url::Url;

use crate::history::Git;

/// What comes between a repository's path and a commit's id, for each kind of host. A name with no
/// dot stands for any host that has it as a part, such as `gitlab.example.com`.
const COMMIT_PATHS: [(&str, &str); 9] = [
    ("github", "commit"),
    ("ghe", "commit"),
    ("gitlab", "-/commit"),
    ("gitea", "commit"),
    ("forgejo", "commit"),
    ("codeberg.org", "commit"),
    ("git.sr.ht", "commit"),
    ("bitbucket.org", "commits"),
    ("dev.azure.com", "commit"),
];

/// The address that a commit's id completes, if the remote's host is of a known kind.
pub fn to_commits(git: &Git) -> Option<String> {
    let remotes = git.text(["remote"]).ok()?;
    let origin = remotes.lines().find(|&remote| remote == "origin");
    let remote = origin.or(remotes.lines().next())?;
    from_remote(&git.text(["remote", "get-url", "--", remote]).ok()?)
}

/// Only the host, its port and the path are kept, since the rest of a URL can hold credentials.
fn from_remote(remote: &str) -> Option<String> {
    let url = if remote.contains("://") {
        Url::parse(remote).ok()?
    } else {
        // This is git's short form for SSH, as in `git@github.com:owner/name`.
        let (login, path) = remote.split_once(':')?;
        if path.contains('@') {
            return None;
        }
        Url::parse(&format!("ssh://{login}/{path}")).ok()?
    };
    let is_web = matches!(url.scheme(), "http" | "https");
    let host = url.host_str()?.to_lowercase();
    let host = host
        .trim_start_matches("ssh.")
        .trim_start_matches("altssh.");
    let is_kind = |name: &str| host == name || host.split('.').any(|part| part == name);
    let (_, commit_path) = COMMIT_PATHS.iter().find(|(name, _)| is_kind(name))?;
    // A host without a dot is an alias from someone's SSH settings, as is `github.com-work`.
    let domain = host.rsplit_once('.')?.1;
    // Azure's paths over SSH are not those of its pages.
    if domain.contains('-') || (host == "dev.azure.com" && !is_web) || url.path().contains('@') {
        return None;
    }
    let origin = if is_web {
        url.origin().ascii_serialization()
    } else {
        format!("https://{host}")
    };
    let path = url.path().trim_matches('/').trim_end_matches(".git");
    Some(format!("{origin}/{path}/{commit_path}/"))
}

#[test]
fn links_keep_no_credentials_and_go_only_to_known_hosts() {
    let github = Some("https://github.com/o/r/commit/");
    for (remote, expected) in [
        ("https://github.com/o/r.git", github),
        ("https://me:secret@github.com/o/r/", github),
        ("https://github.com/o/r?token=secret#secret", github),
        ("git@github.com:o/r.git", github),
        ("ssh://git@ssh.github.com:443/o/r", github),
        (
            "https://oauth2:secret@gitlab.example.com:8443/g/s/r.git",
            Some("https://gitlab.example.com:8443/g/s/r/-/commit/"),
        ),
        (
            "git@bitbucket.org:o/r.git",
            Some("https://bitbucket.org/o/r/commits/"),
        ),
        ("github.com:secret@github.com:o/r", None),
        ("git@github.com-work:o/r", None),
        ("https://example.com/r.git", None),
        ("/srv/github/r.git", None),
        ("javascript:alert(1)", None),
    ] {
        assert_eq!(from_remote(remote).as_deref(), expected, "{remote}");
    }
}
