//! Keeps each cluster's render for as long as its inputs are the same, so that a pass for status calls no policy.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use leeway_api::ObjectId;
use leeway_api::overrides::Override;
use leeway_api::policy::ShadowSample;
use leeway_api::work::conditions;
use leeway_engine::policy::{Policy, Version};
use leeway_engine::render::{self, Job, Rendered, targeting};
use leeway_engine::select::{self, Item};
use leeway_engine::{Cluster, Object};
use leeway_sandbox::HookName;
use tokio::time::Instant;

use super::Pass;
use super::plan::Plan;
use crate::hub::members::Member;
use crate::hub::shadows::Tallies;
use crate::telemetry::metrics::METRICS;
use crate::work::Shadowed;

/// Only the time limit can give another answer to the same inputs, so a failure is rarely worth another try.
const RETRY_FAILURES_AFTER: Duration = Duration::from_secs(300);
const SAMPLES: usize = 2;

pub struct Renders {
    selected: Vec<Object>,
    /// The selected objects with envelopes unwrapped, or why they cannot be.
    pub items: Result<Vec<Item>, String>,
    /// When an object last left the selection. Removals wait for that to stop, so that they are judged together.
    pub shrank_at: Option<Instant>,
    pub overrides: Vec<Arc<Override>>,
    policies: Vec<(Version, bool)>,
    by_cluster: HashMap<String, Render>,
}

impl Default for Renders {
    fn default() -> Self {
        let (selected, overrides, policies, by_cluster) = Default::default();
        Self { selected, items: Ok(Vec::new()), shrank_at: None, overrides, policies, by_cluster }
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
    pub fn update(&mut self, pass: &Pass, selected: &[Object], members: &[&Member]) -> bool {
        let is_new_selection = self.selected != selected;
        if is_new_selection {
            self.select(pass, selected);
        }
        let items = self.items.as_deref().unwrap_or_default();
        let overrides = overrides_of(pass, items);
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

    fn select(&mut self, pass: &Pass, selected: &[Object]) {
        let items = select::unwrap_envelopes(selected).and_then(|items| {
            let wrapped = items.iter().filter(|item| item.envelope.is_some()).map(|item| item.object.id());
            let misplaced = wrapped.into_iter().find(|id| pass.hub.sources.is_misplaced(id)).cloned();
            misplaced.map_or(Ok(items), |id| {
                Err(format!("{id} is in an envelope with a namespace, but its kind is cluster-scoped"))
            })
        });
        let now: HashSet<&ObjectId> = items.iter().flatten().map(|item| item.object.id()).collect();
        if self.items.iter().flatten().any(|item| !now.contains(item.object.id())) {
            self.shrank_at = Some(Instant::now());
        }
        (self.selected, self.items) = (selected.to_vec(), items);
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

/// The overrides that target any of the items.
fn overrides_of(pass: &Pass, items: &[Item]) -> Vec<Arc<Override>> {
    let all: Vec<Arc<Override>> = pass.hub.overrides.iter().flat_map(|mirror| mirror.all()).collect();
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
