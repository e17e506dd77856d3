//! What becomes of the objects that a placement no longer delivers to a cluster, by the engine's rules for removal.
//!
//! Files stand in for the member: it is taken to hold each manifest as Leeway created it, and nothing else.

use std::collections::{HashMap, HashSet};

use leeway_api::{ObjectId, keys};
use leeway_engine::envelope::Item;
use leeway_engine::judge::{self, Judge, Reply};
use leeway_engine::ownership::Ownership;
use leeway_engine::removal::guard::{self, History};
use leeway_engine::removal::{self, Found, Graph, Leaving, Observed, Outcome, Reason, Request, Situation, Step};
use leeway_engine::{Cluster, kinds, volumes};
use leeway_sandbox::HookName;
use serde_json::{Value, json};

use super::change::{Action, Cause, Change};
use crate::preview::{Preview, Route};

/// One placement of the base, and what the new tree makes of it.
pub struct Succession<'a> {
    base: &'a Preview,
    new: &'a Preview,
    route: &'a Route,
    /// None if the placement is deleted.
    pub next: Option<&'a Route>,
    abandons: bool,
    /// What the base's selectors would select in the new tree.
    would_select: HashSet<&'a ObjectId>,
    /// Those that the new tree's placement selects.
    envelopes: HashSet<&'a ObjectId>,
    /// What the guard would hold, such as "from 12 of 20 clusters".
    mass_withdrawal: Option<String>,
}

/// One cluster's part in a placement's change.
pub struct Loss<'a> {
    /// As the new tree has it.
    pub cluster: &'a Cluster,
    /// What the placement no longer delivers, as it was rendered.
    pub items: &'a [&'a Item],
    /// How many objects it delivered before, and delivers now.
    pub had: usize,
    pub has: usize,
    /// What any placement delivers now.
    pub wanted: &'a [&'a ObjectId],
}

impl<'a> Succession<'a> {
    pub fn of(route: &'a Route, base: &'a Preview, new: &'a Preview) -> Self {
        let placement = base.fleet.placements.iter().find(|it| Some(it.id()) == route.placement);
        let selected = placement.and_then(|placement| new.select(placement).ok());
        let next = new.route(route.placement.as_ref());
        let items = next.iter().flat_map(|next| next.items.iter().flatten());
        let mut succession = Self {
            base,
            new,
            route,
            next,
            envelopes: items.filter_map(|item| item.envelope.as_deref()).collect(),
            abandons: placement.is_some_and(|placement| placement.spec.strategy().abandons()),
            would_select: selected.into_iter().flat_map(|it| it.sources).map(|source| source.object.id()).collect(),
            mass_withdrawal: None,
        };
        if let Some(next) = succession.next.filter(|next| !next.strategy.only_reports()) {
            let holders: Vec<&Cluster> = new.clusters.iter().filter(|cluster| route.picks(&cluster.name)).collect();
            let unpicked = holders.iter().filter(|cluster| !next.picks(&cluster.name));
            let count = unpicked.filter(|it| next.why_unpicked(route, it).may_delete()).count();
            if guard::check_withdrawal(count, holders.len(), &next.metadata).is_err() {
                succession.mass_withdrawal = Some(format!("from {count} of {} clusters", holders.len()));
            }
        }
        succession
    }

    /// Why an object leaves the cluster, and which input says so. There is none if an override or a policy drops it.
    pub fn why(&self, item: &Item, cluster: &Cluster) -> (Reason, Option<Cause>) {
        let id = item.object.id();
        let placement = || self.route.placement.clone().map(Cause::Placement);
        let Some(next) = self.next else {
            return (if self.abandons { Reason::Abandoned } else { Reason::PlacementDeleted }, placement());
        };
        if !next.picks(&cluster.name) {
            return match next.why_unpicked(self.route, cluster) {
                Reason::Confined if next.confinement == self.route.confinement => {
                    (Reason::Confined, Some(Cause::Cluster))
                }
                Reason::Confined => (Reason::Confined, Some(Cause::Confinement(id.namespace.clone()))),
                reason => (reason, placement()),
            };
        }
        if next.source(id).is_some() {
            return (Reason::Dropped, None);
        }
        let on_hub = item.envelope.as_deref().unwrap_or(id);
        let is_gone = |id: &ObjectId| self.base.inventory.get(id).is_some() && self.new.inventory.get(id).is_none();
        let home = on_hub.namespace().map(ObjectId::of_namespace);
        // An envelope that is still selected no longer holds the object.
        let is_envelope_selected = self.envelopes.contains(on_hub);
        if next.byproducts.contains(on_hub) {
            (Reason::Excluded, Some(Cause::Source))
        } else if next.placement.is_none() || is_gone(on_hub) || home.iter().any(is_gone) || is_envelope_selected {
            (Reason::Deleted, Some(Cause::Source))
        } else if self.would_select.contains(on_hub) {
            (Reason::PlacementEdited, placement())
        } else {
            (Reason::Relabelled, Some(Cause::Source))
        }
    }

