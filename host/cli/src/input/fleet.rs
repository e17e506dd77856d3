//! Sorts the input's objects into the fleet's own, which are read strictly, and those to be delivered.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use leeway_api::cluster::MemberCluster;
use leeway_api::envelope::{self, Envelope};
use leeway_api::eviction::{ClusterResourcePlacementDisruptionBudget, ClusterResourcePlacementEviction};
use leeway_api::overrides::{ClusterResourceOverride, Override, ResourceOverride};
use leeway_api::placement::{ClusterResourcePlacement, Placement, ResourcePlacement};
use leeway_api::policy::WasmPolicy;
use leeway_api::staged::{Approval, Run, Strategy};
use leeway_api::{CLUSTER_GROUP, Kind, LEEWAY_GROUP, PLACEMENT_GROUP, crds};
use leeway_engine::confinement::Confinement;
use leeway_engine::{kinds, validate, warnings};
use serde::de::DeserializeOwned;

use super::objects::{self, Entry, Scopes};
use super::strict::{self, Problem};
use super::{Args, Origin, Warnings, admission, documents, schema};

const SERVED: [&str; 3] = ["v1beta1", "v1", "v1alpha1"];

/// The kinds that users write, by group.
const WRITTEN: [(&str, &[&str]); 3] = [
    (CLUSTER_GROUP, &["MemberCluster"]),
    (LEEWAY_GROUP, &["WasmPolicy", "PlacementConfinement"]),
    (
        PLACEMENT_GROUP,
        &[
            "ClusterResourcePlacement",
            "ResourcePlacement",
            "ClusterResourceOverride",
            "ResourceOverride",
            "ClusterResourceEnvelope",
            "ResourceEnvelope",
            "ClusterStagedUpdateStrategy",
            "StagedUpdateStrategy",
            "ClusterStagedUpdateRun",
            "StagedUpdateRun",
            "ClusterApprovalRequest",
            "ApprovalRequest",
            "ClusterResourcePlacementEviction",
            "ClusterResourcePlacementDisruptionBudget",
        ],
    ),
];

#[derive(Default)]
pub struct Fleet {
    /// By name.
    pub members: Vec<MemberCluster>,
    pub placements: Vec<Placement>,
    pub overrides: Vec<Override>,
    pub policies: Vec<(WasmPolicy, Origin)>,
    /// By namespace.
    confinements: HashMap<String, Confinement>,
    /// All that is not the fleet's own.
    pub objects: Vec<Entry>,
    pub scopes: Scopes,
    /// The objects of the kinds in [`WRITTEN`].
    written: Vec<Entry>,
}

impl Fleet {
    /// Reads what is to be applied to a hub, and refuses what the hub would.
    pub fn read(paths: &[PathBuf], args: &Args, warnings: &Warnings) -> Result<Self> {
        let fleet = Self::read_stored(paths, args, warnings)?;
        fleet.written.iter().try_for_each(|entry| admission::check(entry, &fleet.placements))?;
        Ok(fleet)
    }

    /// Reads what a hub holds already, which may be older than a rule.
    pub fn read_stored(paths: &[PathBuf], args: &Args, warnings: &Warnings) -> Result<Self> {
        let objects = objects::flatten(documents::read(paths, args.recursive, warnings)?)?;
        let mut fleet = Self { scopes: Scopes::of(&objects), ..Self::default() };
        for entry in objects::settle(objects, &fleet.scopes, &args.namespace)? {
            fleet.add(entry, warnings)?;
        }
        fleet.members.sort_by(|left, right| left.metadata.name.cmp(&right.metadata.name));
        fleet.placements.sort_by_key(Placement::id);
        Ok(fleet)
    }

    pub fn confinement_of(&self, placement: &Placement) -> Confinement {
        let namespace = placement.metadata.namespace.as_ref();
        namespace.and_then(|name| self.confinements.get(name)).cloned().unwrap_or_default()
    }

