//! Work, which carries objects to one member, and AppliedWork, which owns them there.

use std::borrow::Cow;
use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::condition::Condition;
use crate::strategy::{ApplyStrategy, ReportBackStrategy};
use crate::{Kind, ObjectId};

/// How many differences are shown for one object.
pub const MOST_DIFFERENCES: usize = 100;

/// The types of a Work's conditions.
pub mod conditions {
    pub const APPLIED: &str = "Applied";
    pub const AVAILABLE: &str = "Available";
    pub const DIFF_REPORTED: &str = "DiffReported";
    pub const STATUS_TRIMMED: &str = "StatusTrimmed";
    /// Present under `Mirror`. It is False if some objects' status was left out. A placement has it too.
    pub const STATUS_REPORTED: &str = "StatusReported";
    /// Its message names the policies that the other conditions were reached under.
    pub const POLICIES_APPLIED: &str = "PoliciesApplied";
    /// Present while objects that left the Work are still on the member. It is False while they are on their way out.
    pub const REMOVAL_HELD: &str = "RemovalHeld";
    /// Its message is JSON: what each Shadow policy would have changed.
    pub const SHADOWED: &str = "Shadowed";
}

/// The reasons of a False `Available` that mean "failed", where KubeFleet's mean "not yet".
pub mod failed {
    pub const MANIFEST: &str = "ManifestFailed";
    pub const WORK: &str = "SomeManifestsHaveFailed";
}

/// The reason of a False `Applied` for an object that stays the member's own.
pub const NOT_TAKEN_OVER: &str = "NotTakenOver";
/// The reason of a False `Applied` for a Secret that is sealed to a key which the applier lacks.
pub const SECRET_NOT_OPENED: &str = "SecretNotOpened";

/// The objects that one member is to hold.
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[kube(group = "placement.kubernetes-fleet.io", version = "v1beta1", kind = "Work", namespaced)]
#[kube(status = "WorkStatus", category = "fleet", category = "fleet-placement")]
#[serde(rename_all = "camelCase")]
pub struct WorkSpec {
    /// What the member is to hold.
    #[serde(default)]
    pub workload: Workload,
    /// How the objects are written, and what happens to drift and to objects that were there first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub apply_strategy: Option<ApplyStrategy>,
    /// Whether the objects' status is copied to the hub.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report_back_strategy: Option<ReportBackStrategy>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
pub struct Workload {
    /// Whole objects, as overrides and policies have rendered them for this member.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub manifests: Vec<Manifest>,
}

/// An object as JSON text, which takes a tenth of the memory of a tree.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Manifest(pub Box<RawValue>);

impl Manifest {
    pub fn of(object: &Value) -> Self {
        Self(serde_json::value::to_raw_value(object).expect("a tree serialises"))
    }
}

impl JsonSchema for Manifest {
    fn schema_name() -> Cow<'static, str> {
        "Manifest".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "type": "object",
            "x-kubernetes-embedded-resource": true,
            "x-kubernetes-preserve-unknown-fields": true,
        })
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkStatus {
    /// How the Work stands as a whole.
    pub conditions: Vec<Condition>,
    /// How each object stands.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub manifest_conditions: Vec<ManifestCondition>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ManifestCondition {
    /// Which object this is.
    pub identifier: Identifier,
    /// Whether it is applied and available, or has been compared.
    #[serde(default)]
    pub conditions: Vec<Condition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift_details: Option<DriftDetails>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff_details: Option<DiffDetails>,
    /// The object's status on the member, under `Mirror`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub back_reported_status: Option<BackReportedStatus>,
}

impl ManifestCondition {
    pub fn new(identifier: Identifier, conditions: Vec<Condition>) -> Self {
        Self { identifier, conditions, drift_details: None, diff_details: None, back_reported_status: None }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BackReportedStatus {
    /// When the status was first seen as it is.
    pub observation_time: Time,
    /// The object's `apiVersion`, `kind` and `status`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Manifest>")]
    pub observed_status: Option<ObservedStatus>,
}

/// An object's `apiVersion`, `kind` and `status` as JSON text. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct ObservedStatus(Arc<RawValue>);

impl ObservedStatus {
    /// The text is as an API server writes it, so that its length is the room that it takes there.
    pub fn new(api_version: &str, kind: &str, status: Value) -> Self {
        let mut object = json!({"apiVersion": api_version, "kind": kind});
        object["status"] = status;
        object.sort_all_objects();
        let mut text = object.to_string();
        for escaped in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
            text = text.replace(escaped, &format!("\\u{:04x}", u32::from(escaped)));
        }
        Self(RawValue::from_string(text).expect("the text is JSON").into())
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.0.get().len()
    }

    /// Null if it is nested too deeply to be read.
    pub fn to_value(&self) -> Value {
        serde_json::from_str(self.0.get()).unwrap_or_default()
    }
}

impl PartialEq for ObservedStatus {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get() || self.to_value() == other.to_value()
    }
}

impl Serialize for ObservedStatus {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RawValue::serialize(&self.0, serializer)
    }
}

impl<'de> Deserialize<'de> for ObservedStatus {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::<RawValue>::deserialize(deserializer).map(|text| Self(text.into()))
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default)]
pub struct Identifier {
    /// The object's position among the Work's manifests, from 0.
    pub ordinal: i64,
    /// Its API group, which is empty for the core group.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub group: String,
    /// Its API version within the group.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub version: String,
    /// Its kind.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub kind: String,
    /// Its kind's name in URLs, such as `deployments`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub resource: String,
    /// Its namespace, if it has one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// Its name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
}

impl Identifier {
    pub fn id(&self) -> ObjectId {
        ObjectId::new(Kind::new(&self.group, &self.kind), &self.namespace, &self.name)
    }
}

/// How an object of ours differs from its manifest.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DriftDetails {
    /// When this drift was seen.
    pub observation_time: Time,
    /// Since when the object has had drift.
    pub first_drifted_observed_time: Time,
    /// The object's generation when it was compared.
    pub observed_in_member_cluster_generation: i64,
    /// The fields that differ.
    #[serde(default)]
    pub observed_drifts: Vec<PatchDetail>,
}

/// How an object that is not ours, or is only reported on, differs from its manifest.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DiffDetails {
    /// When these differences were seen.
    pub observation_time: Time,
    /// Since when the object has differed.
    pub first_diffed_observed_time: Time,
    /// The object's generation when it was compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_in_member_cluster_generation: Option<i64>,
    /// The fields that differ.
    #[serde(default)]
    pub observed_diffs: Vec<PatchDetail>,
}

#[derive(Clone, Debug, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PatchDetail {
    /// The field, as a JSON pointer.
    pub path: String,
    /// Its value in the manifest, if it has one there. A Secret's is redacted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_in_hub: Option<String>,
    /// Its value on the member, if it has one there. A Secret's is redacted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_in_member: Option<String>,
}

/// On a member: the owner of what one Work placed.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, Serialize)]
#[kube(group = "placement.kubernetes-fleet.io", version = "v1beta1", kind = "AppliedWork")]
#[kube(status = "AppliedWorkStatus", category = "fleet", category = "fleet-placement")]
#[serde(rename_all = "camelCase")]
pub struct AppliedWorkSpec {
    /// The Work's name.
    pub work_name: String,
    /// The Work's namespace on the hub.
    pub work_namespace: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AppliedWorkStatus {
    /// Every object that the Work may own. Each is listed before it is first written.
    pub applied_resources: Vec<AppliedResource>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct AppliedResource {
    #[serde(flatten)]
    pub identifier: Identifier,
    /// Its UID on the member, once it has been written.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub uid: String,
}