    /// A change for each lost object but those that another placement takes over at once.
    pub fn foresee(&self, loss: &Loss) -> HashMap<ObjectId, Change> {
        let deciding = self.next.unwrap_or(self.route);
        let wanted: HashSet<&ObjectId> = loss.wanted.iter().copied().collect();
        let ids = loss.items.iter().map(|item| item.object.id());
        if deciding.strategy.only_reports() {
            let reason = "since nothing is deleted under ReportDiff";
            let change = Change::Removed { action: Action::Release, reason: reason.to_owned() };
            return ids.filter(|id| !wanted.contains(id)).map(|id| (id.clone(), change.clone())).collect();
        }
        let requests: Vec<Request> = loss.items.iter().map(|item| self.request(item, loss.cluster)).collect();
        let mass = self.mass_removal(loss, &requests);
        let has_policies = self.new.chain.enforced().any(|policy| policy.hooks().contains(&HookName::Remove));
        let unwanted = loss.items.iter().zip(requests).filter(|(item, _)| !wanted.contains(item.object.id()));
        let leaving: Vec<Leaving> = (unwanted.enumerate())
            .map(|(number, (item, request))| {
                let id = item.object.id().clone();
                // Most kinds are removed whatever they say, and parsing each would cost more than rendering it.
                let is_read = has_policies || id.kind.is_stateful_set() || id.kind.is_crd();
                let mut live = if is_read { item.object.to_value().unwrap_or_default() } else { Value::Null };
                live["metadata"]["uid"] = number.to_string().into();
                let mut ownership = Ownership::default();
                (ownership.ours, ownership.created) = (true, true);
                Leaving { id, live, ownership, request }
            })
            .collect();

        let steps = self.plan(&leaving, loss, deciding);
        let first_hold = steps.iter().find(|step| matches!(step.outcome, Outcome::Hold(_)));
        let leaving: HashMap<&ObjectId, &Leaving> = leaving.iter().map(|object| (&object.id, object)).collect();
        let change = |step: &Step| {
            let (action, reason) = self.describe(step, leaving[&step.id]);
            let waits_for = match (&mass, first_hold) {
                (Some(mass), _) => format!("a removal {mass} waits for approval"),
                (None, Some(hold)) if removal::due(&[hold.clone(), step.clone()]).count() == 1 => {
                    format!("{} is held, and goes first", hold.id)
                }
                _ => return Change::Removed { action, reason },
            };
            let then = format!("{} {reason}", action.participle());
            Change::Removed { action: Action::Hold, reason: format!("since {waits_for}; then {}", then.trim_end()) }
        };
        let mut changes: HashMap<ObjectId, Change> = steps.iter().map(|step| (step.id.clone(), change(step))).collect();
        if let Some(mass) = &mass {
            let reason = format!("since a removal {mass} waits for approval; then handed over");
            let change = Change::Removed { action: Action::Hold, reason };
            changes.extend(ids.filter(|id| wanted.contains(id)).map(|id| (id.clone(), change.clone())));
        }
        changes
    }

