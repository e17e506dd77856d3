//! Keeps each cluster's render for as long as its inputs are the same, so that a pass for status calls no policy.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use leeway_api::overrides::{Override, OverrideId};
use leeway_api::policy::ShadowSample;
use leeway_api::work::conditions;
use leeway_api::{ObjectId, keys};
use leeway_engine::envelope::{self, Item};
use leeway_engine::pick::Picked;
use leeway_engine::policy::{Policy, Version};
use leeway_engine::removal::{Provenance, key_of};
use leeway_engine::render::{self, Job, Rendered, targeting};
use leeway_engine::warnings::Summary;
use leeway_engine::{Cluster, Object, volumes};
use leeway_sandbox::HookName;
use tokio::time::Instant;

use super::Pass;
use super::plan::Plan;
use super::requests::ItemSources;
use crate::hub::members::Member;
use crate::hub::shadows::Tallies;
use crate::hub::sources::Selection;
use crate::telemetry::metrics::METRICS;
use crate::work::Shadowed;

/// Only the time limit can give another answer to the same inputs, so a failure is rarely worth another try.
const RETRY_FAILURES_AFTER: Duration = Duration::from_secs(300);
const SAMPLES: usize = 2;

pub struct Renders {
    selected: (Vec<Object>, Vec<Provenance>),
    /// The selected objects with envelopes unwrapped, or why they cannot be.
    pub items: Result<Vec<Item>, String>,
    passed_over: Vec<(ObjectId, String)>,
    pub sources: Arc<ItemSources>,
    pub byproducts: HashSet<ObjectId>,
    /// When an object last left the selection. Removals wait for that to stop, so that they are judged together.
    pub shrank_at: Option<Instant>,
    pub overrides: Vec<Arc<Override>>,
    /// The overrides that have ceased to reach the placement but still exist, and when any last ceased to.
    pub departed: (Vec<OverrideId>, Option<Instant>),
    policies: Vec<(Version, bool)>,
    by_cluster: HashMap<String, Render>,
}

impl Default for Renders {
    fn default() -> Self {
        Self {
            selected: Default::default(),
            items: Ok(Vec::new()),
            passed_over: Vec::new(),
            sources: Arc::default(),
            byproducts: HashSet::new(),
            shrank_at: None,
            overrides: Vec::new(),
            departed: (Vec::new(), None),
            policies: Vec::new(),
            by_cluster: HashMap::new(),
        }
    }
}

struct Render {
    cluster: Arc<Cluster>,
    result: Result<Rendered, String>,
    /// By policy.
    shadowed: BTreeMap<String, Shadowed>,
    at: Instant,
}

impl Renders {
    pub fn of(&self, cluster: &str) -> Option<&Result<Rendered, String>> {
        self.by_cluster.get(cluster).map(|render| &render.result)
    }

    /// Renders what is out of date. Says whether the selection has changed.
    pub fn update(
        &mut self,
        pass: &Pass,
        selection: &Selection,
        all_overrides: &[Arc<Override>],
        members: &[&Member],
    ) -> bool {
        let is_new_selection = self.selected.0 != selection.objects || self.selected.1 != selection.provenance;
        if is_new_selection {
            self.select(pass, selection);
        }
        self.byproducts.clone_from(&selection.byproducts);
        let items = self.items.as_deref().unwrap_or_default();
        let overrides = overrides_of(pass, all_overrides, items);
        self.note_departures(&overrides, all_overrides);
        let renders =
            |policy: &&Arc<Policy>| policy.check_loaded().is_err() || policy.hooks().contains(&HookName::Render);
        let policies: Vec<_> = pass
            .chain
            .custom()
            .iter()
            .filter(renders)
            .map(|it| (it.version.clone(), it.check_loaded().is_ok()))
            .collect();
        let mut earlier = std::mem::take(&mut self.by_cluster);
        if is_new_selection || overrides != self.overrides || policies != self.policies {
            earlier.clear();
        }
        (self.overrides, self.policies) = (overrides, policies);

        let mut outdated: Vec<&Member> = Vec::new();
        for member in members {
            let is_current = |it: &Render| {
                it.cluster == member.cluster && (it.result.is_ok() || it.at.elapsed() < RETRY_FAILURES_AFTER)
            };
            match earlier.remove_entry(member.name()).filter(|(_, render)| is_current(render)) {
                Some((name, render)) => drop(self.by_cluster.insert(name, render)),
                None => outdated.push(member),
            }
        }
        if !outdated.is_empty() {
            self.render(pass, &outdated);
        }
        if self.by_cluster.values().any(|render| render.result.is_err()) {
            pass.look_again(RETRY_FAILURES_AFTER);
        }
        is_new_selection
    }

