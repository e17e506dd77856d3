//! `leeway drift accept`. It only reads, since the override belongs in git.

use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use leeway_api::drift::{FieldState, ObjectName};
use leeway_api::history::Entry;
use leeway_api::keys::fleet;
use leeway_api::placement::Placement;
use leeway_api::{PLACEMENT_GROUP, condition};
use leeway_engine::removal::guard::first_few;
use serde_json::{Value, json};

use super::reported::{self, Filter, ObjectReport};
use crate::Outcome;
use crate::output::{self, one_line};
use crate::rollout::history;
use crate::target::TargetArgs;

/// KubeFleet's bound on a rule's operations, and on an override's rules.
const MOST_ITEMS: usize = 20;
const VARIABLE: &str = "${MEMBER-CLUSTER-";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    /// KIND/NAME or KIND/NAMESPACE/NAME
    object: ObjectName,
    /// The member
    #[arg(long, value_name = "NAME")]
    cluster: String,
    /// Print it though that could let a revision pass which has not yet succeeded
    #[arg(long)]
    during_rollout: bool,
}

pub async fn run(Args { target, object, cluster, during_rollout }: &Args) -> Result<Outcome> {
    let target = target.open().await?;
    let placement = target.get().await?;
    let id = &target.id;
    let filter = Filter { placement: Some(&id.name), namespace: id.namespace.as_deref(), cluster: Some(cluster) };
    let mut found = Vec::new();
    let read = reported::from_works(&target.api, &filter, |it| found.extend(object.fits(&it.id).then_some(it)));
    read.await.context("reading the member's Works")?;
    let report = match &found[..] {
        [] => bail!("{cluster} has reported no {object} of {id}"),
        [report] => report,
        _ => bail!("{object} could be {}", first_few(found.iter().map(|it| ObjectName::in_full(&it.id)))),
    };
    let accepting = accepting(report, Timestamp::now()).with_context(|| format!("{} on {cluster}", report.id))?;

    if !during_rollout {
        check_rollout(&history::list(&target).await.context("reading the revisions")?, &placement, cluster)?;
    }
    let mut pending = report.record.fields.iter().filter(|field| field.state == FieldState::Pending).peekable();
    if pending.peek().is_some() {
        let paths = first_few(pending.map(|field| &field.difference.path));
        output::note(format_args!(
            "the manifest has changed since the object was written, so these keep the hub's values: {paths}"
        ));
    }
    let entry = placement.status.placement_statuses.iter().find(|it| it.cluster_name == *cluster);
    if entry.is_some_and(|it| !condition::is_true(&it.conditions, "RolloutStarted")) {
        output::note(format_args!("{cluster} has an earlier revision; check that the paths fit the hub's object"));
    }
    let comment =
        one_line(&format!("The values that {} has on {cluster}. The name makes this override run last.", report.id));
    write!(std::io::stdout(), "# {comment}\n{}", output::yaml(&accepting)?)?;
    Ok(Outcome::Success)
}

/// The override would make the cluster ready on a revision that needed a hot-fix there, and so release it to the rest.
fn check_rollout(history: &[Entry], placement: &Placement, cluster: &str) -> Result<()> {
    let Some(entry) = history.iter().find(|entry| entry.status.clusters.iter().any(|it| it == cluster)) else {
        return Ok(());
    };
    let picked = placement.status.placement_statuses.iter().filter(|it| !it.cluster_name.is_empty());
    let has_others =
        history.iter().any(|other| other.spec.number < entry.spec.number && !other.status.clusters.is_empty())
            || picked.count() > entry.status.clusters.len();
    ensure!(
        entry.status.is_good || !has_others,
        "revision {} has not succeeded, and other clusters wait for it. With this override {cluster} would be ready, and \
         they would get that revision without the fix.\nCorrect the hub's object, or first run: {}\nIf the change has \
         nothing to do with that revision, give --during-rollout",
        entry.spec.number,
        placement.id().rollout_command("undo")
    );
    Ok(())
}

fn accepting(report: &ObjectReport, now: Timestamp) -> Result<Value> {
    let ObjectReport { placement, cluster, id, version, .. } = report;
    let member = json!({"labelSelector": {"matchLabels": {fleet::MEMBER_NAME: cluster}}});
    let mut rules = rules(report)?;
    rules.iter_mut().for_each(|rule| rule["clusterSelector"] = json!({"clusterSelectorTerms": [member]}));

    // Overrides run by name, and this one's paths are those of the manifest that the others have made.
    let time = now.strftime("%Y%m%d-%H%M%S");
    let name = format!("zzzz-accept-{time}-{}", &leeway_api::short_hash_of(&(id, cluster))[..6]);
    let scope = if placement.namespace.is_some() { "Namespaced" } else { "Cluster" };
    let mut spec = json!({"placement": {"name": placement.name, "scope": scope}, "policy": {"overrideRules": rules}});
    let (kind, selectors, metadata) = match id.namespace() {
        Some(namespace) => ("ResourceOverride", "resourceSelectors", json!({"name": name, "namespace": namespace})),
        None => ("ClusterResourceOverride", "clusterResourceSelectors", json!({"name": name})),
    };
    spec[selectors] = json!([{"group": id.kind.group, "version": version, "kind": id.kind.name, "name": id.name}]);
    Ok(json!({"apiVersion": format!("{PLACEMENT_GROUP}/v1beta1"), "kind": kind, "metadata": metadata, "spec": spec}))
}

/// Without their cluster selectors.
fn rules(ObjectReport { id, record, is_current, .. }: &ObjectReport) -> Result<Vec<Value>> {
    ensure!(*is_current, "the member has not yet reported on its present manifest");
    let drifted = || record.fields.iter().filter(|field| field.state == FieldState::Drifted);
    ensure!(
        drifted().next().is_some(),
        "it has no drift. A field that was only added is none, and stays as it is. If a change was repaired, hold the \
         object and make it again"
    );
    ensure!(!id.kind.is_secret(), "a Secret's values are never printed; change the Secret on the hub");
    ensure!(!id.kind.is_namespace(), "an override of a Namespace would change every object in it too");
    ensure!(
        drifted().all(|field| field.difference.path != "/"),
        "the member lacks it; an override of type Delete keeps it so"
    );
    ensure!(
        !record.patch.is_empty(),
        "the member has sent no patch: the change is past 16 KiB, or its agent is too old"
    );
    ensure!(record.patch.len() <= MOST_ITEMS * MOST_ITEMS, "it has more changes than one override holds");
    if let Some(operation) = record.patch.iter().find(|operation| operation.value.to_string().contains(VARIABLE)) {
        bail!("the value of {} has {VARIABLE}, which an override would take for a variable", operation.path);
    }
    Ok(record.patch.chunks(MOST_ITEMS).map(|operations| json!({"jsonPatchOverrides": operations})).collect())
}
