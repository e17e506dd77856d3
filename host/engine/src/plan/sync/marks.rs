//! The labels, strategy and orders that a Work should have.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use leeway_api::placement::PlacementId;
use leeway_api::schedule::Target;
use leeway_api::strategy::ApplyStrategy;
use leeway_api::work::conditions;
use leeway_api::{ObjectId, keys};

use crate::Labels;
use crate::pack::WorkContent;
use crate::plan::assess::Rollout;
use crate::plan::context::{ClusterView, Context};
use crate::plan::output::{Output, needs_todays_rules};
use crate::plan::{Marks, WorkOp, status_back};
use crate::removal::{Provenance, Reason, Request, Sources, key_of};
use crate::work::{Format, Orders, WorkView};

/// For a Work that is to hold this content. Its record of manifests and removals is that of the `existing` one.
pub fn delivering(
    rollout: &Rollout,
    output: &Output,
    content: &WorkContent,
    existing: Option<&Arc<WorkView>>,
    strategy: ApplyStrategy,
) -> Marks {
    let mut orders = existing.map_or_else(|| Orders::new(output.policies.list.clone()), |work| work.orders.clone());
    orders.format = Format::Current;
    orders.policies = output.policies.list.clone();
    orders.sources = sources_of(rollout, output, content, &orders.sources);
    let inherited = content.objects.iter().map(|object| object.id()).filter(|id| output.inherited.contains(id));
    let kept = output.kept.iter().map(|(id, _)| key_of(id)).filter(|key| orders.inherited.contains(key));
    orders.inherited = inherited.map(key_of).chain(kept).collect();
    orders.held = output.holds.scopes().cloned().collect();
    orders.withdrawal = None;
    copy_permissions(rollout.context, &mut orders);
    with_labels(&rollout.context.id, content.envelope.as_deref(), strategy, orders)
}

/// The patch for a Work whose manifests stay as they are. It gets only what needs no rollout.
pub fn leaving_manifests(
    rollout: &Rollout,
    cluster: ClusterView,
    work: &Arc<WorkView>,
    target: &Target,
) -> Option<WorkOp> {
    let mut orders = work.orders.clone();
    // Orders that cannot be read hold the Work. Made-up ones would run it without its policies.
    if matches!(orders.format, Format::Unreadable(_)) {
        return None;
    }
    let latest = work.objects.iter().filter_map(|object| rollout.latest.revision.sources.get(object.id()));
    for source in latest {
        if let Some(recorded) = orders.sources.get(&source.key)
            && let Cow::Owned(updated) = with_latest_permission(recorded, &source.provenance)
        {
            Arc::make_mut(&mut orders.sources).insert(source.key.clone(), updated);
        }
    }
    orders.withdrawal = None;
    copy_permissions(rollout.context, &mut orders);
    withhold_permissions(target, &mut orders);
    let strategy = cluster.strategy_for_works(&target.strategy).no_bolder_than(&work.strategy);
    let mut marks = with_labels(&rollout.context.id, work.envelope.as_deref(), strategy, orders);
    status_back::ask(rollout.context, cluster, &mut marks);
    patch(work, marks)
}

/// A Work's marks as they are, but for its orders.
pub fn replacing_orders(work: &WorkView, orders: Orders) -> Marks {
    let mut labels = work.metadata.labels.clone().unwrap_or_default();
    labels.retain(|key, _| Marks::LABELS.contains(&key.as_str()));
    let envelope_name = work.envelope.as_ref().map(|envelope| envelope.name.clone());
    Marks { labels, envelope_name, strategy: work.strategy.clone(), report_back: work.report_back.clone(), orders }
}

/// None if the Work has these marks already.
pub fn patch(work: &Arc<WorkView>, mut marks: Marks) -> Option<WorkOp> {
    let generation = work.metadata.generation;
    if marks.change_spec_of(work) {
        marks.orders.note_new_spec(work);
    } else if marks.orders.generation > generation {
        // A write that changed nothing, or a restore, has left the count ahead. The next edit would go unnoticed.
        marks.orders.set_generation(generation);
    }
    let label = |key: &str| work.metadata.labels.as_ref()?.get(key);
    let has_labels = Marks::LABELS.iter().all(|key| label(key) == marks.labels.get(*key));
    let is_same = has_labels && !marks.change_spec_of(work) && marks.orders == work.orders;
    (!is_same).then(|| WorkOp::Patch { work: work.clone(), marks })
}

pub fn copy_permissions(context: &Context, orders: &mut Orders) {
    orders.deletes_volumes = context.deletes_volumes();
    orders.approval = context.annotation(keys::APPROVE_REMOVAL).map(String::from);
}

