//! Orders: what the hub tells the applier beside the manifests. Only this file knows how they are written on a Work.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use kube::api::ObjectMeta;
use leeway_api::drift::DriftRequest;
use leeway_api::keys;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use super::WorkView;
use super::interner::Interner;
use crate::policy::PolicyList;
use crate::removal::{Reason, Requests, Sources, key_of};
use crate::{Labels, Object};

const VERSION: u32 = 2;

static POLICIES: LazyLock<Interner<PolicyList>> = LazyLock::new(Interner::new);
static SOURCES: LazyLock<Interner<Sources>> = LazyLock::new(Interner::new);

/// Annotations to set, or with no value to take off.
pub type Annotations = Vec<(&'static str, Option<String>)>;

#[derive(Clone, Debug, PartialEq)]
pub struct Orders {
    pub format: Format,
    /// The hash of the manifests as the hub wrote them. It is empty if the hub knows that they are not what it wrote.
    pub content: String,
    /// The Work's generation after the hub last wrote its spec.
    pub generation: Option<i64>,
    /// An earlier generation, since which the Work has only been sealed again.
    pub same_since: Option<i64>,
    pub policies: Arc<PolicyList>,
    pub sources: Arc<Sources>,
    /// The keys of the manifests that an earlier hub wrote. They stay as they are until their objects change.
    pub inherited: BTreeSet<String>,
    /// The namespaces that failed to render. Nothing is removed there for want of a manifest.
    pub held: BTreeSet<String>,
    /// Why objects have left the Work.
    pub removals: Requests,
    /// The same for an agent of version 0.1.
    pub old_removals: BTreeMap<String, Reason>,
    /// Whether the placement lets a user's request delete volumes.
    pub deletes_volumes: bool,
    /// The tokens of the mass removals that a user has approved.
    pub approval: Option<String>,
    /// Why the hub deletes the Work. A Work that goes without this takes nothing along.
    pub withdrawal: Option<Reason>,
    /// The placement's holds and reverts for this cluster.
    pub drift_requests: Vec<DriftRequest>,
    /// Whether each applied object's status is to be reported.
    pub reports_status: bool,
}

/// Who wrote a Work's orders.
#[derive(Clone, Debug, PartialEq)]
pub enum Format {
    /// A stock hub gives none, and never says why an object leaves.
    Stock,
    /// Leeway 0.1.
    First,
    Current,
    /// With why. An applier holds everything, and the hub writes the Work again.
    Unreadable(String),
}

/// The annotation [`keys::ORDERS`].
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Stored<S> {
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    generation: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    same_since: Option<i64>,
    sources: S,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    inherited: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    held: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    removals: Requests,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    deletes_volumes: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    withdrawal: Option<Reason>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    drift_requests: Vec<DriftRequest>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    reports_status: bool,
}

impl Orders {
    /// Orders that say nothing but which policies to run.
    pub fn new(policies: Arc<PolicyList>) -> Self {
        Self {
            format: Format::Current,
            content: String::new(),
            generation: None,
            same_since: None,
            policies,
            sources: Arc::default(),
            inherited: BTreeSet::new(),
            held: BTreeSet::new(),
            removals: Requests::new(),
            old_removals: BTreeMap::new(),
            deletes_volumes: false,
            approval: None,
            withdrawal: None,
            drift_requests: Vec::new(),
            reports_status: false,
        }
    }

    /// Reads the orders of any format, and takes their annotations out of the metadata.
    pub(super) fn take_from(metadata: &mut ObjectMeta, objects: &[Object]) -> Self {
        static STOCK: LazyLock<Arc<PolicyList>> = LazyLock::new(|| PolicyList::of_stock_hub().into());

        let mut annotations = metadata.annotations.take().unwrap_or_default();
        let mut orders = Self::new(STOCK.clone());
        if let Err(problem) = orders.read(&mut annotations, objects) {
            orders = Self { format: Format::Unreadable(problem), ..Self::new(STOCK.clone()) };
        }
        metadata.annotations = Some(annotations).filter(|rest| !rest.is_empty());
        orders
    }

    fn read(&mut self, annotations: &mut Labels, objects: &[Object]) -> Result<(), String> {
        let unreadable = |key: &'static str| move |error| format!("{key} is unreadable: {error}");
        let content = annotations.remove(keys::CONTENT_HASH);
        let written_generation = annotations.remove(keys::WRITTEN_GENERATION);
        let deleted_because = annotations.remove(keys::DELETED_BECAUSE);
        // The guard reads it from the metadata, as it does from a placement's.
        self.approval = annotations.get(keys::APPROVE_REMOVAL).cloned();
        if let Some(json) = annotations.remove(keys::POLICIES) {
            self.policies = POLICIES.parse(&json, PolicyList::from_json).map_err(unreadable(keys::POLICIES))?;
        }
        if let Some(json) = annotations.remove(keys::REMOVALS) {
            self.old_removals = serde_json::from_str(&json).map_err(unreadable(keys::REMOVALS))?;
        }
        self.content = content.clone().unwrap_or_default();

        let Some(json) = annotations.remove(keys::ORDERS) else {
            self.format = if content.is_some() { Format::First } else { Format::Stock };
            self.generation = written_generation.and_then(|text| text.parse().ok());
            self.inherited = objects.iter().map(|object| key_of(object.id())).collect();
            self.removals = self.old_removals.iter().map(|(key, reason)| (key.clone(), (*reason).into())).collect();
            self.withdrawal = deleted_because.and_then(|json| serde_json::from_str(&json).ok());
            return Ok(());
        };
        let stored: Stored<&RawValue> = serde_json::from_str(&json).map_err(unreadable(keys::ORDERS))?;
        if stored.version != VERSION {
            return Err(format!("the orders are of version {}, and this Leeway reads {VERSION}", stored.version));
        }
        let sources = SOURCES.parse(stored.sources.get(), |json| serde_json::from_str(json));
        self.sources = sources.map_err(unreadable(keys::ORDERS))?;
        self.generation = stored.generation;
        self.same_since = stored.same_since;
        self.inherited = stored.inherited;
        self.held = stored.held;
        self.removals = stored.removals;
        self.deletes_volumes = stored.deletes_volumes;
        self.withdrawal = stored.withdrawal;
        self.drift_requests = stored.drift_requests;
        self.reports_status = stored.reports_status;
        Ok(())
    }

    /// The orders in today's format.
    pub fn to_annotations(&self) -> Annotations {
        let stored = Stored {
            version: VERSION,
            generation: self.generation,
            same_since: self.same_since,
            sources: &self.sources,
            inherited: self.inherited.clone(),
            held: self.held.clone(),
            removals: self.removals.clone(),
            deletes_volumes: self.deletes_volumes,
            withdrawal: self.withdrawal,
            drift_requests: self.drift_requests.clone(),
            reports_status: self.reports_status,
        };
        let old_removals = Some(&self.old_removals).filter(|reasons| !reasons.is_empty());
        vec![
            (keys::ORDERS, Some(serde_json::to_string(&stored).expect("orders serialise"))),
            (keys::CONTENT_HASH, Some(self.content.clone())),
            (keys::POLICIES, Some(self.policies.to_json())),
            (keys::REMOVALS, old_removals.map(|reasons| json!(reasons).to_string())),
            (keys::DELETED_BECAUSE, self.withdrawal.map(|reason| json!(reason.for_old_agents()).to_string())),
            (keys::APPROVE_REMOVAL, self.approval.clone()),
            (keys::WRITTEN_GENERATION, None),
            (keys::PLACED_BY, None),
        ]
    }

    /// For a write that gives the Work a new generation, and leaves its objects as they are.
    pub fn note_new_spec(&mut self, work: &WorkView) {
        // The generation will no longer show that someone else has edited the Work.
        if work.is_edited() {
            self.content.clear();
        }
        self.set_generation(work.metadata.generation.map(|generation| generation + 1));
    }

    /// Reports on other generations then no longer count.
    pub fn set_generation(&mut self, generation: Option<i64>) {
        (self.generation, self.same_since) = (generation, None);
    }

    /// Whether a Leeway hub wrote them. Such a hub says why anything leaves.
    pub fn explain_removals(&self) -> bool {
        self.format != Format::Stock
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Version;
    use crate::removal::{Provenance, Request};

    fn read(annotations: impl IntoIterator<Item = (&'static str, Option<String>)>) -> Orders {
        let set = annotations.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
        let object =
            Object::from_value(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}));
        Orders::take_from(&mut ObjectMeta { annotations: Some(set.collect()), ..ObjectMeta::default() }, &[object])
    }

    #[test]
    fn orders_are_read_as_they_were_written_and_an_old_agent_gets_a_reason_that_it_knows() {
        let orders = Orders {
            content: "abc".into(),
            generation: Some(4),
            same_since: Some(2),
            sources: Arc::new([("web".into(), Provenance { uid: "1".into(), ..Provenance::default() })].into()),
            inherited: ["web".into()].into(),
            held: ["shop".into()].into(),
            removals: [("disk".into(), Request { generation: Some(3), ..Reason::Deleted.into() })].into(),
            old_removals: [("disk".into(), Reason::Abandoned)].into(),
            deletes_volumes: true,
            reports_status: true,
            approval: Some("token".into()),
            withdrawal: Some(Reason::Unrequested),
            ..Orders::new(PolicyList::new(vec![Version::builtin("ocm")]).into())
        };
        assert_eq!(read(orders.to_annotations()), orders);
        assert!(orders.to_annotations().contains(&(keys::DELETED_BECAUSE, Some("\"abandoned\"".into()))));
    }

    #[test]
    fn the_first_format_is_read_whole() {
        let annotations = [
            ("leeway.dev/content-hash", "abc"),
            ("leeway.dev/written-generation", "7"),
            ("leeway.dev/policies", r#"[{"name":"mine","module":"builtin:ocm"}]"#),
            ("leeway.dev/removals", r#"{"0123":"placement-edited"}"#),
            ("leeway.dev/deleted-because", r#""placement-deleted""#),
        ];
        let orders = read(annotations.map(|(key, value)| (key, Some(value.to_owned()))));
        assert_eq!((orders.format, orders.content.as_str(), orders.generation), (Format::First, "abc", Some(7)));
        assert_eq!(orders.policies.versions, [Version::of_module("mine", "builtin:ocm".into())]);
        assert_eq!(orders.removals["0123"].reason, Reason::PlacementEdited);
        assert_eq!((orders.withdrawal, orders.inherited.len()), (Some(Reason::PlacementDeleted), 1));
    }

    #[test]
    fn orders_of_a_later_version_ask_for_nothing() {
        let later = r#"{"version":3,"sources":{},"withdrawal":"placement-deleted"}"#;
        let orders = read([(keys::ORDERS, Some(later.into()))]);
        assert!(matches!(&orders.format, Format::Unreadable(why) if why.contains("version 3")));
        assert!(orders.withdrawal.is_none() && orders.explain_removals());
    }
}
