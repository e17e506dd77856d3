//! The destination `OriginalResource`: whether the hub gives its own object the status that a member reported.
//!
//! A member can report anything. So the objects come from the hub's revision, and a report can only fill in their status.

use std::collections::HashMap;
use std::sync::Arc;

use leeway_api::condition;
use leeway_api::placement::PlacementId;
use leeway_api::work::conditions;
use leeway_api::{Kind, ObjectId, short_hash_of};
use serde_json::Value;

use super::Redactor;
use crate::removal::Provenance;
use crate::work::WorkView;
use crate::{Object, kinds, strip};

/// A member must not be able to fill a hub object, so that its owner can no longer edit it.
const LARGEST_STATUS: usize = 128 << 10;
/// `managedFields` repeats a status at a greater depth, and the hub reads no object that is deeper than 128.
const DEEPEST_STATUS: usize = 64;
const MANAGER_PREFIX: &str = "leeway-mirror-";

/// Kubernetes acts on the status of most of its other kinds: that of a Namespace, a CRD or an APIService decides what
/// is served, and that of a quota, a claim or a disruption budget what is admitted. The chart's role has the same list.
const BUILT_IN: [(&str, &str); 10] = [
    ("", "ReplicationController"),
    ("", "Service"),
    ("apps", "DaemonSet"),
    ("apps", "Deployment"),
    ("apps", "ReplicaSet"),
    ("apps", "StatefulSet"),
    ("autoscaling", "HorizontalPodAutoscaler"),
    ("batch", "CronJob"),
    ("batch", "Job"),
    ("networking.k8s.io", "Ingress"),
];

/// What is to be done about the status of a placement's objects on the hub.
#[derive(Clone, Default)]
pub struct Plan {
    /// Names the rest, so that an [`Outcome`] can say which plan it is of. It is empty if no status waits for that.
    pub basis: String,
    pub originals: Vec<Original>,
    /// What an earlier process may have written to, each with its `apiVersion`. It is cleared.
    pub leftovers: Vec<(ObjectId, String)>,
}

/// A selected object that may get a member's status.
#[derive(Clone)]
pub struct Original {
    /// As the latest revision has it.
    pub object: Object,
    /// As in its [`Provenance`].
    pub uid: String,
    /// The picked cluster's Work, if that has this version of the object as the hub wrote it.
    pub work: Option<Arc<WorkView>>,
}

/// What came of a [`Plan`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub basis: String,
    pub mirrored: usize,
    /// The objects that the member has not applied in their present version.
    pub waiting: Vec<ObjectId>,
    /// Those whose status another writes on the hub, with who that is.
    pub contested: Vec<(ObjectId, String)>,
    pub failed: Vec<(ObjectId, String)>,
}

/// What a member says of one object that it has applied.
#[derive(Clone, Debug, Hash)]
pub struct Reported {
    api_version: String,
    /// Without Secret values. None if it reported none.
    status: Option<Value>,
    /// The generation of the member's object.
    generation: Option<i64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Write(Value),
    /// The object has the member's status.
    Mirrored,
    Waiting,
    /// The member reported none, as for most configuration.
    NoStatus,
    /// With who else writes the status.
    Contested(String),
    Refused(String),
}

/// Whether objects of this kind may get a member's status. `is_custom` is whether a CRD defines it.
pub fn may_mirror(kind: &Kind, is_custom: bool) -> bool {
    let is_plain_custom = is_custom && !kinds::is_fleets_own(kind) && !kinds::is_built_in(kind) && !kind.is_storage();
    is_plain_custom || BUILT_IN.iter().any(|(group, name)| kind.is(group, name))
}

/// Each placement has its own, so that of two which place one object only the first writes its status.
pub fn field_manager(placement: &PlacementId) -> String {
    format!("{MANAGER_PREFIX}{}", short_hash_of(placement))
}

/// What a Work's status says of the objects that are applied in its present version.
pub fn reports(work: &WorkView, redactor: &Redactor) -> HashMap<ObjectId, Reported> {
    let mut reports = HashMap::new();
    if work.current(conditions::APPLIED).is_none() {
        return reports;
    }
    for manifest in &work.status.manifest_conditions {
        let Some(applied) = condition::find(&manifest.conditions, conditions::APPLIED) else { continue };
        if applied.status != "True" {
            continue;
        }
        let id = manifest.identifier.id();
        let observed = manifest.back_reported_status.as_ref().and_then(|it| it.observed_status.as_ref());
        let observed = observed.map(|it| it.to_value()).unwrap_or_default();
        let api_version = observed["apiVersion"].as_str().unwrap_or_default().to_owned();
        // A stock agent redacts nothing, and more people can read the original than the Work.
        let status = redactor.status_of(&id, observed);
        reports.insert(id, Reported { api_version, status, generation: applied.observed_generation });
    }
    reports
}

impl Reported {
    pub fn has_status(&self) -> bool {
        self.status.is_some()
    }
}