    fn request(&self, item: &Item, cluster: &Cluster) -> Request {
        let id = item.object.id();
        let placement = &self.next.unwrap_or(self.route).metadata;
        // The permission counts as the user wrote it, and not if an override added it.
        let is_allowed_in = |preview: &Preview, route: &Route| {
            let source = route.source(id)?;
            let envelope = source.envelope.as_ref().and_then(|envelope| preview.inventory.get(envelope));
            Some(volumes::is_deletable(&source.object) || envelope.is_some_and(|it| volumes::is_deletable(&it.object)))
        };
        let is_taken_back = || {
            let now = self.new.inventory.get(id).map(|source| volumes::is_deletable(&source.object));
            self.next.and_then(|next| is_allowed_in(self.new, next)).or(now) == Some(false)
        };
        let deletes_volumes = leeway_api::annotation(placement, keys::DELETE_VOLUMES) == Some("true")
            || (is_allowed_in(self.base, self.route) == Some(true) && !is_taken_back());
        Request { deletes_volumes, ..self.why(item, cluster).0.into() }
    }

    /// What the guard would hold, if anything. It lets a deleted placement go.
    fn mass_removal(&self, loss: &Loss, requests: &[Request]) -> Option<String> {
        let next = self.next?;
        let deletable = loss.items.iter().zip(requests).filter(|(_, request)| request.reason.may_delete());
        let staying = loss.had - loss.items.len();
        let change = guard::Change {
            removed: deletable.map(|(item, _)| (item.object.id(), "")).collect(),
            staying,
            added: loss.has.saturating_sub(staying),
        };
        match guard::check(&change, &History::default(), &next.metadata, jiff::Timestamp::now()) {
            Err(_) => Some(format!("of {} of {} objects", change.removed.len(), loss.had)),
            Ok(_) if next.picks(&loss.cluster.name) => None,
            Ok(_) => self.mass_withdrawal.clone(),
        }
    }

    fn plan(&self, leaving: &[Leaving], loss: &Loss, route: &Route) -> Vec<Step> {
        let contents = |container: &Leaving| {
            let inside = leaving.iter().filter(|object| container.holds(&object.id));
            let found = |object: &Leaving| Found {
                id: object.id.clone(),
                ..Found::new(&object.id.kind, &json!({"uid": object.uid()}))
            };
            (container.id.clone(), Ok(Graph::of(inside.map(found).collect())))
        };
        let containers = leaving.iter().filter(|object| object.id.kind.is_container());
        let observed = Observed { volume_owners: Ok(HashSet::new()), contents: containers.map(contents).collect() };
        let placement = route.placement.as_ref();
        let now = leeway_api::condition::unix_now();
        let cluster = &loss.cluster.for_applier();
        let judge = Judge { chain: &self.new.chain, placement, cluster, strategy: &route.strategy, now };
        let policies = |object: &Leaving, rule| {
            let answer = judge.remove(&object.live, object.ownership.created, object.request.reason, rule);
            let Reply { verdict, remarks, .. } = answer.map_err(|error| error.to_string())?;
            Ok((verdict, judge::explain(&remarks, HookName::Remove)))
        };
        let wanted = loss.wanted;
        removal::plan(&Situation { leaving, leaving_elsewhere: &[], wanted, observed: &observed, policies: &policies })
    }

    /// A deletion comes with what it depends on that files cannot tell.
    fn describe(&self, step: &Step, object: &Leaving) -> (Action, String) {
        let kind = &object.id.kind;
        let loses_its_crd = || {
            let is_defined_in = |preview: &Preview| preview.fleet.scopes.is_namespaced(kind).is_some();
            let is_wrapped = self.route.source(&object.id).is_some_and(|source| source.envelope.is_some());
            !is_wrapped && is_defined_in(self.base) && !is_defined_in(self.new)
        };
        let condition = match &step.outcome {
            Outcome::Release(why) => return (Action::Release, format!("since {why}")),
            Outcome::Hold(why) => return (Action::Hold, format!("since {why}")),
            _ if kind.is_container() => "if Leeway created it and it holds nothing else on the member",
            _ if volumes::is_volume(kind, &object.live) => "with its data, if Leeway created it",
            _ if kinds::is_built_in(kind) => "",
            _ if loses_its_crd() => "unless its CRD leaves the hub first, or it owns a volume on the member",
            _ if object.request.deletes_volumes => "with any volume that it owns on the member",
            _ => "unless it owns a volume on the member",
        };
        (Action::Delete, condition.to_owned())
    }
}
