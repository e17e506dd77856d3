//! What fails at `kubectl apply`, on a hub with the chart, and that the CLI agrees.
//!
//! The cases are in `admission.yaml`. Each sets some paths of its kind's base. If it is `refused`, the refusal has
//! those words.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use leeway_tests::{Cluster, Fleet, Object, Ran, checkout, documents, eventually, leeway, optional_program, scratch};
use serde_json::{Value, json};

use crate::chart;

static TABLE: LazyLock<Value> = LazyLock::new(|| {
    let options = serde_saphyr::options! { budget: None };
    serde_saphyr::from_str_with_options(include_str!("admission.yaml"), options).unwrap()
});

/// What the cases refer to, on the server and in the CLI's input.
const SURROUNDINGS: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
apiVersion: cluster.kubernetes-fleet.io/v1beta1
kind: MemberCluster
metadata: {name: east}
spec: {identity: {kind: User, name: any}}
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterResourcePlacement
metadata: {name: all}
spec: {resourceSelectors: [{group: '', version: v1, kind: Namespace, name: absent}]}
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterResourcePlacement
metadata: {name: fixed}
spec:
  resourceSelectors: [{group: '', version: v1, kind: Namespace, name: absent}]
  policy: {placementType: PickFixed, clusterNames: [east]}
";

struct Case {
    kind: &'static str,
    /// Unique among the cases, unless the case sets its own.
    name: String,
    row: &'static Value,
}

fn cases(section: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    for (heading, rows) in TABLE[section].as_object().unwrap() {
        let kinds = match heading.as_str() {
            "Placement" => vec!["ClusterResourcePlacement", "ResourcePlacement"],
            "Override" => vec!["ClusterResourceOverride", "ResourceOverride"],
            "Strategy" => vec!["ClusterStagedUpdateStrategy", "StagedUpdateStrategy"],
            "Run" => vec!["ClusterStagedUpdateRun", "StagedUpdateRun"],
            kind => vec![kind],
        };
        for kind in kinds {
            for row in rows.as_array().unwrap() {
                cases.push(Case { kind, name: format!("case-{}", cases.len()), row });
            }
        }
    }
    cases
}

impl Case {
    fn object(&self) -> Value {
        object(self.kind, &self.name, &self.row["set"])
    }

    fn refusal(&self) -> Option<&str> {
        self.row["refused"].as_str()
    }

    /// What is wrong with an answer to this case, if anything.
    fn fault(&self, who: &str, answer: Result<(), String>) -> Option<String> {
        match (self.refusal(), &answer) {
            (None, Ok(())) => None,
            (Some(words), Err(message)) if message.contains(words) => None,
            _ => Some(format!("{} {}\n  {who}: {answer:?}", self.kind, self.row)),
        }
    }
}

fn object(kind: &str, name: &str, changes: &Value) -> Value {
    let mut object = TABLE["bases"][kind].clone();
    object["kind"] = kind.into();
    object["apiVersion"] = match kind {
        "MemberCluster" => "cluster.kubernetes-fleet.io/v1beta1".into(),
        "WasmPolicy" => "leeway.dev/v1alpha1".into(),
        _ => "placement.kubernetes-fleet.io/v1beta1".into(),
    };
    object["metadata"] = json!({"name": name});
    if kind.starts_with("Resource") || kind.starts_with("Staged") {
        object["metadata"]["namespace"] = "shop".into();
    }
    // In this order, a path comes before those that lead through it.
    let path_of = |key: &str| TABLE["shorthands"][key].as_str().unwrap_or(key).to_owned();
    let changes: BTreeMap<String, &Value> =
        changes.as_object().unwrap().iter().map(|(key, it)| (path_of(key), it)).collect();
    for (path, value) in changes {
        *path.split('/').skip(1).fold(&mut object, |parent, key| &mut parent[key]) = value.clone();
    }
    object
}

fn on<'a>(hub: &'a Cluster, object: &Value) -> Object<'a> {
    let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    hub.object(text("/kind"), format!("{}/{}", text("/metadata/namespace"), text("/metadata/name")))
}

fn dry_run(hub: &Cluster, object: &Value) -> Result<(), String> {
    hub.try_create(object, "?dryRun=All&fieldValidation=Strict").map_err(|refusal| refusal.message)
}

fn render(object: &Value) -> Result<(), String> {
    let file = scratch("input").join("fleet.yaml");
    fs::write(&file, format!("{SURROUNDINGS}---\n{object}")).unwrap();
    let ran = Ran::of(leeway().args(["render", "-f"]).arg(file));
    if ran.status == Some(0) { Ok(()) } else { Err(ran.exits(2).err) }
}

