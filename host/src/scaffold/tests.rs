//! What depends on how the program was installed, and so cannot be reached through the command.

use super::git::public_url;
use super::source::{Origin, Source};
use crate::Device;
use std::path::Path;

const URL: &str = "https://example.org/samebits";

#[test]
fn a_url_loses_its_credentials() {
    for (given, public) in [
        ("https://me:secret@example.org/samebits", Some(URL)),
        ("https://secret@example.org/samebits", Some(URL)),
        ("https://me:sec@ret@example.org/samebits?token=secret#secret", Some(URL)),
        ("https://me:sec/ret@example.org/samebits", None),
        ("https://me:12/34@example.org/samebits", None),
        ("https://me:sec#ret@example.org/samebits", None),
        ("ssh://git:secret@[::1]:22/samebits", Some("ssh://git@[::1]:22/samebits")),
        ("git@example.org:lab/samebits.git", Some("ssh://git@example.org/lab/samebits.git")),
        ("file:///home/me@lab/samebits", Some("file:///home/me@lab/samebits")),
        ("/home/me@lab/a:b", None),
    ] {
        assert_eq!(public_url(given).as_deref(), public, "{given}");
    }
}

#[test]
fn each_way_of_installing_has_its_source() {
    let source =
        |origin: Origin| origin.source(None, &Device::cpu()).map_err(|why| why.to_string());
    let here = Origin::of_this_program().folder;
    let clone = Origin { folder: here, is_cached: false, url: Some(URL), commit: Some("abc1234") };
    let path = here.canonicalize().unwrap().display().to_string();
    assert_eq!(source(clone), Ok(Source::Folder { path }));

    let by_cargo = Origin { is_cached: true, ..clone };
    let elsewhere = Origin { folder: Path::new("/no/such/folder"), ..clone };
    for origin in [by_cargo, elsewhere] {
        assert_eq!(
            source(origin),
            Ok(Source::Git { git: URL.into(), rev: Some("abc1234".into()) })
        );
        for url in [None, Some("file:///no/such/clone")] {
            let error = source(Origin { url, ..origin }).unwrap_err();
            assert!(error.contains("Give `source`") && error.ends_with("`rev` abc1234"), "{error}");
        }
    }
}