/// `stored` is the object as the hub's server has it now, and `manager` the placement's [`field_manager`].
pub fn decide(original: &Original, reported: &Reported, stored: &Value, manager: &str) -> Verdict {
    let Some(status) = &reported.status else { return Verdict::NoStatus };
    if !is_same_version(original, stored) {
        return Verdict::Waiting;
    }
    if let Some(other) = status_managers(stored).find(|name| *name != manager) {
        return Verdict::Contested(if other.starts_with(MANAGER_PREFIX) { "another placement" } else { other }.into());
    }
    let kind = &original.object.id().kind;
    if reported.api_version != original.object.api_version() {
        return Verdict::Refused("the member has it in another API version".into());
    }
    if kind.is("batch", "Job") && !stored["spec"]["ttlSecondsAfterFinished"].is_null() {
        return Verdict::Refused("it has ttlSecondsAfterFinished, so the hub would delete it once it had ended".into());
    }
    if status.to_string().len() > LARGEST_STATUS {
        return Verdict::Refused(format!("its status is larger than {} KiB", LARGEST_STATUS >> 10));
    }
    if depth(status) > DEEPEST_STATUS {
        return Verdict::Refused(format!("its status is nested more than {DEEPEST_STATUS} deep"));
    }
    let mut status = status.clone();
    let on_hub = stored["metadata"]["generation"].as_i64().unwrap_or_default();
    translate(&mut status, Generations { on_member: reported.generation, on_hub });
    if kind.is("", "Service") {
        keep_out_of_routing(&mut status);
    }
    // The hub's CronJob controller can delete the Jobs that this names, in any namespace.
    if let Some(fields) = status.as_object_mut().filter(|_| kind.is("batch", "CronJob")) {
        fields.remove("active");
    }
    if status == stored["status"] { Verdict::Mirrored } else { Verdict::Write(status) }
}

/// Whether the object has a status that this manager wrote, and no other has taken over.
pub fn is_to_clear(stored: &Value, manager: &str) -> bool {
    let mut managers = status_managers(stored).peekable();
    managers.peek().is_some() && managers.all(|name| name == manager)
}