/// Installs the chart, and waits until each of its policies is in force.
fn install(hub: &Cluster, helm: &Path) {
    chart::install(hub, helm, "role=hub");
    hub.apply(SURROUNDINGS);
    for (kind, changes) in [
        ("ResourcePlacement", json!({"annotations": {"leeway.dev/paused": "yes"}})),
        ("ResourcePlacement", json!({"selectors": [{"group": "", "version": "v1", "kind": "Namespace"}]})),
        ("ResourceOverride", json!({"rules": [{"jsonPatchOverrides": [{"op": "remove", "path": "/a", "value": 1}]}]})),
        ("WasmPolicy", json!({"/spec/module": "builtin:absent"})),
    ] {
        eventually("the policy is in force", || dry_run(hub, &object(kind, "trial", &changes)), Result::is_err)
            .unwrap_err();
    }
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_hub_and_the_cli_refuse_the_same_objects() {
    let Some(helm) = optional_program("helm") else { return };
    let fleet = Fleet::builder().without_crds().start();
    let hub = &fleet.hub;
    install(hub, &helm);
    let mut faults = Vec::new();
    for case in cases("new") {
        faults.extend(case.fault("the CLI", render(&case.object())));
    }
    // The server takes up to 30 seconds to find a new kind for a policy's parameters.
    let eviction = object("ClusterResourcePlacementEviction", "trial", &json!({"/spec/placementName": "fixed"}));
    eventually("the server reads placements", || dry_run(hub, &eviction), Result::is_err).unwrap_err();
    for case in cases("new") {
        faults.extend(case.fault("the server", dry_run(hub, &case.object())));
    }
    for case in cases("edits") {
        hub.try_create(&object(case.kind, &case.name, &case.row["from"]), "").unwrap();
        faults.extend(case.fault("the server", replace(hub, case.object())));
    }
    assert_none(&faults);

    let leaving = fleet.placement("all");
    leaving.patch(json!({"metadata": {"finalizers": ["example.com/wait"]}}));
    leaving.delete();
    let eviction = object("ClusterResourcePlacementEviction", "trial", &json!({}));
    let is_refused = |answer: &Result<(), String>| answer.as_ref().is_err_and(|it| it.contains("being deleted"));
    eventually("the eviction is refused", || dry_run(hub, &eviction), is_refused).unwrap_err();

    assert_chart_knows_the_bundled_policies(hub);
    assert_chart_knows_the_scopes(hub);
}

fn assert_chart_knows_the_bundled_policies(hub: &Cluster) {
    let policy = object("WasmPolicy", "trial", &json!({"/spec/module": "builtin:absent"}));
    let listed =
        |answer: Result<(), String>| Some(answer.err()?.split_once("there are ")?.1.lines().next()?.to_owned());
    assert_eq!(listed(dry_run(hub, &policy)).unwrap(), listed(render(&policy)).unwrap());
}

fn assert_chart_knows_the_scopes(hub: &Cluster) {
    let scopes = &documents(&fs::read_to_string(checkout().join("deploy/chart/files/scopes.yaml")).unwrap())[0];
    for (scope, flag) in [("namespaced", "--namespaced=true"), ("cluster", "--namespaced=false")] {
        let served = Ran::of(hub.kubectl().args(["api-resources", flag])).exits(0).out;
        for (group, kinds) in scopes[scope].as_object().unwrap() {
            for kind in kinds.as_array().unwrap() {
                let is_it = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
                    [.., version, _, name] => name == kind && version.rsplit_once('/').unwrap_or_default().0 == group,
                    _ => false,
                };
                assert!(served.lines().any(is_it), "{kind} of {group:?} is not {scope}");
            }
        }
    }
}

/// Replaces the annotations and the spec.
fn replace(hub: &Cluster, object: Value) -> Result<(), String> {
    let patch = json!([
        {"op": "add", "path": "/metadata/annotations", "value": object["metadata"]["annotations"]},
        {"op": "add", "path": "/spec", "value": object["spec"]},
    ]);
    on(hub, &object).try_json_patch(&patch).map(drop).map_err(|refusal| refusal.message)
}

/// Makes a schema take at least what that of version 0.1 did.
fn loosen(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    let bounds =
        ["x-kubernetes-validations", "enum", "pattern", "minimum", "maximum", "maxLength", "minItems", "maxItems"];
    keywords.retain(|keyword, _| !bounds.contains(&keyword.as_str()));
    let anything = json!({"type": "object", "nullable": true, "x-kubernetes-preserve-unknown-fields": true});
    for (key, child) in keywords {
        match key.as_str() {
            "propertySelector" | "propertySorter" => *child = anything.clone(),
            "topologySpreadConstraints" => *child = json!({"type": "array", "items": anything}),
            _ => loosen(child),
        }
    }
}

