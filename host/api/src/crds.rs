//! The CustomResourceDefinitions, generated from the types.

mod forms;
mod rules;
mod schema;

pub use forms::words_for;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition, CustomResourceDefinition, JSONSchemaProps,
};
use kube::CustomResourceExt;
use serde_json::json;

use self::schema::Schema;
use crate::cluster::{InternalMemberCluster, MemberCluster};
use crate::confinement::PlacementConfinement;
use crate::eviction::{ClusterResourcePlacementDisruptionBudget, ClusterResourcePlacementEviction};
use crate::history::{ClusterPlacementRevision, PlacementRevision};
use crate::overrides::{ClusterResourceOverride, ResourceOverride};
use crate::placement::{ClusterResourcePlacement, ResourcePlacement};
use crate::policy::WasmPolicy;
use crate::schedule::PlacementSchedule;
use crate::staged::{
    ApprovalRequest, ClusterApprovalRequest, ClusterStagedUpdateRun, ClusterStagedUpdateStrategy, StagedUpdateRun,
    StagedUpdateStrategy,
};
use crate::work::{AppliedWork, Work};
use crate::{PLACEMENT_GROUP, envelope, snapshots, status_copy};

/// Every CRD that a hub needs.
pub fn for_hub() -> Vec<CustomResourceDefinition> {
    let placement_columns = |kind: &str| {
        let stages = ["Scheduled", "Applied", "Available"];
        let mut columns = stages.map(|stage| condition_column(stage, &format!("{kind}{stage}"))).to_vec();
        columns.push(column("Rollout", "string", ".status.conditions[?(@.type==\"Progressing\")].reason"));
        columns
    };
    let wide = |column| CustomResourceColumnDefinition { priority: Some(1), ..column };
    let member_columns = vec![
        condition_column("Joined", "Joined"),
        condition_column("Healthy", "Healthy"),
        column("Last-Seen", "date", ".status.agentStatus[0].lastReceivedHeartbeat"),
        column("Node-Count", "string", r".status.properties.kubernetes-fleet\.io/node-count.value"),
        column("Available-CPU", "string", ".status.resourceUsage.available.cpu"),
        column("Available-Memory", "string", ".status.resourceUsage.available.memory"),
        wide(column("Allocatable-CPU", "string", ".status.resourceUsage.allocatable.cpu")),
        wide(column("Allocatable-Memory", "string", ".status.resourceUsage.allocatable.memory")),
    ];
    let work_columns = vec![condition_column("Applied", "Applied"), condition_column("Available", "Available")];
    let kubefleets = vec![
        served::<MemberCluster>(&["v1"], member_columns),
        served::<InternalMemberCluster>(&["v1"], Vec::new()),
        served::<ClusterResourcePlacement>(&["v1"], placement_columns("ClusterResourcePlacement")),
        served::<ResourcePlacement>(&["v1"], placement_columns("ResourcePlacement")),
        served::<ClusterResourceOverride>(&["v1", "v1alpha1"], Vec::new()),
        served::<ResourceOverride>(&["v1", "v1alpha1"], Vec::new()),
        envelope_crd(envelope::CLUSTER_SCOPED, "Cluster"),
        envelope_crd(envelope::NAMESPACED, "Namespaced"),
        served::<Work>(&["v1"], work_columns),
        status_copy::crd(),
    ];
    [kubefleets, staged(), evictions(), snapshots::crds(), own()].concat()
}

/// The CRDs of evictions and their budgets.
pub fn evictions() -> Vec<CustomResourceDefinition> {
    let columns = vec![
        column("Placement", "string", ".spec.placementName"),
        column("Cluster", "string", ".spec.clusterName"),
        condition_column("Valid", "Valid"),
        condition_column("Executed", "Executed"),
    ];
    vec![
        served::<ClusterResourcePlacementEviction>(&["v1alpha1"], columns),
        served::<ClusterResourcePlacementDisruptionBudget>(&["v1alpha1"], Vec::new()),
    ]
}

/// The CRDs of staged updates.
pub fn staged() -> Vec<CustomResourceDefinition> {
    let run_columns = vec![
        column("Placement", "string", ".spec.placementName"),
        column("Resource-Snapshot-Index", "string", ".status.resourceSnapshotIndexUsed"),
        condition_column("Initialized", "Initialized"),
        column("Progressing", "string", ".status.conditions[?(@.type==\"Progressing\")].reason"),
        condition_column("Succeeded", "Succeeded"),
    ];
    let approval_columns = vec![
        column("Update-Run", "string", ".spec.parentStageRollout"),
        column("Stage", "string", ".spec.targetStage"),
        condition_column("Approved", "Approved"),
    ];
    vec![
        served::<ClusterStagedUpdateStrategy>(&["v1", "v1alpha1"], Vec::new()),
        served::<StagedUpdateStrategy>(&["v1"], Vec::new()),
        served::<ClusterStagedUpdateRun>(&["v1", "v1alpha1"], run_columns.clone()),
        served::<StagedUpdateRun>(&["v1"], run_columns),
        served::<ClusterApprovalRequest>(&["v1", "v1alpha1"], approval_columns.clone()),
        served::<ApprovalRequest>(&["v1"], approval_columns),
    ]
}