fn is_same_version(original: &Original, stored: &Value) -> bool {
    let mut stripped = stored.clone();
    strip::for_hub(&mut stripped);
    let metadata = &stored["metadata"];
    metadata["deletionTimestamp"].is_null()
        && metadata["uid"].as_str().is_some_and(|uid| Provenance::shorten(uid) == original.uid)
        && original.object.to_value().is_ok_and(|selected| selected == stripped)
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn status_managers(stored: &Value) -> impl Iterator<Item = &str> {
    let entries = strip::managers(stored).filter(|entry| entry["fieldsV1"].get("f:status").is_some());
    entries.map(|entry| entry["manager"].as_str().unwrap_or_default())
}

#[derive(Clone, Copy)]
struct Generations {
    on_member: Option<i64>,
    on_hub: i64,
}

/// The two objects count their generations apart. What has seen the member's present one has seen the hub's, and
/// anything else must read as out of date.
fn translate(status: &mut Value, generations: Generations) {
    translate_field(status, generations);
    translate_conditions(status, generations);
}

/// Some kinds have conditions further down, as a route has for each of its parents.
fn translate_conditions(value: &mut Value, generations: Generations) {
    match value {
        Value::Object(fields) => {
            let conditions = fields.get_mut("conditions").and_then(Value::as_array_mut).into_iter().flatten();
            conditions.for_each(|condition| translate_field(condition, generations));
            fields.values_mut().for_each(|field| translate_conditions(field, generations));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| translate_conditions(item, generations)),
        _ => {}
    }
}

fn translate_field(holder: &mut Value, Generations { on_member, on_hub }: Generations) {
    let Some(field) = holder.get_mut("observedGeneration") else { return };
    // Argo Rollouts writes the number as text.
    let Some(observed) = field.as_i64().or_else(|| field.as_str()?.parse().ok()) else { return };
    let translated = if Some(observed) == on_member { on_hub } else { (on_hub - 1).max(0) };
    *field = if field.is_string() { translated.to_string().into() } else { translated.into() };
}

/// The hub's kube-proxy would otherwise take over the traffic to any address that a member names.
fn keep_out_of_routing(status: &mut Value) {
    let entries = status.pointer_mut("/loadBalancer/ingress").and_then(Value::as_array_mut).into_iter().flatten();
    for entry in entries.filter(|entry| entry["ip"].as_str().is_some_and(|ip| !ip.is_empty())) {
        entry["ipMode"] = "Proxy".into();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const OURS: &str = "leeway-mirror-ours";

    fn stored(api_version: &str, kind: &str) -> Value {
        let metadata = json!({"name": "web", "namespace": "shop", "uid": "12345678-abcd", "generation": 7});
        json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": {"size": 1}})
    }

    /// For a member whose object is at generation 3, and a hub that had `selected` when it cut the revision.
    fn verdict(selected: &Value, stored: &Value, status: Value) -> Verdict {
        let mut object = selected.clone();
        strip::for_hub(&mut object);
        let original = Original { object: Object::from_value(&object), uid: "12345678".into(), work: None };
        let api_version = original.object.api_version().to_owned();
        decide(&original, &Reported { api_version, status: Some(status), generation: Some(3) }, stored, OURS)
    }

    fn with(mut object: Value, section: &str, field: &str, value: Value) -> Value {
        object[section][field] = value;
        object
    }

    fn written_by(object: Value, managers: &[&str]) -> Value {
        let entry = |name: &&str| json!({"manager": name, "subresource": "status", "fieldsV1": {"f:status": {}}});
        with(object, "metadata", "managedFields", managers.iter().map(entry).collect())
    }

    #[test]
    fn generations_become_the_hubs_and_an_old_one_stays_old() {
        let status = |current: Value, old: i64| {
            let conditions = json!([{"observedGeneration": current}, {"observedGeneration": old}]);
            let child = json!({"observedGeneration": 3, "conditions": conditions});
            json!({"observedGeneration": current, "conditions": conditions, "parents": [child]})
        };
        let route = stored("a.example/v1", "Route");
        assert_eq!(verdict(&route, &route, status(json!(3), 2)), Verdict::Write(status(json!(7), 6)));
        assert_eq!(verdict(&route, &route, status(json!("3"), 7)), Verdict::Write(status(json!("7"), 6)));
    }

    #[test]
    fn only_the_selected_version_of_the_selected_object_is_written() {
        let web = stored("apps/v1", "Deployment");
        for other in [
            with(web.clone(), "spec", "size", json!(2)),
            with(web.clone(), "metadata", "uid", json!("87654321-abcd")),
            with(web.clone(), "metadata", "deletionTimestamp", json!("2030-01-01T00:00:00Z")),
        ] {
            assert_eq!(verdict(&web, &other, json!({"replicas": 1})), Verdict::Waiting, "{other}");
        }
        let mirrored = written_by(with(web.clone(), "status", "replicas", json!(1)), &[OURS]);
        assert_eq!(verdict(&web, &mirrored, json!({"replicas": 1})), Verdict::Mirrored);
    }

    #[test]
    fn a_status_that_another_writes_is_neither_written_nor_cleared() {
        let web = stored("apps/v1", "Deployment");
        for (other, named) in [("operator", "operator"), ("leeway-mirror-other", "another placement")] {
            let shared = written_by(web.clone(), &[OURS, other]);
            assert_eq!(verdict(&web, &shared, json!({"replicas": 1})), Verdict::Contested(named.into()));
            assert!(!is_to_clear(&shared, OURS));
        }
        assert!(is_to_clear(&written_by(web.clone(), &[OURS]), OURS) && !is_to_clear(&web, OURS));
    }

    #[test]
    fn a_member_cannot_make_the_hub_act() {
        for (group, name) in [
            ("", "Namespace"),
            ("", "ResourceQuota"),
            ("", "PersistentVolumeClaim"),
            ("policy", "PodDisruptionBudget"),
            ("apiextensions.k8s.io", "CustomResourceDefinition"),
            ("aggregated.example", "Widget"),
        ] {
            assert!(!may_mirror(&Kind::new(group, name), false), "{name}");
        }
        assert!(!may_mirror(&Kind::new(leeway_api::CLUSTER_GROUP, "MemberCluster"), true));
        assert!(may_mirror(&Kind::new("a.example", "Widget"), true));

        let job = with(stored("batch/v1", "Job"), "spec", "ttlSecondsAfterFinished", json!(0));
        assert!(matches!(verdict(&job, &job, json!({"succeeded": 1})), Verdict::Refused(_)));
        let cron = stored("batch/v1", "CronJob");
        let running = json!({"active": [{"namespace": "other", "name": "migrate"}], "lastScheduleTime": "2030"});
        assert_eq!(verdict(&cron, &cron, running), Verdict::Write(json!({"lastScheduleTime": "2030"})));
        let service = stored("v1", "Service");
        let nested = |levels| (0..levels).fold(json!(1), |inner, _| json!({"a": inner}));
        assert!(matches!(verdict(&service, &service, nested(DEEPEST_STATUS)), Verdict::Write(_)));
        assert!(matches!(verdict(&service, &service, nested(DEEPEST_STATUS + 1)), Verdict::Refused(_)));
        let balanced = |mode: &str| json!({"loadBalancer": {"ingress": [{"ip": "192.0.2.1", "ipMode": mode}]}});
        assert_eq!(verdict(&service, &service, balanced("VIP")), Verdict::Write(balanced("Proxy")));
        assert!(matches!(verdict(&service, &service, json!({"a": "x".repeat(LARGEST_STATUS)})), Verdict::Refused(_)));
    }
}
