//! Finds the placements, overrides and policies that are valid, but do not do what their author meant. The CLI prints
//! these warnings, and the hub reports the same.

mod overrides;

use std::collections::{BTreeSet, HashMap};

use leeway_api::overrides::{Override, OverrideId};
use leeway_api::placement::PlacementId;
use leeway_api::selector::ResourceSelector;
use leeway_api::{Kind, LEEWAY_GROUP, ObjectId, PLACEMENT_GROUP};

use crate::envelope::Item;
use crate::pick::Picked;
use crate::policy::Policy;
use crate::{Cluster, Object, kinds};

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Warning {
    /// The object at fault.
    pub about: ObjectId,
    /// It names that object.
    pub text: String,
    /// The placements that it affects. There may be none.
    pub placements: BTreeSet<PlacementId>,
}

/// What one placement selects, picks and renders.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// None for the CLI's input with no placement, which sends everything everywhere.
    pub placement: Option<PlacementId>,
    /// None if they are not known.
    pub items: Option<Vec<Item>>,
    pub clusters: BTreeSet<String>,
    /// The overrides with a rule that fitted some cluster.
    pub fitted: BTreeSet<OverrideId>,
    /// Whether every picked cluster was rendered, and so `fitted` is complete.
    pub is_rendered: bool,
    /// What selecting and rendering found: each object at fault, and a sentence that names it.
    pub remarks: BTreeSet<(ObjectId, String)>,
}

impl Summary {
    /// Notes what is amiss in the choice of objects and clusters. `selected` has envelopes, not their contents.
    pub fn note_selection(&mut self, selectors: &[ResourceSelector], selected: &[Object], picked: &Picked) {
        let Some(id) = self.placement.clone() else { return };
        let mut note =
            |text: String| self.remarks.insert((id_of_placement(&id), format!("{} {id}: {text}", id.kind())));
        let is_found = |selector: &ResourceSelector| {
            selected.iter().map(Object::id).any(|it| it.name == selector.name && it.kind == selector.kind())
        };
        let unfound: Vec<_> = selectors.iter().filter(|it| !it.name.is_empty() && !is_found(it)).collect();
        for ResourceSelector { kind, name, .. } in &unfound {
            note(format!(
                "it selects nothing as {kind} {name}: there is none, or it is of a sort that is never placed"
            ));
        }
        if selected.is_empty() && unfound.is_empty() {
            note("it selects nothing".into());
        }
        match (picked.clusters.len(), picked.wanted) {
            (0, 0) => note("it picks 0 clusters".into()),
            (count, target) if count < target => {
                note(format!("it picks {count} clusters of the {target} that it asks for"))
            }
            _ => false,
        };
    }

    /// Notes what a user wrote and no selector can pick, unless an envelope delivers it.
    pub fn note_written_in_vain(&mut self, ids: &[ObjectId]) {
        for id in ids {
            if self.objects().all(|object| object.id() != id) {
                let text = format!("{id} is not placed, since each cluster has its own; to place it, use an envelope");
                self.remarks.insert((id.clone(), text));
            }
        }
    }

    /// Notes the objects that envelopes hold in vain.
    pub fn note_envelopes(&mut self, passed_over: &[(ObjectId, String)]) {
        self.remarks.extend(passed_over.iter().map(|(envelope, why)| (envelope.clone(), format!("{envelope}: {why}"))));
        for Item { object, envelope } in self.items.iter().flatten() {
            if let Some(envelope) = envelope.as_deref().filter(|_| kinds::seems_misspelt(&object.id().kind)) {
                self.remarks.insert((envelope.clone(), format!("{envelope}: {}", misspelt_kind(object))));
            }
        }
    }

    /// Notes what one cluster's render says. `overrides` are the job's.
    pub fn note_render(&mut self, rendered: &crate::render::Rendered, overrides: &[&Override]) {
        self.fitted.extend(rendered.overrides.iter().map(|index| overrides[*index].id.clone()));
        self.remarks.extend(rendered.warnings.iter().map(|warning| (warning.about.clone(), warning.to_string())));
    }

