//! Which kinds a server serves. Each group is asked on its own, so that a broken one affects no other.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList};
use kube::core::discovery::v2::APIGroupDiscoveryList;
use leeway_api::Kind;
use parking_lot::RwLock;

use super::resource::{escape, version_path};
use super::{Api, Error, Resource};

/// A Work with a hundred objects of a missing kind asks once, and not a hundred times.
const TRUST_A_MISS_FOR: Duration = Duration::from_millis(200);

#[derive(Clone, Debug, PartialEq)]
pub struct Served {
    pub resource: Resource,
    pub namespaced: bool,
}

struct Listing {
    kinds: Vec<Arc<Served>>,
    fetched: Instant,
}

pub struct Catalog {
    api: Api,
    by_version: RwLock<HashMap<String, Listing>>,
    fetching: tokio::sync::Mutex<()>,
}

/// Everything that can be listed.
#[derive(Default, PartialEq)]
pub struct Survey {
    /// Each kind that can be watched, at its preferred version.
    pub kinds: Vec<Served>,
    /// The others that go with their Namespace. Only an aggregated API has such kinds.
    pub unwatchable: Vec<Served>,
    /// The API versions whose aggregated server does not answer.
    pub broken: Vec<String>,
}

impl Survey {
    fn add(&mut self, groups: APIGroupDiscoveryList) {
        for group in groups.items {
            let name = group.metadata.and_then(|metadata| metadata.name).unwrap_or_default();
            // Versions come in order of preference.
            for listed in group.versions {
                let version = listed.version.unwrap_or_default();
                if listed.freshness.as_deref() == Some("Stale") {
                    self.broken.push(format!("{name}/{version}"));
                }
                for entry in listed.resources {
                    let known = if can_be_listed_and("watch", &entry.verbs) {
                        &mut self.kinds
                    } else if can_be_listed_and("delete", &entry.verbs) {
                        &mut self.unwatchable
                    } else {
                        continue;
                    };
                    let kind = Kind::new(&name, &entry.response_kind.and_then(|it| it.kind).unwrap_or_default());
                    if known.iter().all(|served| served.resource.kind != kind) {
                        let plural = entry.resource.unwrap_or_default();
                        let namespaced = entry.scope.as_deref() == Some("Namespaced");
                        known
                            .push(Served { resource: Resource { kind, version: version.clone(), plural }, namespaced });
                    }
                }
            }
        }
    }
}

impl Catalog {
    pub fn new(api: Api) -> Self {
        Self { api, by_version: RwLock::default(), fetching: tokio::sync::Mutex::default() }
    }

    /// None if the server says that it has no such kind at that version.
    pub async fn find(&self, api_version: &str, kind: &str) -> Result<Option<Arc<Served>>, Error> {
        let cached = || {
            let listings = self.by_version.read();
            let listing = listings.get(api_version)?;
            let found = listing.kinds.iter().find(|served| served.resource.kind.name == kind).cloned();
            (found.is_some() || listing.fetched.elapsed() < TRUST_A_MISS_FOR).then_some(found)
        };
        if let Some(found) = cached() {
            return Ok(found);
        }
        let _turn = self.fetching.lock().await;
        if let Some(found_meanwhile) = cached() {
            return Ok(found_meanwhile);
        }
        let kinds = self.fetch(api_version).await?;
        let found = kinds.iter().find(|served| served.resource.kind.name == kind).cloned();
        self.by_version.write().insert(api_version.to_owned(), Listing { kinds, fetched: Instant::now() });
        Ok(found)
    }

    /// The kind at any version, as the server has it now. Removal needs this: a stale answer would read as "gone".
    pub async fn find_fresh(&self, kind: &Kind) -> Result<Option<Arc<Served>>, Error> {
        if kind.group.is_empty() {
            return self.find("v1", &kind.name).await;
        }
        let group: Option<APIGroup> =
            self.api.fetch(&format!("/apis/{}", escape(&kind.group)), "application/json").await?;
        for version in group.into_iter().flat_map(|group| group.versions) {
            if let Some(served) =
                self.fetch(&version.group_version).await?.into_iter().find(|it| it.resource.kind == *kind)
            {
                return Ok(Some(served));
            }
        }
        Ok(None)
    }

    /// Waits a few seconds for a CRD that was just created to be served.
    pub async fn wait_for(&self, resource: &Resource) -> Result<(), Error> {
        for _ in 0..50 {
            if self.find(&resource.api_version(), &resource.kind.name).await?.is_some() {
                return Ok(());
            }
            tokio::time::sleep(TRUST_A_MISS_FOR).await;
        }
        Err(Error::NotFound(format!("the server does not serve {}", resource.kind)))
    }

    pub fn forget(&self) {
        self.by_version.write().clear();
    }

    pub async fn survey(&self) -> Result<Survey, Error> {
        const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
        let mut survey = Survey::default();
        for root in ["/api", "/apis"] {
            let groups: Option<APIGroupDiscoveryList> = self.api.fetch(root, AGGREGATED).await?;
            survey.add(groups.ok_or_else(|| Error::NotFound(format!("the server has no {root}")))?);
        }
        Ok(survey)
    }

    async fn fetch(&self, api_version: &str) -> Result<Vec<Arc<Served>>, Error> {
        let (group, version) = Kind::split(api_version);
        let list: Option<APIResourceList> = self.api.fetch(&version_path(group, version), "application/json").await?;
        let entries = list.into_iter().flat_map(|list| list.resources);
        let served = entries.filter(|entry| !entry.name.contains('/') && can_be_listed_and("watch", &entry.verbs)).map(
            |entry| {
                let resource =
                    Resource { kind: Kind::new(group, &entry.kind), version: version.into(), plural: entry.name };
                Arc::new(Served { resource, namespaced: entry.namespaced })
            },
        );
        Ok(served.collect())
    }
}

fn can_be_listed_and(other: &str, verbs: &[String]) -> bool {
    ["list", other].iter().all(|needed| verbs.iter().any(|verb| verb == needed))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_kind_that_goes_with_its_namespace_is_surveyed_though_it_cannot_be_watched() {
        let resources = [("Widget", "watch"), ("Archive", "delete"), ("Metric", "get")]
            .map(|(kind, verb)| json!({"responseKind": {"kind": kind}, "verbs": ["list", verb]}));
        let mut survey = Survey::default();
        survey.add(serde_json::from_value(json!({"items": [{"versions": [{"resources": resources}]}]})).unwrap());
        let names = |kinds: Vec<Served>| kinds.into_iter().map(|it| it.resource.kind.name).collect::<Vec<_>>();
        assert_eq!([names(survey.kinds), names(survey.unwatchable)], [["Widget"], ["Archive"]]);
    }
}
