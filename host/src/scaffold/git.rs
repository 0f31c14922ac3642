//! Git's commits and URLs. The build script includes this file too.

use std::path::Path;
use std::process::Command;

/// What a git command prints in a folder, if git is installed and the command succeeds.
pub fn output(folder: &Path, words: &[&str]) -> Option<String> {
    let ran = Command::new("git").current_dir(folder).args(words).output().ok()?;
    let text = String::from_utf8(ran.stdout).ok().filter(|_| ran.status.success())?;
    Some(text.trim_end().into())
}

/// The commit that is checked out in a folder, if that folder is the root of a clone.
pub fn head(root: &Path) -> Option<String> {
    root.join(".git").exists().then(|| output(root, &["rev-parse", "HEAD"]))?
}

/// A git URL in the form that cargo takes, without the parts that can hold a password or a token.
/// SSH keeps its user's name. Returns `None` for anything that is not such a URL.
pub fn public_url(url: &str) -> Option<String> {
    let Some((scheme, rest)) = url.split_once("://") else {
        // Git's short form for SSH is `user@host:path`.
        let (login, path) = url.split_once(':')?;
        let is_login = login.contains('@') && !login.contains('/');
        return is_login
            .then(|| public_url(&format!("ssh://{login}/{}", path.trim_matches('/'))))?;
    };
    let (authority, path) = rest.split(['?', '#']).next()?.split_once('/')?;
    let (login, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    // A password with a bare `/` in it would pass for a port and a path.
    let port = host.rsplit(']').next()?.split_once(':').map(|(_, port)| port);
    if port.is_some_and(|port| port.parse::<u16>().is_err() || path.contains('@')) {
        return None;
    }
    match (scheme, login.split(':').next()?) {
        ("ssh", user) if !user.is_empty() => Some(format!("ssh://{user}@{host}/{path}")),
        ("ssh" | "https" | "http" | "git" | "file", _) => Some(format!("{scheme}://{host}/{path}")),
        _ => None,
    }
}