    fn objects(&self) -> impl Iterator<Item = &Object> {
        self.items.iter().flatten().map(|item| &item.object)
    }
}

/// For an object whose kind [seems misspelt](kinds::seems_misspelt).
pub fn misspelt_kind(object: &Object) -> String {
    format!("no kind {} is known in {}; check its spelling", object.id().kind.name, object.api_version())
}

pub struct Fleet<'a> {
    pub placements: &'a [&'a Summary],
    pub overrides: &'a [&'a Override],
    /// The WasmPolicies.
    pub policies: &'a [&'a Policy],
    pub clusters: &'a [&'a Cluster],
}

impl Fleet<'_> {
    /// Each warning once, in order.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut holders: Holders = HashMap::new();
        for summary in self.placements {
            summary.objects().for_each(|object| holders.entry(object.id()).or_default().push((summary, object)));
        }
        let mut found: Vec<Warning> = Vec::new();
        for summary in self.placements {
            found.extend(
                summary.remarks.iter().map(|(about, text)| Warning::new(about.clone(), text.clone(), [*summary])),
            );
        }
        found.extend(holders.iter().flat_map(|(id, holders)| rivalries(id, holders)));
        found.extend(overrides::warnings(self, &holders));
        found.extend(self.policies.iter().filter_map(|policy| self.idle_policy(policy)));
        found.sort();
        found.dedup_by(|later, first| {
            let is_same = (&later.about, &later.text) == (&first.about, &first.text);
            if is_same {
                first.placements.append(&mut later.placements);
            }
            is_same
        });
        found
    }

    fn idle_policy(&self, policy: &Policy) -> Option<Warning> {
        let matching = self.placements.iter().copied().filter(|it| policy.matches_placement(it.placement.as_ref()));
        let matching: Vec<&Summary> = matching.collect();
        let has_its_kind =
            |it: &&Summary| it.items.is_none() || it.objects().any(|it| policy.matches_kind(&it.id().kind));
        let named = policy.version.spec.matches.as_ref().and_then(|matches| matches.placements.as_ref());
        let cause = if named.is_some_and(Vec::is_empty) {
            // This is how a policy is switched off.
            return None;
        } else if matching.is_empty() {
            "no placement matches"
        } else if !self.clusters.iter().any(|cluster| policy.matches_cluster(cluster)) {
            "no cluster has the labels in match.clusters"
        } else if !matching.iter().any(has_its_kind) {
            "no selected object is of a kind in match.resources"
        } else {
            return None;
        };
        let about = ObjectId::new(Kind::new(LEEWAY_GROUP, "WasmPolicy"), "", policy.name());
        Some(Warning::new(about, format!("WasmPolicy {} reaches nothing: {cause}", policy.name()), matching))
    }
}

/// For each object, the placements that deliver it and the form in which they do.
type Holders<'a> = HashMap<&'a ObjectId, Vec<(&'a Summary, &'a Object)>>;

/// On a member, the first placement to arrive keeps an object.
fn rivalries(id: &ObjectId, holders: &[(&Summary, &Object)]) -> Vec<Warning> {
    let rivalry = |(at, (later, _)): (usize, &(&Summary, &Object))| {
        let (first, _) = holders[..at].iter().find(|(first, _)| !first.clusters.is_disjoint(&later.clusters))?;
        let (placement, other) = (later.placement.as_ref()?, first.placement.as_ref()?);
        let text = format!("{} {placement}: {id} is also placed by {other}, and only one can own it", placement.kind());
        Some(Warning::new(id_of_placement(placement), text, [*later]))
    };
    holders.iter().enumerate().filter_map(rivalry).collect()
}

impl Warning {
    fn new<'a>(about: ObjectId, text: String, affected: impl IntoIterator<Item = &'a Summary>) -> Self {
        Self { about, text, placements: affected.into_iter().filter_map(|it| it.placement.clone()).collect() }
    }
}

fn id_of_placement(id: &PlacementId) -> ObjectId {
    ObjectId::new(Kind::new(PLACEMENT_GROUP, id.kind()), id.namespace.as_deref().unwrap_or_default(), &id.name)
}