    fn select(&mut self, pass: &Pass, selection: &Selection) {
        let unwrapped =
            envelope::unwrap(&selection.objects, &pass.hub.sources.exclusions.kinds).and_then(|unwrapped| {
                let wrapped =
                    unwrapped.items.iter().filter(|item| item.envelope.is_some()).map(|item| item.object.id());
                let misplaced = wrapped.into_iter().find(|id| pass.hub.sources.is_misplaced(id)).cloned();
                misplaced.map_or(Ok(unwrapped), |id| {
                    Err(format!("{id} is in an envelope with a namespace, but its kind is cluster-scoped"))
                })
            });
        self.passed_over = unwrapped.as_ref().map(|it| it.passed_over.clone()).unwrap_or_default();
        let items = unwrapped.map(|unwrapped| unwrapped.items);
        let sources = sources_of(selection, items.as_deref().unwrap_or_default());
        if self.sources.keys().any(|id| !sources.contains_key(id)) {
            self.shrank_at = Some(Instant::now());
        }
        self.selected = (selection.objects.clone(), selection.provenance.clone());
        (self.items, self.sources) = (items, sources.into());
    }

    fn note_departures(&mut self, reaching: &[Arc<Override>], all: &[Arc<Override>]) {
        let is_among = |overrides: &[Arc<Override>], id: &OverrideId| overrides.iter().any(|it| it.id == *id);
        let (departed, at) = &mut self.departed;
        for given in self.overrides.iter().filter(|given| !is_among(reaching, &given.id)) {
            departed.push(given.id.clone());
            *at = Some(Instant::now());
        }
        departed.retain(|id| is_among(all, id) && !is_among(reaching, id));
    }

    /// What the hub's warnings need to know of the placement.
    pub fn summary(&self, pass: &Pass, selection: &Selection, picked: &Picked) -> Summary {
        let mut summary = Summary {
            placement: Some(pass.id.clone()),
            items: Some(self.items.clone().unwrap_or_default()),
            clusters: self.by_cluster.keys().cloned().collect(),
            is_rendered: self.items.is_ok() && self.by_cluster.values().all(|render| render.result.is_ok()),
            ..Summary::default()
        };
        summary.note_selection(&pass.placed_by.selectors, &selection.objects, picked);
        summary.note_written_in_vain(&selection.written_in_vain);
        summary.note_envelopes(&self.passed_over);
        let overrides: Vec<&Override> = self.overrides.iter().map(Arc::as_ref).collect();
        for rendered in self.by_cluster.values().flat_map(|render| &render.result) {
            summary.note_render(rendered, &overrides);
        }
        summary
    }

    fn render(&mut self, pass: &Pass, members: &[&Member]) {
        let Ok(items) = &self.items else { return };
        METRICS.placement_renders.get_or_create(&[("placement", pass.id.to_string())]).inc_by(members.len() as u64);
        let overrides: Vec<&Override> = self.overrides.iter().map(Arc::as_ref).collect();
        let clusters: Vec<&Cluster> = members.iter().map(|member| &*member.cluster).collect();
        let job = Job { placement: Some(pass.id), items, overrides: &overrides, chain: pass.chain, explain: false };
        let results = job.render(&clusters);
        let shadows = pass.chain.shadows().filter(|(policy, _)| policy.hooks().contains(&HookName::Render));
        let shadows: Vec<_> =
            shadows.map(|(policy, chain)| (policy.name(), Job { chain: &chain, ..job }.render(&clusters))).collect();
        for (index, (member, result)) in members.iter().zip(results).enumerate() {
            let compared = shadows
                .iter()
                .map(|(name, results)| ((*name).to_owned(), compare(member.name(), &result, &results[index])));
            let shadowed = compared.filter(|(_, shadowed)| shadowed.objects > 0).collect();
            self.by_cluster.insert(
                member.name().to_owned(),
                Render { cluster: member.cluster.clone(), result, shadowed, at: Instant::now() },
            );
        }
    }

