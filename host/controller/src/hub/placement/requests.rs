//! What a Work says of its objects beside their manifests: where each came from, and why one has left.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use leeway_api::work::conditions;
use leeway_api::{ObjectId, keys};
use leeway_engine::removal::{self, Facts, Provenance, Reason, Request, key_of};
use leeway_engine::{Object, volumes};
use serde_json::json;

use super::plan::Plan;
use super::write::Notes;
use super::{Pass, Site};
use crate::hub::Hub;
use crate::work::WorkView;

/// For each object that a placement delivers, its key and its source.
pub type ItemSources = HashMap<ObjectId, (String, Provenance)>;

/// The sources of a Work that is to hold these objects.
pub fn sources(hub: &Hub, plan: &Plan, work: Option<&WorkView>, objects: &[Object]) -> Notes {
    let mut sources = work.filter(|_| !plan.is_exact()).map(WorkView::sources).unwrap_or_default();
    for source in sources.values_mut() {
        source.orphaned = hub.sources.was_orphaned(source);
    }
    let present = objects.iter().filter_map(|object| plan.sources.get(object.id()));
    if !plan.is_current() {
        // The manifests wait for the rollout, but leave to delete volumes is given and taken back at once.
        for (key, source) in present {
            if let Some(recorded) = sources.get_mut(key).filter(|recorded| recorded.uid == source.uid) {
                recorded.deletes_volumes = source.deletes_volumes;
            }
        }
        return Vec::from_iter((!sources.is_empty()).then(|| (keys::SOURCES, Some(json!(sources).to_string()))));
    }
    let kept: HashSet<String> = plan.kept.iter().map(|(id, _)| key_of(id)).collect();
    sources.retain(|key, _| kept.contains(key));
    let all: BTreeMap<&String, &Provenance> =
        sources.iter().chain(present.map(|(key, source)| (key, source))).collect();
    let inherited = objects.iter().map(Object::id).filter(|id| plan.inherited.contains(id));
    let inherited: BTreeSet<String> = inherited.map(key_of).collect();
    vec![
        (keys::SOURCES, serde_json::to_string(&all).ok()),
        (keys::INHERITED, (!inherited.is_empty()).then(|| json!(inherited).to_string())),
    ]
}

/// Why objects have left a Work: those that leave now, and earlier ones that its applier may not have dealt with.
pub fn for_delivery(work: &WorkView, homes: &HashMap<&ObjectId, &str>, removed: &HashMap<ObjectId, Request>) -> Notes {
    let is_dealt_with =
        work.current(conditions::POLICIES_APPLIED).is_some() && work.current(conditions::REMOVAL_HELD).is_none();
    let (mut requests, mut reasons) = (work.requests(), work.reasons());
    if !requests.is_empty() {
        let placed: HashSet<String> = homes.keys().copied().map(key_of).collect();
        // One that moved keeps its reason for as long as it has a home, since its new Work may not be written yet.
        requests.retain(|key, request| match request.reason {
            Reason::Moved => placed.contains(key),
            _ => !placed.contains(key) && !is_dealt_with,
        });
    }
    reasons.retain(|key, _| requests.contains_key(key));
    let generation = work.metadata.generation.map(|generation| generation + 1);
    for object in work.objects.iter().filter(|object| homes.get(object.id()) != Some(&work.name())) {
        let request = removed.get(object.id()).cloned().unwrap_or(Reason::Moved.into());
        let is_kept = request.reason != Reason::Moved && needs_todays_rules(object, request.deletes_volumes);
        reasons.insert(key_of(object.id()), if is_kept { Reason::Abandoned } else { request.reason.for_old_agents() });
        requests.insert(key_of(object.id()), Request { generation, ..request });
    }
    let unless_none = |json: serde_json::Value| (!requests.is_empty()).then(|| json.to_string());
    vec![(keys::REMOVAL_REQUESTS, unless_none(json!(requests))), (keys::REMOVALS, unless_none(json!(reasons)))]
}

/// For a Work that goes with all its objects.
pub fn for_withdrawal(hub: &Hub, work: &WorkView, deletes_volumes: bool) -> Notes {
    let (mut requests, mut reasons) = (work.requests(), work.reasons());
    for (key, _) in work.sources().into_iter().filter(|(_, source)| hub.sources.was_orphaned(source)) {
        reasons.insert(key.clone(), Reason::Abandoned);
        requests.insert(key, Reason::Abandoned.into());
    }
    let kept = work.objects.iter().filter(|object| needs_todays_rules(object, deletes_volumes));
    reasons.extend(kept.map(|object| (key_of(object.id()), Reason::Abandoned)));
    // The requests are written even if there are none, or today's agent would read the reasons in their place.
    vec![
        (keys::REMOVAL_REQUESTS, Some(json!(requests).to_string())),
        (keys::REMOVALS, Some(json!(reasons).to_string())),
    ]
}

/// Whether an agent of version 0.1 must be told to release the object. It deletes volumes, and does not look inside a
/// Namespace or a CRD.
fn needs_todays_rules(object: &Object, deletes_volumes: bool) -> bool {
    object.id().kind.is_container() || (is_volume(object) && !deletes_volumes)
}

fn is_volume(object: &Object) -> bool {
    let kind = &object.id().kind;
    kind.is_storage() || (kind.is_stateful_set() && object.to_value().is_ok_and(|it| volumes::is_volume(kind, &it)))
}

/// A stock agent deletes whatever leaves its Works, so what the rules would release has to stay in them.
pub fn stock_agent_would_lose(site: Site, object: &Object, request: &Request) -> bool {
    let facts =
        || Facts { kind: &object.id().kind, created: true, has_other_owners: false, is_volume: is_volume(object) };
    !site.member.enforces() && removal::reason_to_keep(facts(), request).is_some()
}

impl Pass<'_> {
    /// What should be released, and would be lost if the site's Works were deleted.
    pub(super) fn lost_by_stock_agent<'a>(&self, site: Site<'a>, reason: Reason) -> Vec<&'a ObjectId> {
        let mut lost = Vec::new();
        for work in site.standing_works().filter(|_| !site.member.enforces()) {
            let sources = work.sources();
            let would_lose = |object: &&Object| {
                let is_allowed = sources.get(&key_of(object.id())).is_some_and(|source| source.deletes_volumes);
                let request = Request { deletes_volumes: is_allowed || self.deletes_volumes(), ..reason.into() };
                stock_agent_would_lose(site, object, &request)
            };
            lost.extend(work.objects.iter().filter(would_lose).map(Object::id));
        }
        lost
    }
}
