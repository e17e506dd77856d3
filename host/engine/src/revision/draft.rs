//! Makes a revision of what the hub holds now.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use leeway_api::ObjectId;
use leeway_api::overrides::{Override, OverrideId};
use leeway_api::placement::Placement;

use super::{DigestKey, Hold, Holds, ItemSource, Revision, is_still_deletable};
use crate::budget::{self, Limit};
use crate::envelope::{self, Item};
use crate::policy::Descriptor;
use crate::removal::{Provenance, key_of};
use crate::render::targeting;
use crate::select::{self, Selection};
use crate::{Object, volumes};

#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub placement: &'a Placement,
    pub selection: &'a Selection,
    /// Those that fit the placement.
    pub overrides: &'a [Arc<Override>],
    pub unreadable_overrides: &'a [OverrideId],
    pub policies: &'a [Descriptor],
    pub previous: Option<&'a Arc<Revision>>,
    pub key: &'a DigestKey,
}

/// The revision that would be cut now.
#[derive(Debug)]
pub struct Draft {
    /// Names the inputs, so that an equal draft is not made again.
    pub fingerprint: String,
    pub revision: Arc<Revision>,
    /// What the resource snapshot shows: the selected objects that are within the budget, with envelopes unopened.
    pub selected: Vec<Object>,
    /// Each envelope that holds an object which is not delivered, with a sentence about that object.
    pub passed_over: Vec<(ObjectId, String)>,
}

/// What one namespace, or the cluster scope, adds to a revision.
#[derive(Default)]
struct Part {
    selected: Vec<Object>,
    items: Vec<Item>,
    override_bytes: usize,
    /// Indexes into the inputs' overrides.
    overrides: BTreeSet<usize>,
}