/// A rollback's manifests could scale a StatefulSet down, or lift a volume's `Retain`.
pub fn withhold_permissions(target: &Target, orders: &mut Orders) {
    if target.is_rollback {
        orders.deletes_volumes = false;
        Arc::make_mut(&mut orders.sources).values_mut().for_each(|source| source.deletes_volumes = false);
    }
}

pub fn with_labels(id: &PlacementId, envelope: Option<&ObjectId>, strategy: ApplyStrategy, orders: Orders) -> Marks {
    let mut labels = Labels::new();
    let mut set = |key: &str, value: &str| labels.insert(key.to_owned(), value.to_owned());
    set(keys::fleet::PARENT_PLACEMENT, &id.name);
    if let Some(namespace) = &id.namespace {
        set(keys::fleet::PARENT_NAMESPACE, namespace);
    }
    if let Some(envelope) = envelope {
        set(keys::fleet::ENVELOPE_KIND, &envelope.kind.name);
        if let Some(namespace) = envelope.namespace() {
            set(keys::fleet::ENVELOPE_NAMESPACE, namespace);
        }
        if envelope.name.len() <= 63 {
            set(keys::fleet::ENVELOPE_NAME, &envelope.name);
        }
    }
    Marks { labels, envelope_name: envelope.map(|envelope| envelope.name.clone()), strategy, report_back: None, orders }
}

/// The `recorded` sources themselves if they are right, which as a rule they are.
fn sources_of(rollout: &Rollout, output: &Output, content: &WorkContent, recorded: &Arc<Sources>) -> Arc<Sources> {
    let kept: HashSet<&ObjectId> = output.kept.iter().map(|(id, _)| id).collect();
    let sources = content.objects.iter().map(|object| object.id()).filter_map(|id| {
        let (key, provenance) = match output.revision.sources.get(id).filter(|_| !kept.contains(id)) {
            Some(source) => (&source.key, &source.provenance),
            None => recorded.get_key_value(&key_of(id))?,
        };
        Some(match rollout.latest.revision.sources.get(id) {
            Some(latest) => (key, with_latest_permission(provenance, &latest.provenance)),
            None => (key, Cow::Borrowed(provenance)),
        })
    });
    let sources: Vec<(&String, Cow<Provenance>)> = sources.collect();
    if sources.len() == recorded.len() && sources.iter().all(|(key, source)| recorded.get(*key) == Some(source)) {
        return recorded.clone();
    }
    Arc::new(sources.into_iter().map(|(key, source)| (key.clone(), source.into_owned())).collect())
}

/// Manifests wait for the rollout, but permission to delete a volume is given and taken back at once.
fn with_latest_permission<'a>(source: &'a Provenance, latest: &Provenance) -> Cow<'a, Provenance> {
    if source.uid == latest.uid && source.deletes_volumes != latest.deletes_volumes {
        return Cow::Owned(Provenance { deletes_volumes: latest.deletes_volumes, ..source.clone() });
    }
    Cow::Borrowed(source)
}

/// Adds why objects leave a Work now, and keeps the earlier requests that its applier may not have dealt with. `homes`
/// has the Work that each object is to be in.
pub fn add_removals(orders: &mut Orders, work: &WorkView, homes: &HashMap<&ObjectId, &str>, output: &Output) {
    let is_dealt_with =
        work.current(conditions::POLICIES_APPLIED).is_some() && work.current(conditions::REMOVAL_HELD).is_none();
    if !orders.removals.is_empty() {
        let placed: HashSet<String> = homes.keys().copied().map(key_of).collect();
        // An object that moved keeps its reason for as long as it has a home, since its new Work may not be written yet.
        orders.removals.retain(|key, request| match request.reason {
            Reason::Moved => placed.contains(key),
            _ => !placed.contains(key) && !is_dealt_with,
        });
    }
    orders.old_removals.retain(|key, _| orders.removals.contains_key(key));
    let generation = work.metadata.generation.map(|generation| generation + 1);
    for object in work.objects.iter().filter(|object| homes.get(object.id()) != Some(&work.name())) {
        let request = output.removed.get(object.id()).cloned().unwrap_or(Reason::Moved.into());
        let must_be_kept = request.reason != Reason::Moved && needs_todays_rules(object, request.deletes_volumes);
        let old_reason = if must_be_kept { Reason::Abandoned } else { request.reason.for_old_agents() };
        orders.old_removals.insert(key_of(object.id()), old_reason);
        orders.removals.insert(key_of(object.id()), Request { generation, ..request });
    }
}
