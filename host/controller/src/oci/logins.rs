//! Picks the login for a repository from a Docker `config.json`, by the rules that the kubelet has for its keys.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use oci_client::Reference;
use serde::Deserialize;

/// The logins in a Docker `config.json`, or in a Secret of type `kubernetes.io/dockerconfigjson`.
#[derive(Default, Deserialize)]
pub struct Logins {
    #[serde(default)]
    auths: BTreeMap<String, Login>,
}

#[derive(Deserialize)]
struct Login {
    auth: Option<String>,
    username: Option<String>,
    password: Option<String>,
    identitytoken: Option<String>,
}

pub enum Credential {
    Password { username: String, password: String },
    IdentityToken(String),
}

impl Logins {
    pub fn parse(json: &[u8]) -> Result<Self> {
        // The parser's own message might quote a password.
        serde_json::from_slice(json).ok().context("the registry credentials are not a Docker config.json")
    }

    /// Of the keys that cover the repository, the one with the longest path wins, and then the most exact host.
    pub(super) fn for_repository(&self, reference: &Reference) -> Option<Credential> {
        let logins = self.auths.iter().map(|(key, login)| (Key::parse(key), login));
        let covering = logins.filter(|(key, _)| key.covers(reference));
        let usable = covering.filter_map(|(key, login)| Some((key, login.credential()?)));
        let best = usable.max_by_key(|(key, _)| (key.path.len(), !key.host.contains('*'), key.host.len()));
        best.map(|(_, credential)| credential)
    }
}

impl Login {
    fn credential(&self) -> Option<Credential> {
        // Beside a token, `auth` holds a placeholder.
        if let Some(token) = self.identitytoken.clone().filter(|token| !token.is_empty()) {
            return Some(Credential::IdentityToken(token));
        }
        if let (Some(username), Some(password)) = (self.username.clone(), self.password.clone()) {
            return Some(Credential::Password { username, password });
        }
        let joined = String::from_utf8(STANDARD.decode(self.auth.as_ref()?).ok()?).ok()?;
        let (username, password) = joined.split_once(':')?;
        Some(Credential::Password { username: username.into(), password: password.into() })
    }
}

/// A key of `auths`, such as `*.example.com:5000/team`.
struct Key<'a> {
    host: &'a str,
    port: Option<&'a str>,
    path: &'a str,
}

impl<'a> Key<'a> {
    fn parse(key: &'a str) -> Self {
        let address = key.split_once("://").map_or(key, |(_, rest)| rest);
        let (authority, path) = address.split_once('/').unwrap_or((address, ""));
        // Docker writes the API's version after a host, as in `https://index.docker.io/v1/`.
        let path = path.strip_prefix("v1/").or_else(|| path.strip_prefix("v2/")).unwrap_or(path);
        let (host, port) = split_port(authority);
        Self { host, port, path: path.trim_end_matches('/') }
    }

    fn covers(&self, reference: &Reference) -> bool {
        let is_its_registry = |registry: &str| {
            let (host, port) = split_port(registry);
            port == self.port
                && host.split('.').count() == self.host.split('.').count()
                && self.host.split('.').zip(host.split('.')).all(|(pattern, label)| glob_fits(pattern, label))
        };
        // Whole segments, so that `team` does not cover `team-b`.
        let rest = reference.repository().strip_prefix(self.path);
        let is_its_path = self.path.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        is_its_path && (is_its_registry(reference.registry()) || is_its_registry(reference.resolve_registry()))
    }
}

fn split_port(authority: &str) -> (&str, Option<&str>) {
    authority.rsplit_once(':').map_or((authority, None), |(host, port)| (host, Some(port)))
}

fn glob_fits(pattern: &str, text: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let between = text.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    between.and_then(|rest| middle.split('*').try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The key whose login is used.
    fn picked(keys: &[&str], reference: &str) -> Option<String> {
        let auths: Value = keys.iter().map(|key| (*key, json!({"username": key, "password": "made-up"}))).collect();
        let logins = Logins::parse(json!({"auths": auths}).to_string().as_bytes()).unwrap();
        match logins.for_repository(&reference.parse().unwrap())? {
            Credential::Password { username, .. } => Some(username),
            Credential::IdentityToken(_) => panic!("no login has a token"),
        }
    }

    #[test]
    fn a_login_goes_only_to_the_repositories_under_its_path() {
        let keys = ["r.example.com/team", "r.example.com/team/inner/", "r.example.com/zoo"];
        assert_eq!(picked(&keys, "r.example.com/team/policy").unwrap(), keys[0]);
        assert_eq!(picked(&keys, "r.example.com/team/inner/policy").unwrap(), keys[1]);
        assert_eq!(picked(&keys, "r.example.com/zoo").unwrap(), keys[2]);
        assert_eq!(picked(&keys, "r.example.com/team-b/policy"), None);
    }

    #[test]
    fn a_glob_covers_one_label_and_yields_to_an_exact_host() {
        let keys = ["*.example.com", "a.example.com", "eu-*-r*.example.org:5000"];
        assert_eq!(picked(&keys, "b.example.com/policy").unwrap(), keys[0]);
        assert_eq!(picked(&keys, "a.example.com/policy").unwrap(), keys[1]);
        assert_eq!(picked(&keys, "eu-west-r1.example.org:5000/policy").unwrap(), keys[2]);
        for other in ["a.b.example.com", "a.example.com.test", "a.example.com:5000", "eu-west.example.org:5000"] {
            assert_eq!(picked(&keys, &format!("{other}/policy")), None, "{other}");
        }
    }

    #[test]
    fn a_scheme_and_an_api_version_are_no_part_of_a_key() {
        assert!(picked(&["https://r.example.com/v1/"], "r.example.com/team/policy").is_some());
    }
}