    fn add(&mut self, entry: Entry, warnings: &Warnings) -> Result<()> {
        let id = entry.object.id();
        if WRITTEN.iter().any(|(group, names)| *group == id.kind.group && names.contains(&id.kind.name.as_str())) {
            self.written.push(entry.clone());
        }
        match (id.kind.group.as_str(), id.kind.name.as_str()) {
            (CLUSTER_GROUP, "MemberCluster") => self.members.push(strictly(&entry, &SERVED[..2])?),
            (PLACEMENT_GROUP, "ClusterResourcePlacement") => {
                self.add_placement(strictly::<ClusterResourcePlacement>(&entry, &SERVED[..2])?.into(), &entry.origin)?;
            }
            (PLACEMENT_GROUP, "ResourcePlacement") => {
                self.add_placement(strictly::<ResourcePlacement>(&entry, &SERVED[..2])?.into(), &entry.origin)?;
            }
            (PLACEMENT_GROUP, "ClusterResourceOverride") => {
                self.overrides.push(strictly::<ClusterResourceOverride>(&entry, &SERVED)?.into());
            }
            (PLACEMENT_GROUP, "ResourceOverride") => {
                self.overrides.push(strictly::<ResourceOverride>(&entry, &SERVED)?.into())
            }
            (LEEWAY_GROUP, "WasmPolicy") => self.policies.push((strictly(&entry, &SERVED[2..])?, entry.origin)),
            (LEEWAY_GROUP, "PlacementConfinement") => {
                let confinement = Confinement::of(&strictly(&entry, &SERVED[2..])?);
                let confinement = confinement.map_err(|problem| anyhow!("{}: {problem}", entry.origin))?;
                self.confinements.insert(id.name.clone(), confinement);
            }
            // These decide when a cluster gets or loses a revision, and not what is in it.
            (PLACEMENT_GROUP, "ClusterStagedUpdateStrategy") => drop(strictly::<Strategy>(&entry, &SERVED)?),
            (PLACEMENT_GROUP, "StagedUpdateStrategy") => drop(strictly::<Strategy>(&entry, &SERVED[..2])?),
            (PLACEMENT_GROUP, "ClusterStagedUpdateRun") => drop(strictly::<Run>(&entry, &SERVED)?),
            (PLACEMENT_GROUP, "StagedUpdateRun") => drop(strictly::<Run>(&entry, &SERVED[..2])?),
            (PLACEMENT_GROUP, "ClusterApprovalRequest") => drop(strictly::<Approval>(&entry, &SERVED)?),
            (PLACEMENT_GROUP, "ApprovalRequest") => drop(strictly::<Approval>(&entry, &SERVED[..2])?),
            (PLACEMENT_GROUP, "ClusterResourcePlacementEviction") => {
                strictly::<ClusterResourcePlacementEviction>(&entry, &["v1beta1", "v1alpha1"])?;
            }
            (PLACEMENT_GROUP, "ClusterResourcePlacementDisruptionBudget") => {
                strictly::<ClusterResourcePlacementDisruptionBudget>(&entry, &["v1beta1", "v1alpha1"])?;
            }
            _ if kinds::is_fleets_own(&id.kind) && is_known(&id.kind) => {
                warnings.add(format_args!("{}: {id} is a hub's own bookkeeping, and is passed over", entry.origin));
            }
            _ if kinds::is_fleets_own(&id.kind) => {
                let of_its_group = WRITTEN.iter().filter(|(group, _)| *group == id.kind.group);
                let known: String =
                    of_its_group.map(|(_, names)| format!("; its group has {}", names.join(", "))).collect();
                bail!("{}: there is no kind {}{known}", entry.origin, id.kind)
            }
            _ => {
                if kinds::seems_misspelt(&id.kind) {
                    warnings.add(format_args!("{}: {}", entry.origin, warnings::misspelt_kind(&entry.object)));
                }
                if envelope::is_envelope(&id.kind) {
                    strictly::<Envelope>(&entry, &SERVED[..1])?;
                } else if let Some((group, _)) =
                    WRITTEN.iter().find(|(_, names)| names.contains(&id.kind.name.as_str()))
                    && self.scopes.is_namespaced(&id.kind).is_none()
                {
                    let (origin, given) = (&entry.origin, &id.kind.group);
                    warnings.add(format_args!(
                        "{origin}: {id} is in the group \"{given}\", and so has no effect; Leeway's is in {group}"
                    ));
                }
                self.objects.push(entry);
            }
        }
        Ok(())
    }

    fn add_placement(&mut self, placement: Placement, origin: &Origin) -> Result<()> {
        let id = placement.id();
        validate::placement(&placement).map_err(|problem| anyhow!("{origin}: {} {id}: {problem}", id.kind()))?;
        self.placements.push(placement);
        Ok(())
    }
}

/// Whether a hub or a member of Leeway's or KubeFleet's has the kind.
fn is_known(kind: &Kind) -> bool {
    ["AppliedWork", "ClusterResourceBinding", "ResourceBinding"].iter().any(|name| kind.is(PLACEMENT_GROUP, name))
        || crds::for_hub().iter().any(|crd| kind.is(&crd.spec.group, &crd.spec.names.kind))
}

/// The one WasmPolicy among a file's objects.
pub fn policy_in(file: &Path) -> Result<WasmPolicy> {
    let mut entries = objects::flatten(documents::read_file(file)?)?;
    entries.retain(|entry| entry.object.id().kind == Kind::new(LEEWAY_GROUP, "WasmPolicy"));
    match &entries[..] {
        [entry] => {
            let policy = strictly(entry, &SERVED[2..])?;
            admission::check(entry, &[])?;
            Ok(policy)
        }
        _ => bail!("{} must have one WasmPolicy, and has {}", file.display(), entries.len()),
    }
}

/// Reads one of the fleet's own objects, in which a field that Leeway does not know is an error.
fn strictly<T: DeserializeOwned>(entry: &Entry, versions: &[&str]) -> Result<T> {
    let (id, version, origin) = (entry.object.id(), entry.object.version(), &entry.origin);
    ensure!(
        versions.contains(&version),
        "{origin}: {id}: the version must be {}, not {version}",
        versions.join(" or ")
    );

    let mut object = entry.value();
    // Of the status that a file has, only a member's is read: it stands for what the member would report.
    if let Some(fields) = object.as_object_mut().filter(|_| id.kind.name != "MemberCluster") {
        fields.remove("status");
    }
    schema::fill_in(&id.kind, &mut object);
    strict::deserialize(&object, &["apiVersion", "kind", "status"]).map_err(|mut problem| {
        // The message might quote a Secret that an envelope holds, or a patch to one that was written as text.
        match &mut problem {
            Problem::Invalid(message) if envelope::is_envelope(&id.kind) => {
                *message = "data must be a map of objects".into();
            }
            Problem::Invalid(message) if id.kind.name.ends_with("Override") => {
                if let Some(((before, _), (_, after))) = message.split_once('"').zip(message.rsplit_once('"')) {
                    *message = format!("{before}(not shown){after}");
                }
            }
            Problem::Invalid(message) if id.kind.name == "MemberCluster" && message.contains("missing field") => {
                message.push_str("; for a preview, `spec: {identity: {kind: User, name: any}}` will do");
            }
            _ => {}
        }
        problem.at(origin, id)
    })
}