/// The CRDs that KubeFleet does not have.
pub fn own() -> Vec<CustomResourceDefinition> {
    let schedule_columns = vec![
        column("Latest", "integer", ".spec.revisions[0].number"),
        column("Last-Good", "integer", ".spec.lastGood"),
    ];
    let columns = vec![
        column("Module", "string", ".spec.module"),
        column("Mode", "string", ".spec.mode"),
        condition_column("Ready", "Ready"),
        column("Signer", "string", ".status.signers[0]"),
        column("Would-Change", "integer", ".status.shadow.objects"),
    ];
    vec![
        served::<WasmPolicy>(&[], columns),
        served::<PlacementSchedule>(&[], schedule_columns),
        history::<ClusterPlacementRevision>(),
        history::<PlacementRevision>(),
        served::<PlacementConfinement>(&[], Vec::new()),
    ]
}

/// The CRD of a kind that users write, in its stored version. It is quicker than [`for_hub`], which generates them all.
pub fn of_written(kind: &str) -> Option<CustomResourceDefinition> {
    let generate = match kind {
        envelope::CLUSTER_SCOPED => return Some(envelope_crd(kind, "Cluster")),
        envelope::NAMESPACED => return Some(envelope_crd(kind, "Namespaced")),
        "MemberCluster" => served::<MemberCluster>,
        "ClusterResourcePlacement" => served::<ClusterResourcePlacement>,
        "ResourcePlacement" => served::<ResourcePlacement>,
        "ClusterResourceOverride" => served::<ClusterResourceOverride>,
        "ResourceOverride" => served::<ResourceOverride>,
        "ClusterStagedUpdateStrategy" => served::<ClusterStagedUpdateStrategy>,
        "StagedUpdateStrategy" => served::<StagedUpdateStrategy>,
        "ClusterStagedUpdateRun" => served::<ClusterStagedUpdateRun>,
        "StagedUpdateRun" => served::<StagedUpdateRun>,
        "ClusterApprovalRequest" => served::<ClusterApprovalRequest>,
        "ApprovalRequest" => served::<ApprovalRequest>,
        "ClusterResourcePlacementEviction" => served::<ClusterResourcePlacementEviction>,
        "ClusterResourcePlacementDisruptionBudget" => served::<ClusterResourcePlacementDisruptionBudget>,
        "WasmPolicy" => served::<WasmPolicy>,
        "PlacementConfinement" => served::<PlacementConfinement>,
        _ => return None,
    };
    Some(generate(&[], Vec::new()))
}

/// Only the hub writes these, so one write may as well carry the status.
fn history<K: CustomResourceExt>() -> CustomResourceDefinition {
    let columns = vec![
        column("Placement", "string", ".spec.placement"),
        column("Revision", "integer", ".spec.number"),
        column("Good", "boolean", ".status.isGood"),
    ];
    let mut crd = served::<K>(&[], columns);
    crd.spec.versions[0].subresources = None;
    crd
}

/// The one CRD that a member needs.
pub fn for_member() -> CustomResourceDefinition {
    served::<AppliedWork>(&["v1"], Vec::new())
}

/// The kind's CRD, also served under other versions with the same schema.
fn served<K: CustomResourceExt>(
    other_versions: &[&str],
    mut columns: Vec<CustomResourceColumnDefinition>,
) -> CustomResourceDefinition {
    let mut crd = K::crd();
    columns.push(column("Age", "date", ".metadata.creationTimestamp"));
    let stored = &mut crd.spec.versions[0];
    stored.additional_printer_columns = Some(columns);
    let has_status = stored.subresources.as_ref().is_some_and(|subresources| subresources.status.is_some());
    let root = stored.schema.as_mut().and_then(|it| it.open_api_v3_schema.as_mut()).expect("the derive gives a schema");
    describe(root);
    rules::add(&crd.spec.names.kind, &mut Schema { root, has_status });
    for name in other_versions {
        let mut version = crd.spec.versions[0].clone();
        (version.name, version.storage) = ((*name).to_owned(), false);
        crd.spec.versions.push(version);
    }
    crd
}

/// The derive puts the kind's description on `spec`, and none on `status`.
fn describe(root: &mut JSONSchemaProps) {
    let fields = root.properties.get_or_insert_default();
    if let Some(spec) = fields.get("spec") {
        root.description.clone_from(&spec.description);
    }
    if let Some(status) = fields.get_mut("status") {
        status.description.get_or_insert_with(|| "What was last observed.".into());
    }
}

fn column(name: &str, kind: &str, path: &str) -> CustomResourceColumnDefinition {
    CustomResourceColumnDefinition {
        name: name.into(),
        type_: kind.into(),
        json_path: path.into(),
        ..Default::default()
    }
}

fn condition_column(name: &str, condition: &str) -> CustomResourceColumnDefinition {
    column(name, "string", &format!(".status.conditions[?(@.type==\"{condition}\")].status"))
}

/// Written out, since an envelope has `data` where kube's derive would put `spec`.
fn envelope_crd(kind: &str, scope: &str) -> CustomResourceDefinition {
    let singular = kind.to_lowercase();
    let crd = json!({
        "metadata": {"name": format!("{singular}s.{PLACEMENT_GROUP}")},
        "spec": {
            "group": PLACEMENT_GROUP,
            "scope": scope,
            "names": {"kind": kind, "plural": format!("{singular}s"), "singular": singular, "categories": ["fleet", "fleet-placement"]},
            "versions": [{"name": "v1beta1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {
                "description": "Wraps objects that are delivered but must not take effect on the hub.",
                "type": "object",
                "required": ["data"],
                "properties": {"data": {
                    "description": "Whole objects, under any keys.",
                    "type": "object",
                    "minProperties": 1,
                    "maxProperties": envelope::MOST_OBJECTS,
                    "additionalProperties": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
                }},
            }}}],
        },
    });
    serde_json::from_value(crd).expect("the literal is a CRD")
}