    /// What Shadow policies would change, in rendering and by the appliers' reports.
    pub fn tallies(&self, plans: &[Plan]) -> Tallies {
        let mut tallies = Tallies::new();
        for site in plans.iter().map(|plan| plan.site) {
            let reports = site.standing_works().filter_map(|work| work.current(conditions::SHADOWED));
            let reports: Vec<BTreeMap<String, Shadowed>> =
                reports.filter_map(|it| serde_json::from_str(&it.message).ok()).collect();
            let rendered = self.by_cluster.get(site.member.name()).map(|render| &render.shadowed);
            for (policy, shadowed) in reports.iter().chain(rendered).flatten() {
                tallies.entry(policy.clone()).or_default().add(site.member.name(), shadowed);
            }
        }
        tallies
    }
}

/// Whether volumes may go is read from what the user wrote, before any policy has had it.
fn sources_of(selection: &Selection, items: &[Item]) -> ItemSources {
    let allows_deletion = |object: &Object| {
        object.text().contains(keys::DELETE_VOLUMES) && object.to_value().is_ok_and(|it| volumes::allows_deletion(&it))
    };
    let selected = selection.objects.iter().zip(&selection.provenance);
    let selected: HashMap<&ObjectId, Provenance> = selected
        .map(|(object, source)| {
            (object.id(), Provenance { deletes_volumes: allows_deletion(object), ..source.clone() })
        })
        .collect();
    let source_of = |Item { object, envelope }: &Item| {
        let mut source = selected[envelope.as_deref().unwrap_or(object.id())].clone();
        source.deletes_volumes |= envelope.is_some() && allows_deletion(object);
        (object.id().clone(), (key_of(object.id()), source))
    };
    items.iter().map(source_of).collect()
}

/// The overrides that target any of the items.
fn overrides_of(pass: &Pass, all: &[Arc<Override>], items: &[Item]) -> Vec<Arc<Override>> {
    let index = targeting::Index::new(&all.iter().map(Arc::as_ref).collect::<Vec<_>>(), Some(pass.id));
    let used: std::collections::BTreeSet<usize> = items.iter().flat_map(|item| index.targeting(&item.object)).collect();
    used.into_iter().map(|position| all[position].clone()).collect()
}

fn compare(cluster: &str, enforced: &Result<Rendered, String>, shadow: &Result<Rendered, String>) -> Shadowed {
    let Ok(enforced) = enforced else { return Shadowed::default() };
    let sample = |object: String, change: String| ShadowSample {
        cluster: cluster.into(),
        object,
        change: leeway_api::condition::shortened(&change, 300),
    };
    let shadow: HashMap<&ObjectId, &Object> = match shadow {
        Ok(shadow) => shadow.items.iter().map(|item| (item.object.id(), &item.object)).collect(),
        Err(problem) => {
            return Shadowed {
                objects: enforced.items.len(),
                samples: vec![sample("all".into(), format!("would fail: {problem}"))],
            };
        }
    };
    let changes = enforced.items.iter().filter_map(|Item { object, .. }| {
        let change = match shadow.get(object.id()).map(|other| render::changed_paths(object, other)) {
            None => "would drop it".to_owned(),
            Some(paths) if paths.is_empty() => return None,
            Some(paths) => format!("would change {}", paths.join(", ")),
        };
        Some(sample(object.id().to_string(), change))
    });
    let mut samples: Vec<ShadowSample> = changes.collect();
    let objects = samples.len();
    samples.truncate(SAMPLES);
    Shadowed { objects, samples }
}