#[test]
fn what_was_stored_before_the_rules_is_served_or_reported_and_can_be_corrected_and_deleted() {
    let Some(helm) = optional_program("helm") else { return };
    let fleet = Fleet::builder().without_crds().start();
    let hub = &fleet.hub;
    let kinds = [
        "ClusterResourcePlacement",
        "ResourcePlacement",
        "ClusterResourceOverride",
        "ResourceOverride",
        "MemberCluster",
        "WasmPolicy",
    ];
    for mut crd in documents(&Ran::of(leeway().arg("crds")).exits(0).out) {
        if kinds.iter().any(|kind| crd["spec"]["names"]["kind"] == *kind) {
            crd["spec"]["versions"].as_array_mut().unwrap().iter_mut().for_each(loosen);
            hub.apply(crd);
        }
    }
    hub.create_namespace("shop");
    let mut stored = cases("new");
    stored.retain(|case| case.refusal().is_some() && kinds.contains(&case.kind));
    for case in &stored {
        let mut object = case.object();
        object["metadata"]["finalizers"] = json!(["example.com/wait"]);
        hub.try_create(&object, "").unwrap();
    }
    let twice = json!({"policy": {"placementType": "PickFixed", "clusterNames": ["east", "east"]}});
    let served = fleet.place("twice", twice.clone());
    let role = json!({"group": "rbac.authorization.k8s.io", "version": "v1", "kind": "ClusterRole", "name": "absent"});
    let homeless =
        fleet.place("homeless", json!({"resourceSelectors": [role], "statusReportingScope": "NamespaceAccessible"}));
    let by_label =
        json!({"group": "", "version": "v1", "kind": "Namespace", "labelSelector": {"matchLabels": {"a": "b"}}});
    let nameless = fleet
        .place("nameless", json!({"resourceSelectors": [by_label], "statusReportingScope": "NamespaceAccessible"}));
    let forgetful = fleet.place("forgetful", json!({"policy": {"numberOfClusters": 1}}));

    install(hub, &helm);
    let is_refused = |answer: &Result<(), String>| answer.as_ref().is_err_and(|it| it.contains("named twice"));
    let again = object("ClusterResourcePlacement", "again", &twice);
    eventually("the rules are in force", || dry_run(hub, &again), is_refused).unwrap_err();
    // So many objects at once can keep a crowded machine from renewing a short lease.
    let _hub = fleet.spawn_hub(&["--lease-seconds", "600"]);
    served.reaches("Scheduled", "SchedulingPolicyUnfulfilled");
    // What is immutable may change while it is what is wrong.
    for placement in [homeless, nameless] {
        placement.patch(json!({"spec": {"statusReportingScope": "ClusterScopeOnly"}}));
    }
    forgetful.reaches("Scheduled", "InvalidPlacement");
    forgetful.patch(json!({"spec": {"policy": {"placementType": "PickN"}}}));
    forgetful.reaches("Scheduled", "SchedulingPolicyUnfulfilled");

    // Each is deleted while it is still invalid, and so must let the hub write its status and take off its finalizer.
    let mut faults = Vec::new();
    let objects: Vec<Object> = stored.iter().map(|case| on(hub, &case.object())).collect();
    for (case, object) in stored.iter().zip(&objects) {
        if case.kind.ends_with("Placement") {
            object.until("has a status", |it| it["status"]["conditions"].is_array());
        } else if !case.kind.ends_with("Override") {
            object.patch_status(json!({"conditions": []}));
        }
        object.patch(json!({"metadata": {"labels": {"seen": "yes"}}}));
        object.delete();
    }
    for (case, object) in stored.iter().zip(&objects) {
        object.becomes("/metadata/finalizers", json!(["example.com/wait"]));
        if let Err(message) = replace(hub, corrected(case, &object.get())) {
            faults.push(format!("{} {} cannot be corrected: {message}", case.kind, case.row));
        }
        object.patch(json!({"metadata": {"finalizers": null}}));
        object.disappears();
    }
    assert_none(&faults);
}

/// The base, with what is immutable of the stored object.
fn corrected(case: &Case, stored: &Value) -> Value {
    let changes = match stored["spec"]["policy"]["placementType"].as_str() {
        Some("PickN") => json!({"policy": {"placementType": "PickN", "numberOfClusters": 1}}),
        Some(other) => json!({"policy": {"placementType": other}}),
        None if stored["spec"]["statusReportingScope"] == "NamespaceAccessible" => {
            json!({"/spec/statusReportingScope": "NamespaceAccessible"})
        }
        None if stored["spec"]["placement"].is_object() => json!({"/spec/placement/name": "all"}),
        None => json!({}),
    };
    object(case.kind, stored["metadata"]["name"].as_str().unwrap(), &changes)
}
