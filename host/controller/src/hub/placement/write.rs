//! Writes one cluster's Works as its plan says. A Work is written only if something in it changes.

use std::collections::HashMap;
use std::sync::Arc;

use leeway_api::strategy::{ApplyStrategy, WhenToTakeOver};
use leeway_api::work::{Work, WorkSpec, Workload};
use leeway_api::{ObjectId, keys};
use leeway_engine::pack::{self, Parcel};
use leeway_engine::policy::Version;
use leeway_engine::removal::Reason;
use leeway_engine::removal::guard::History;
use leeway_engine::{Labels, Object};
use serde_json::{Value, json};

use super::plan::{Delivery, Plan, Step};
use super::{Pass, PlacedBy, Site, requests};
use crate::hub::members::Member;
use crate::server::{Endpoint, Error, Raw};
use crate::work::{WorkView, policies_annotation};

/// The UID and new generation of each Work whose spec or policies were written.
type Written = Vec<(String, Option<i64>)>;

/// Annotations to set, or with none to take off.
pub type Notes = Vec<(&'static str, Option<String>)>;

impl Pass<'_> {
    pub(super) async fn write(&self, plan: &Plan<'_>) -> (Written, Result<(), Error>) {
        let mut written = Written::new();
        let result = self.write_step(plan, &mut written).await;
        (written, result)
    }

    async fn write_step(&self, plan: &Plan<'_>, written: &mut Written) -> Result<(), Error> {
        let site = plan.site;
        self.follow_up_deleted(site).await?;
        if plan.is_current() {
            self.publish(site.member, &plan.policies).await?;
        }
        match &plan.step {
            Step::Deliver(delivery) => self.deliver(plan, delivery, written).await,
            Step::Withdraw(reason) => self.withdraw(site, *reason).await,
            Step::Reprieve(works) => self.reprieve(works).await,
            _ => {
                // What needs no rollout reaches every Work at once: the strategy, approvals, and Shadow policies.
                for work in site.standing_works() {
                    self.patch(plan, work, self.notes(plan, Some(work), &work.objects), written).await?;
                }
                Ok(())
            }
        }
    }

    /// Puts the policies' modules where the member's agent reads them.
    pub(super) async fn publish(&self, member: &Member, policies: &[Version]) -> Result<(), Error> {
        if !member.enforces() {
            return Ok(());
        }
        let namespace = member.kubeconfig_secret().is_none().then(|| member.namespace());
        self.hub.policies.publish(self.chain, policies, namespace.as_deref()).await
    }

    async fn deliver(&self, plan: &Plan<'_>, delivery: &Delivery, written: &mut Written) -> Result<(), Error> {
        let site = plan.site;
        let homes: HashMap<&ObjectId, &str> = delivery
            .parcels
            .iter()
            .flat_map(|(name, parcel)| parcel.objects.iter().map(move |object| (object.id(), name.as_str())))
            .collect();
        let mut parcels: Vec<_> = delivery.parcels.iter().collect();
        // The applier has the other Works wait for a Namespace, if it knows that one is coming.
        parcels.sort_by_key(|(_, parcel)| !parcel.objects.iter().any(|object| object.id().kind.is_namespace()));
        for (name, parcel) in parcels {
            let existing = self.hub.works.cache.get(&site.member.namespace(), name);
            if existing.as_ref().is_some_and(|work| work.placement.as_ref() != Some(self.id)) {
                return Err(Error::Invalid(format!(
                    "the Work {name} belongs to another placement; rename one of the two"
                )));
            }
            // The plan was made for the Work as it was then, and the write is conditional on that.
            let existing = site.standing_works().find(|work| work.name() == name).map(Arc::as_ref);
            let mut notes = self.notes(plan, existing, &parcel.objects);
            notes.extend(existing.into_iter().flat_map(|work| requests::for_delivery(work, &homes, &delivery.removed)));
            if *name == pack::main_work(self.id) && delivery.history != History::default() {
                notes.push((keys::REMOVAL_HISTORY, Some(json!(delivery.history).to_string())));
            }
            let hash = parcel.hash();
            match existing
                .filter(|work| work.annotation(keys::CONTENT_HASH) == Some(&hash) && !plan.tampered.contains(name))
            {
                Some(work) => self.patch(plan, work, notes, written).await?,
                None => {
                    notes.push((keys::CONTENT_HASH, Some(hash)));
                    notes.push(next_generation(existing));

                    self.put(plan, name, parcel, existing, notes, written).await?;
                }
            }
        }
        let emptied = site.standing_works().filter(|work| !delivery.parcels.contains_key(work.name()));
        let emptied = emptied.map(|work| (&**work, requests::for_delivery(work, &homes, &delivery.removed))).collect();
        self.delete(site, emptied, Reason::Unknown).await
    }

    /// For a Work that is to hold these objects.
    fn notes(&self, plan: &Plan, work: Option<&WorkView>, objects: &[Object]) -> Notes {
        let copy = |key: &'static str| (key, self.annotation(key).map(String::from));
        let mut notes = vec![copy(keys::APPROVE_REMOVAL), copy(keys::DELETE_VOLUMES), (keys::DELETED_BECAUSE, None)];
        notes.extend(requests::sources(self.hub, plan, work, objects));
        notes.extend(plan.is_current().then(|| (keys::POLICIES, Some(policies_annotation(&plan.policies)))));
        if plan.is_exact() {
            notes.push((keys::PLACED_BY, Some(self.placed_by_json.clone())));
        } else if let Some(earlier) =
            work.filter(|_| plan.is_picked).and_then(|work| work.recorded::<PlacedBy>(keys::PLACED_BY))
        {
            // The old selectors are still needed to tell why objects left. But the cluster has passed the new policy,
            // and must not be judged by it again when a label changes.
            let placed_by = PlacedBy { policy: self.placed_by.policy.clone(), ..earlier };
            notes.push((keys::PLACED_BY, Some(json!(placed_by).to_string())));
        }
        notes
    }

    /// The placement's strategy, for a Work. One edit may both narrow the selection and allow more, so a Work that
    /// may still hold what the edit left out gets nothing bolder than it has.
    pub(super) fn strategy(&self, site: Site, work: Option<&WorkView>, is_exact: bool) -> ApplyStrategy {
        let mut strategy = self.placement.spec.apply_strategy();
        // A stock agent would otherwise own, and later delete, what it is only to report on.
        if strategy.only_reports() && !site.member.enforces() {
            strategy.when_to_take_over = WhenToTakeOver::Never;
        }
        match work {
            Some(work) if !is_exact => strategy.no_bolder_than(&work.strategy),
            _ => strategy,
        }
    }

    async fn patch(
        &self,
        plan: &Plan<'_>,
        work: &WorkView,
        mut notes: Notes,
        written: &mut Written,
    ) -> Result<(), Error> {
        notes.retain(|(key, value)| work.annotation(key) != value.as_deref());
        let mut patch = strategy_patch(work, self.strategy(plan.site, Some(work), plan.is_exact()));
        let changes_spec = patch.get("spec").is_some();
        if changes_spec {
            notes.push(next_generation(Some(work)));
            // The generation will no longer show that someone else has edited it.
            notes.extend(plan.tampered.contains(work.name()).then(|| (keys::CONTENT_HASH, Some("edited".into()))));
        }
        if changes_spec || !notes.is_empty() {
            patch["metadata"] =
                json!({"resourceVersion": work.metadata.resource_version, "annotations": Value::from_iter(notes)});
            let raw = self.at(work.namespace(), work.name()).merge(&patch).await?;
            self.take_in(&raw, changes_spec.then_some(written));
        }
        Ok(())
    }

    async fn put(
        &self,
        plan: &Plan<'_>,
        name: &str,
        parcel: &Parcel,
        existing: Option<&WorkView>,
        notes: Notes,
        written: &mut Written,
    ) -> Result<(), Error> {
        let (site, namespace) = (plan.site, plan.site.member.namespace());
        let mut metadata = existing.map(|work| work.metadata.clone()).unwrap_or_default();
        (metadata.name, metadata.namespace) = (Some(name.to_owned()), Some(namespace.clone()));
        // A stock hub's binding may own the Work, and would take it along.
        metadata.owner_references = None;
        // This spares the applier a write of the whole Work. For a member that is away it would only delay a deletion.
        if existing.is_none() && site.member.enforces() && !site.member.is_away() {
            metadata.finalizers = Some(vec![keys::fleet::WORK_FINALIZER.to_owned()]);
        }
        metadata.labels.get_or_insert_default().extend(self.labels(parcel));
        let annotations = metadata.annotations.get_or_insert_default();
        annotations.extend(
            parcel.envelope.iter().map(|envelope| (keys::fleet::ENVELOPE_NAME.to_owned(), envelope.name.clone())),
        );
        for (key, value) in notes {
            match value {
                Some(value) => annotations.insert(key.to_owned(), value),
                None => annotations.remove(key),
            };
        }
        let apply_strategy = Some(self.strategy(site, existing, plan.is_exact()));
        let workload = Workload { manifests: parcel.objects.iter().map(Object::to_manifest).collect() };
        let work =
            Work { metadata, spec: WorkSpec { workload, apply_strategy, report_back_strategy: None }, status: None };
        let raw = match existing {
            Some(_) => self.at(&namespace, name).replace(&work).await?,
            None => self.at(&namespace, "").create(&work).await?,
        };
        self.take_in(&raw, Some(written));
        Ok(())
    }

    fn labels(&self, parcel: &Parcel) -> Labels {
        let mut labels = vec![(keys::fleet::PARENT_PLACEMENT, self.id.name.as_str())];
        labels.extend(self.id.namespace.as_deref().map(|namespace| (keys::fleet::PARENT_NAMESPACE, namespace)));
        if let Some(envelope) = &parcel.envelope {
            labels.push((keys::fleet::ENVELOPE_KIND, &envelope.kind.name));
            labels.extend(envelope.namespace().map(|namespace| (keys::fleet::ENVELOPE_NAMESPACE, namespace)));
            labels.extend((envelope.name.len() <= 63).then_some((keys::fleet::ENVELOPE_NAME, envelope.name.as_str())));
        }
        labels.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
    }

    fn take_in(&self, raw: &Raw, written: Option<&mut Written>) {
        let works = &self.hub.works.cache;
        works.observe(raw);
        let generation = works.get(raw.namespace(), raw.name()).and_then(|work| work.metadata.generation);
        written.into_iter().for_each(|written| written.push((raw.uid().to_owned(), generation)));
    }

    pub(super) fn at(&self, namespace: &str, name: &str) -> Endpoint<'_> {
        self.hub.api.at(self.hub.works.cache.resource(), namespace, name)
    }
}

/// The part of a merge patch that gives a Work this strategy, if it has another.
pub(super) fn strategy_patch(work: &WorkView, strategy: ApplyStrategy) -> Value {
    if strategy == work.strategy {
        return json!({});
    }
    let mut patch = json!({"spec": {"applyStrategy": strategy}});
    patch["spec"]["applyStrategy"]["serverSideApplyConfig"] = json!(strategy.server_side_apply_config);
    patch
}

/// Goes with each write of a spec, so that an edit made while no hub ran is noticed too.
fn next_generation(work: Option<&WorkView>) -> (&'static str, Option<String>) {
    let now = work.and_then(|work| work.metadata.generation).unwrap_or(0);
    (keys::WRITTEN_GENERATION, Some((now + 1).to_string()))
}
