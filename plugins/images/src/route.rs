//! Moves an image reference from one registry to another.

use leeway_sdk::Result;
use serde::Deserialize;

/// A registry, and any leading parts of a repository: `registry.example.com:5000/team`.
#[derive(Deserialize, PartialEq)]
#[serde(try_from = "String")]
pub struct Prefix(String);

impl TryFrom<String> for Prefix {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        let mut parts = text.split('/');
        let registry = parts.next().unwrap_or_default();
        let fits_a_host = |c: char| c.is_ascii_alphanumeric() || ".-:[]".contains(c);
        let fits_a_path = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "._-".contains(c);
        let has_host =
            is_registry(registry) && registry.chars().all(fits_a_host) && !registry.split('.').any(str::is_empty);
        match has_host && parts.all(|part| !part.is_empty() && part.chars().all(fits_a_path)) {
            true => Ok(Self(format!("{}{}", canonical(registry), &text[registry.len()..]))),
            false => {
                Err(format!("{text:?} must be a registry with an optional path and no tag, as in docker.io/library"))
            }
        }
    }
}

impl Prefix {
    /// What follows the prefix in a full name, if the name starts with it.
    fn strip<'a>(&self, name: &'a str) -> Option<&'a str> {
        name.strip_prefix(&self.0).filter(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

/// A rule as it stands for one cluster.
pub struct Route<'a> {
    pub rule: usize,
    pub from: Option<&'a Prefix>,
    pub to: Prefix,
}

pub struct Routes<'a>(Vec<Route<'a>>);

impl<'a> Routes<'a> {
    /// An image under a destination is never moved again, so a rule that starts under one would do nothing.
    pub fn new(routes: Vec<Route<'a>>) -> Result<Self> {
        for from in routes.iter().filter_map(|route| route.from.filter(|from| **from != route.to)) {
            if let Some(Route { to, .. }) = routes.iter().find(|route| route.to.strip(&from.0).is_some()) {
                let advice = "images there are never moved; send them to a path of their own";
                return Err(format!("{} lies within the destination {}, and {advice}", from.0, to.0).into());
            }
        }
        Ok(Self(routes))
    }

    /// The image's new reference and the rule that gave it; none if it stays.
    pub fn moved(&self, image: &str) -> Result<Option<(String, usize)>> {
        // Some controllers fill in a blank image themselves, as Istio does `auto`.
        if matches!(image.trim(), "" | "auto") {
            return Ok(None);
        }
        let (name, version) = split(image);
        if self.0.iter().any(|route| route.to.strip(&name).is_some()) {
            return Ok(None);
        }
        let after_registry = name.find('/').map(|slash| &name[slash..]);
        let rest_under = |route: &Route| route.from.map_or(after_registry, |from| from.strip(&name));
        let Some((route, rest)) = self.0.iter().find_map(|route| Some((route, rest_under(route)?))) else {
            return Ok(None);
        };
        if rest.is_empty() && !route.to.0.contains('/') {
            return Err(format!("rule {}: from names a whole repository, so to must name one too", route.rule).into());
        }
        Ok(Some((format!("{}{rest}{version}", route.to.0), route.rule)))
    }
}

/// The full name, as a container runtime reads it, and the tag and digest as written.
fn split(image: &str) -> (String, &str) {
    let (registry, rest) =
        image.split_once('/').filter(|(first, _)| is_registry(first)).unwrap_or(("docker.io", image));
    let (repository, version) = rest.split_at(rest.find([':', '@']).unwrap_or(rest.len()));
    match canonical(registry) {
        "docker.io" if !repository.contains('/') => (format!("docker.io/library/{repository}"), version),
        registry => (format!("{registry}/{repository}"), version),
    }
}

fn is_registry(part: &str) -> bool {
    part == "localhost" || part.contains(['.', ':']) || part.contains(char::is_uppercase)
}

fn canonical(registry: &str) -> &str {
    if registry == "index.docker.io" { "docker.io" } else { registry }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moved(rules: &[(Option<&str>, &str)], image: &str) -> Result<String> {
        let prefix = |text: &str| Prefix::try_from(text.to_owned()).unwrap();
        let sources: Vec<_> = rules.iter().map(|(from, _)| from.map(prefix)).collect();
        let routes =
            rules.iter().zip(&sources).map(|((_, to), from)| Route { rule: 1, from: from.as_ref(), to: prefix(to) });
        Ok(Routes::new(routes.collect())?.moved(image)?.map_or(image.to_owned(), |(moved, _)| moved))
    }

    #[test]
    fn references_move_once_and_keep_their_tag_and_digest() {
        let rules = [
            (Some("docker.io"), "m.io/hub"),
            (Some("quay.io/team"), "m.io/team"),
            (Some("registry.k8s.io"), "registry.k8s.io"),
            (None, "m.io/other"),
        ];
        let cases = [
            ("nginx", "m.io/hub/library/nginx"),
            ("nginx:1.27@sha256:ab", "m.io/hub/library/nginx:1.27@sha256:ab"),
            ("index.docker.io/grafana/loki@sha256:ab", "m.io/hub/grafana/loki@sha256:ab"),
            ("quay.io/team/app:1", "m.io/team/app:1"),
            ("quay.io/teammate/app:1", "m.io/other/teammate/app:1"),
            ("localhost:5000/app:5000", "m.io/other/app:5000"),
            ("registry.k8s.io/pause", "registry.k8s.io/pause"),
            ("auto", "auto"),
        ];
        for (image, expected) in cases {
            assert_eq!(moved(&rules, image).unwrap(), expected);
            assert_eq!(moved(&rules, expected).unwrap(), expected);
        }
    }

    #[test]
    fn rules_that_could_not_work_are_refused() {
        assert!(moved(&[(Some("r.io/team"), "r.io")], "r.io/team/app").is_err());
        assert!(moved(&[(Some("r.io/app"), "m.io")], "r.io/app:1").is_err());
        for prefix in ["", "nginx", "https://m.io", "m.io/", "m.io/app:1", ".m.io", "m.io/Team"] {
            assert!(Prefix::try_from(prefix.to_owned()).is_err(), "{prefix}");
        }
    }
}