impl Inputs<'_> {
    pub fn fingerprint(&self) -> String {
        let mut hasher = self.key.hasher();
        hasher.add(&(&self.placement.metadata.uid, &self.placement.spec.resource_selectors));
        self.selection.objects.iter().for_each(|object| hasher.add_object(object));
        hasher.add(&(&self.selection.provenance, &self.selection.oversized, self.selection.cluster_scoped.len()));
        self.overrides.iter().for_each(|given| hasher.add(&(&given.id, &given.hash)));
        hasher.add(&(self.unreadable_overrides, self.policies, self.previous.map(|revision| &revision.digest)));
        hasher.finish()
    }

    /// Fails if the placement as a whole is over its budget.
    pub fn draft(&self) -> Result<Draft, String> {
        let mut holds = Holds::default();
        let mut passed_over = Vec::new();
        let mut parts = self.unwrap(&mut holds, &mut passed_over);
        self.find_overrides(&mut parts, &mut holds);
        enforce_budget(&mut parts, &mut holds)?;

        let mut selected: Vec<Object> = parts.values().flat_map(|part| &part.selected).cloned().collect();
        selected.sort_by_cached_key(select::order);
        let used: BTreeSet<usize> = parts.values().flat_map(|part| &part.overrides).copied().collect();
        let mut items: Vec<Item> = parts.into_values().flat_map(|part| part.items).collect();
        items.retain(|item| !holds.covers(item.object.id()));
        let mut sources = self.sources_of(&items);
        for (item, source) in self.carried_over(&holds) {
            sources.insert(item.object.id().clone(), source);
            items.push(item);
        }
        items.sort_by_cached_key(|item| select::order(&item.object));

        let mut selection_digest = self.key.hasher();
        selected.iter().for_each(|object| selection_digest.add_object(object));
        let mut revision = Revision {
            digest: String::new(),
            placement_uid: self.placement.metadata.uid.clone().unwrap_or_default(),
            selectors: self.placement.spec.resource_selectors.clone(),
            selection_digest: selection_digest.finish(),
            items,
            sources,
            overrides: used.into_iter().map(|index| self.overrides[index].clone()).collect(),
            policies: self.policies.iter().filter(|policy| policy.version.is_enforced()).cloned().collect(),
            holds,
        };
        revision.digest = self.digest_of(&revision);
        Ok(Draft { fingerprint: self.fingerprint(), revision: revision.into(), selected, passed_over })
    }

    fn unwrap(&self, holds: &mut Holds, passed_over: &mut Vec<(ObjectId, String)>) -> BTreeMap<String, Part> {
        let Selection { objects, oversized, exclusions, cluster_scoped, .. } = self.selection;
        let mut parts: BTreeMap<String, Part> = BTreeMap::new();
        for object in objects.iter().filter(|object| !oversized.contains(&object.id().namespace)) {
            parts.entry(object.id().namespace.clone()).or_default().selected.push(object.clone());
        }
        for namespace in oversized {
            holds.add(namespace, Hold::over_budget(budget::SELECTED_BYTES.passed_in(namespace)));
        }
        for (namespace, part) in &mut parts {
            let is_misplaced = |id: &&ObjectId| id.namespace().is_some() && cluster_scoped.contains(&id.kind);
            let unwrapped = envelope::unwrap(&part.selected, &exclusions.kinds).and_then(|unwrapped| {
                match unwrapped.items.iter().map(|item| item.object.id()).find(is_misplaced) {
                    Some(id) => Err(format!("{id} is in an envelope with a namespace, but its kind is cluster-scoped")),
                    None => Ok(unwrapped),
                }
            });
            match unwrapped {
                Ok(unwrapped) => {
                    part.items = unwrapped.items;
                    passed_over.extend(unwrapped.passed_over);
                }
                Err(problem) => holds.add(namespace, Hold::of_envelope(problem)),
            }
        }
        parts
    }

    fn find_overrides(&self, parts: &mut BTreeMap<String, Part>, holds: &mut Holds) {
        let overrides: Vec<&Override> = self.overrides.iter().map(Arc::as_ref).collect();
        let index = targeting::Index::new(&overrides, Some(&self.placement.id()));
        for part in parts.values_mut() {
            for position in part.items.iter().flat_map(|item| index.targeting(&item.object)) {
                part.override_bytes += overrides[position].spec.get().len();
                part.overrides.insert(position);
            }
        }
        // An override that cannot be read might have changed anything that it could reach.
        for id in self.unreadable_overrides {
            let scope = id.namespace.as_deref().unwrap_or(Holds::ALL);
            if scope == Holds::ALL || parts.contains_key(scope) {
                holds.add(scope, Hold::of_render(format!("the override {} cannot be read", id.name)));
            }
        }
    }

    /// The previous revision's items in the held namespaces, as far as their hub objects are still selected. Without
    /// them, a hold would look like a deletion.
    fn carried_over(&self, holds: &Holds) -> Vec<(Item, ItemSource)> {
        let Some(previous) = self.previous.filter(|_| !holds.is_empty()) else { return Vec::new() };
        let selected: HashMap<&ObjectId, &Object> = self.selection.objects.iter().map(|it| (it.id(), it)).collect();
        let carry = |item: &Item| {
            let hub_object = selected.get(item.envelope.as_deref().unwrap_or(item.object.id()))?;
            let mut source = previous.sources[item.object.id()].clone();
            if source.provenance.deletes_volumes {
                source.provenance.deletes_volumes = is_still_deletable(&item.object, hub_object);
            }
            Some((item.clone(), source))
        };
        previous.items.iter().filter(|item| holds.covers(item.object.id())).filter_map(carry).collect()
    }

    /// Whether volumes may go is read from what the user wrote, before any policy has had it.
    fn sources_of(&self, items: &[Item]) -> HashMap<ObjectId, ItemSource> {
        let selected = self.selection.objects.iter().zip(&self.selection.provenance);
        let selected: HashMap<&ObjectId, Provenance> = selected
            .map(|(object, found)| {
                (object.id(), Provenance { deletes_volumes: volumes::is_deletable(object), ..found.clone() })
            })
            .collect();
        let source_of = |Item { object, envelope }: &Item| {
            let mut provenance = selected[envelope.as_deref().unwrap_or(object.id())].clone();
            provenance.deletes_volumes |= envelope.is_some() && volumes::is_deletable(object);
            // The process that saw the orphaning may have ended since.
            let earlier = self.previous.and_then(|previous| previous.sources.get(object.id()));
            provenance.follows_orphan |=
                earlier.is_some_and(|it| it.provenance.follows_orphan && it.provenance.uid == provenance.uid);
            let key = earlier.map_or_else(|| key_of(object.id()), |earlier| earlier.key.clone());
            (object.id().clone(), ItemSource { key, provenance })
        };
        items.iter().map(source_of).collect()
    }

    fn digest_of(&self, revision: &Revision) -> String {
        let mut hasher = self.key.hasher();
        hasher.add(&(&revision.placement_uid, &revision.selectors, &revision.selection_digest, &revision.holds));
        for Item { object, envelope } in &revision.items {
            hasher.add_object(object);
            hasher.add(&(envelope, &revision.sources[object.id()].provenance));
        }
        revision.overrides.iter().for_each(|given| hasher.add(&(&given.id, &given.hash)));
        // Why a policy does not load may be worded anew at each try.
        revision.policies.iter().for_each(|policy| hasher.add(&(&policy.version, policy.problem.is_some())));
        hasher.finish()
    }
}

/// Holds each namespace that is over its own budget, and leaves it out, so that it costs the others nothing.
fn enforce_budget(parts: &mut BTreeMap<String, Part>, holds: &mut Holds) -> Result<(), String> {
    type Measure = fn(&Part) -> usize;
    let measures: [(Limit, Measure); 3] = [
        (budget::OBJECTS, |part| part.items.len()),
        (budget::SELECTED_BYTES, |part| part.selected.iter().map(|object| object.text().len()).sum()),
        (budget::OVERRIDE_BYTES, |part| part.override_bytes),
    ];
    for (limit, measure) in measures {
        for (namespace, _) in parts.extract_if(.., |_, part| measure(part) > limit.per_namespace) {
            holds.add(&namespace, Hold::over_budget(limit.passed_in(&namespace)));
        }
    }
    let passed =
        measures.iter().find(|(limit, measure)| parts.values().map(measure).sum::<usize>() > limit.per_placement);
    passed.map_or(Ok(()), |(limit, _)| Err(limit.passed()))
}
